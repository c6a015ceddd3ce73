"""Texts to word ids, exactly as tokenizing sentence by sentence gives them, but faster.

A piece is what stands between two spaces. Nine in ten are a plain word or a whole number, perhaps
with punctuation around it, and are looked up as arrays of bytes. The tokenizer sees each other
piece once, and its ids are remembered.
"""

import re
import string
import struct
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pubsift.text.sentences import LOWER_CASE_NAME, sentence_spans
from pubsift.text.table import Integers, Table
from pubsift.text.tokens import ABBREVIATIONS, NUMBER, normal_form, tokenize

UNKNOWN = 0

_MOST = 100_000  # remembered pieces, which take about 15 MB
_ODD = -1  # in place of the ids of a piece that needs the tokenizer
_GOLDEN = np.int64(-0x61C8864680B583EB)  # a multiplier that spreads keys evenly
_PACK = struct.Struct("i").pack

# Only these depend on what lies across a space: the genus in "E. coli", and "Arg117 --> His".
_GLUE = "\0"
_GENUS = re.compile(r"\. (?<=[A-Z]\. )(?=[a-z]{2})")
_ARROW = re.compile(r" ?(?:-{0,2}>|→) ?(?=[A-Z][a-z]{2})")

# Each byte's code. A letter's is its lower case, which has the bit 0x40, and a digit's has 0x10.
_SPACE, _OPENING, _CLOSING, _OTHER, _DIGIT = 0, 0x81, 0x82, 0x83, 0x90
_KINDS = {" ": _SPACE, "([": _OPENING, ".,;:)]%": _CLOSING, string.digits: _DIGIT}
_CODE_OF = {ord(character): code for kind, code in _KINDS.items() for character in kind}
_CODE_OF |= {ord(letter): ord(letter.lower()) for letter in string.ascii_letters}
_CODES = bytes(_CODE_OF.get(byte, _OTHER) for byte in range(256))
_NO_LETTER, _DIGITS = np.frombuffer(bytes([0x80] * 8 + [_DIGIT] * 8), "<i8")
# For each length up to 16, the bytes of two 64-bit integers that it fills. Longer ones are odd.
_MASKS = np.where(np.arange(16) < np.arange(18)[:, None], 0xFF, 0).astype(np.uint8).view("<i8").T


class Lookup:
    def __init__(self, ids: Mapping[str, int]) -> None:
        self._remembered, self._number = _Remembered(ids), ids.get(NUMBER, UNKNOWN)
        plain = {w: i for w, i in ids.items() if w.isalpha() and w.isascii() and w.islower()}
        plain |= {word.lower(): _ODD for word in ABBREVIATIONS if word.isalpha()}
        plain = {word: i for word, i in plain.items() if len(word) <= 16}
        keys, first = np.unique(_Pieces(list(map(str.encode, plain))).keys, return_index=True)
        self._table = Table(keys)
        self._ids = np.append(UNKNOWN, np.array(list(plain.values()))[first]).astype(np.int32)

    def ids(self, papers: Sequence[tuple[str, str]]) -> list[NDArray[np.int32]]:
        """Give the ids of each title and abstract, end to end."""
        texts = [f"{_glued(title, True)} {_glued(abstract, False)}" for title, abstract in papers]
        pieces = _Pieces([text.encode(errors="replace") for text in texts])
        ids = self._ids.take(self._table.columns(pieces.keys))
        ids[~pieces.is_word] = _ODD
        ids[pieces.is_number] = self._number

        odd = np.flatnonzero(ids == _ODD)
        found = list(map(self._remembered.__getitem__, pieces.at(odd)))
        counts = np.ones(len(ids), np.int64)
        counts[odd] = np.fromiter(map(len, found), np.int64, len(found)) // 4
        ids = np.repeat(ids, counts)
        ids[ids == _ODD] = np.frombuffer(b"".join(found), np.int32)
        ends = np.append(0, np.cumsum(counts))[pieces.ends_of_texts].tolist()
        return [ids[start:end].copy() for start, end in zip([0, *ends], ends, strict=False)]


class _Pieces:
    """The pieces of some texts. A plain word's key is its letters, hashed if there are over 8."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self._text = b" ".join([b"", *texts, b" " * 16])
        coded = self._text.translate(_CODES)
        codes = np.frombuffer(coded, np.uint8)
        is_space = codes == _SPACE
        edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
        self._starts, self._ends = edges[::2].copy(), edges[1::2].copy()
        self.ends_of_texts = np.searchsorted(self._starts, np.cumsum([len(t) + 1 for t in texts]))

        starts = self._starts + (codes.take(self._starts) == _OPENING)
        ends = self._ends - (codes.take(self._ends - 1) == _CLOSING)
        ends -= codes.take(ends - 1) == _CLOSING
        lengths = np.minimum(ends - starts, 17)
        # At each place, the 16 bytes that start there.
        windows = np.ndarray(len(coded) - 15, np.complex128, coded, strides=(1,))
        low, high = windows[starts].view("<i8").reshape(-1, 2).T
        filled = _MASKS[0].take(lengths)
        low, high = low & filled, high & _MASKS[1].take(lengths)
        self.keys: Integers = low + high * _GOLDEN
        self.is_word = ((low | high) & _NO_LETTER == 0) & (lengths > 0) & (lengths <= 16)
        self.is_number = (low == _DIGITS & filled) & (lengths > 0) & (lengths <= 8)

    def at(self, places: Integers) -> list[bytes]:
        spans = zip(self._starts[places].tolist(), self._ends[places].tolist(), strict=True)
        return [self._text[start:end] for start, end in spans]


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

    def after_genus(stop: re.Match[str]) -> str:
        # In "kinase C. mRNA", a sentence ends after all.
        may_end = not is_one_sentence and LOWER_CASE_NAME.match(text, stop.end())
        if may_end and any(start == stop.end() for start, _ in sentence_spans(text)):
            return stop[0]
        return f".{_GLUE}"

    glued = _GENUS.sub(after_genus, text.replace(_GLUE, "\1"))
    if ">" in text or "→" in text:
        return _ARROW.sub(lambda arrow: arrow[0].replace(" ", _GLUE), glued)
    return glued
