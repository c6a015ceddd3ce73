"""Texts to word ids, exactly as tokenizing sentence by sentence gives them, but faster.

A piece is what stands between spaces, or hyphens that part words. Over nine in ten are a plain
word or a number, perhaps with punctuation round it, and are looked up as arrays of bytes. The
tokenizer sees each other piece once, and its ids are remembered.
"""

import re
import string
import struct
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pubsift.text.sentences import LOWER_CASE_NAME, sentence_spans
from pubsift.text.table import Integers, Table
from pubsift.text.tokens import ABBREVIATIONS, JOINING_GREEK, NUMBER, normal_form, tokenize

UNKNOWN = 0

_MOST = 100_000  # remembered pieces, which take about 15 MB
_ODD = -1  # in place of the ids of a piece that needs the tokenizer
_GOLDEN = np.int64(-0x61C8864680B583EB)  # a multiplier that spreads keys evenly
_PACK = struct.Struct("i").pack

# Only these depend on what lies across a space: the genus in "E. coli", and "Arg117 --> His".
_GLUE = "\0"
_GENUS = re.compile(r"\. (?<=[A-Z]\. )(?=[a-z]{2})")
_ARROW = re.compile(r" ?(?:-{0,2}>|→) ?(?=[A-Z][a-z]{2})")

# Each byte's code: a letter's is its lower case, and any other's has the highest bit set.
_SPACE, _OPENING, _CLOSING, _STOP, _COMMA, _HYPHEN, _DIGIT, _OTHER = range(0x80, 0x88)
_KINDS = {" ": _SPACE, "([": _OPENING, ";:)]%": _CLOSING, ".": _STOP, ",": _COMMA, "-": _HYPHEN}
_CODE_OF = {ord(character): code for kind, code in _KINDS.items() for character in kind}
_CODE_OF |= dict.fromkeys(string.digits.encode(), _DIGIT)
_CODE_OF |= {ord(letter): ord(letter.lower()) for letter in string.ascii_letters}
_CODES = bytes(_CODE_OF.get(byte, _OTHER) for byte in range(256))
_NO_LETTER = np.int64(-0x7F7F7F7F7F7F7F80)  # the highest bit of each byte
_GREEK_STARTS = np.array(JOINING_GREEK, "S3")

_LONGEST = 16  # bytes, which fill two 64-bit integers
_MASKS = (0xFF * np.tri(_LONGEST + 1, _LONGEST, -1, np.uint8)).view("<i8").T.copy()  # by length
_WHOLE = ["0" * digits for digits in range(1, 8)]
_NUMBERS = [*_WHOLE, *(a + mark + b for a in _WHOLE for mark in ".,-" for b in _WHOLE)]


class Lookup:
    def __init__(self, ids: Mapping[str, int]) -> None:
        self._remembered = _Remembered(ids)
        plain = {w: i for w, i in ids.items() if w.isalpha() and w.isascii() and w.islower()}
        plain |= {word.lower(): _ODD for word in ABBREVIATIONS if word.isalpha()}
        plain |= dict.fromkeys(_NUMBERS, ids.get(NUMBER, UNKNOWN))
        plain = {word: i for word, i in plain.items() if len(word) <= _LONGEST}
        keys, first = np.unique(_Pieces(list(map(str.encode, plain))).keys, return_index=True)
        self._table = Table(keys)
        self._ids = np.append(UNKNOWN, np.array(list(plain.values()))[first]).astype(np.int32)

    def ids(self, papers: Sequence[tuple[str, str]]) -> list[tuple[NDArray[np.int32], int]]:
        """Give the ids of each title and abstract, end to end, and how many are the title's."""
        texts = [text for a, b in papers for text in (_glued(a, True), _glued(b, False))]
        pieces = _Pieces([text.encode(errors="replace") for text in texts])
        columns = self._table.columns(pieces.keys)
        ids = self._ids.take(columns)
        ids[(columns == 0) & ~pieces.is_word] = _ODD

        odd = np.flatnonzero(ids == _ODD)
        found = list(map(self._remembered.__getitem__, pieces.at(odd)))
        counts = np.ones(len(ids), np.int64)
        counts[odd] = np.fromiter(map(len, found), np.int64, len(found)) // 4
        ids = np.repeat(ids, counts)
        ids[ids == _ODD] = np.frombuffer(b"".join(found), np.int32)
        ends = np.append(0, np.cumsum(counts))[pieces.ends_of_texts].tolist()
        spans = zip([0, *ends[1::2]], ends[::2], ends[1::2], strict=False)
        return [(ids[start:end].copy(), title_end - start) for start, title_end, end in spans]


class _Pieces:
    """The pieces of some texts. A key is a hash of a piece's codes, less the punctuation round it.

    It is 0 for a piece that is too long, or of which nothing is left.
    """

    def __init__(self, texts: Sequence[bytes]) -> None:
        self._text = b" ".join([b"", *texts, b" " * _LONGEST])
        coded = self._text.translate(_CODES)
        codes = np.frombuffer(coded, np.uint8)
        is_gap = codes == _SPACE
        is_gap[self._parting_hyphens(codes)] = True
        edges = np.flatnonzero(is_gap[1:] != is_gap[:-1]) + 1
        self._starts, self._ends = edges[::2].copy(), edges[1::2].copy()
        self.ends_of_texts = np.searchsorted(self._starts, np.cumsum([len(t) + 1 for t in texts]))

        starts, ends = self._starts + (codes.take(self._starts) == _OPENING), self._ends.copy()
        for _ in range(3):
            last = codes.take(ends - 1)
            ends -= (last >= _CLOSING) & (last <= _COMMA)
        lengths = ends - starts
        lengths *= lengths <= _LONGEST
        windows = np.ndarray(len(coded) - 15, np.complex128, coded, strides=(1,))  # 16 bytes each
        low, high = windows[starts].view("<i8").reshape(-1, 2).T
        low, high = low & _MASKS[0].take(lengths), high & _MASKS[1].take(lengths)
        self.keys: Integers = low + (high ^ high >> 32) * _GOLDEN
        self.is_word = ((low | high) & _NO_LETTER == 0) & (lengths > 0)

    def at(self, places: Integers) -> list[bytes]:
        spans = zip(self._starts[places].tolist(), self._ends[places].tolist(), strict=True)
        return [self._text[start:end] for start, end in spans]

    def _parting_hyphens(self, codes: NDArray[np.uint8]) -> NDArray[np.intp]:
        """Those in "well-known", but not in "c-Myc", "IL-2" or "NF-kappaB"."""
        places = np.flatnonzero(codes == _HYPHEN)
        after = np.frombuffer(self._text, np.uint8).take(places[:, None] + np.arange(1, 4))
        is_greek = np.isin(after.view("S3"), _GREEK_STARTS)[:, 0]
        is_lower = (after[:, 0] >= ord("a")) & (after[:, 0] <= ord("z"))
        return places[(codes.take(places - 1) < _SPACE) & is_lower & ~is_greek]


class _Remembered(dict[bytes, bytes]):
    """The ids of each piece, as 32-bit integers."""

    def __init__(self, ids: Mapping[str, int]) -> None:
        self._ids = ids

    def __missing__(self, piece: bytes) -> bytes:
        if len(self) >= _MOST:
            self.clear()
        found = b""
        for token in tokenize(piece.decode().replace(_GLUE, " ")):
            found += _PACK(self._ids.get(normal_form(token), UNKNOWN))
        if len(piece) < 100:
            self[piece] = found
        return found


def _glued(text: str, is_one_sentence: bool) -> str:
    """Join the pieces that must be tokenized together."""
    glued = text.replace(_GLUE, "\1")
    if species := [stop.end() for stop in _GENUS.finditer(text)]:
        # In "kinase C. mRNA", a sentence ends after all.
        may_end = not is_one_sentence and any(LOWER_CASE_NAME.match(text, at) for at in species)
        starts = {start for start, _ in sentence_spans(text)} if may_end else set()
        glued = _GENUS.sub(lambda stop: stop[0] if stop.end() in starts else f".{_GLUE}", glued)
    if ">" in text or "→" in text:
        return _ARROW.sub(lambda arrow: arrow[0].replace(" ", _GLUE), glued)
    return glued
