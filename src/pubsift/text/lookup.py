"""Text to word ids, quickly: what stands between two spaces is tokenized once, and remembered.

It gives exactly what tokenizing sentence by sentence does. Only two kinds of token depend on what
lies across a space: the genus in "E. coli", and a mutation such as "Arg117 --> His".
"""

import re
import struct
from collections.abc import Mapping

from pubsift.text.sentences import LOWER_CASE_NAME, split_sentences
from pubsift.text.tokens import ABBREVIATIONS, normal_form, tokenize

UNKNOWN = 0

_MOST = 500_000  # pieces, which take about 70 MB
_PACK = struct.Struct("i").pack
_GENUS = re.compile(r"\. (?<=[A-Z]\. )(?=[a-z]{2})")
_BEFORE_SPECIES = "\0"  # marks a piece that a lower-case word follows
_SPACED_ARROW = re.compile(r"[\d)] ?(?:-{0,2}>|→) ?[A-Z][a-z]{2}")


class Lookup(dict[str, bytes]):
    """The ids of each piece of text, as 32-bit integers."""

    def __init__(self, ids: Mapping[str, int]) -> None:
        self._ids = ids

    def __missing__(self, piece: str) -> bytes:
        if len(self) >= _MOST:
            self.clear()
        core = piece.lstrip("([").rstrip(".,;:)]%")
        if piece[-1] == _BEFORE_SPECIES:
            found = self._packed(tokenize(f"{piece[:-1]} aa")[:-1])
        elif piece.isascii() and piece.isalnum():
            found = _PACK(self._ids.get(normal_form(piece), UNKNOWN))
        elif core.isalnum() and core.isascii() and core not in ABBREVIATIONS:
            found = self[core]
        else:
            found = self._packed(tokenize(piece))
        if len(piece) < 100:
            self[piece] = found
        return found

    def packed(self, text: str, is_one_sentence: bool) -> bytes:
        is_odd = _BEFORE_SPECIES in text or _has_spaced_arrow(text)
        if not is_odd and _GENUS.search(text):
            # In "kinase C. mRNA", a sentence ends after all.
            is_odd = any(LOWER_CASE_NAME.match(text, m.end()) for m in _GENUS.finditer(text))
            text = text if is_odd else _GENUS.sub(f".{_BEFORE_SPECIES} ", text)
        if is_odd:
            sentences = [text] if is_one_sentence else split_sentences(text)
            return b"".join(self._packed(tokenize(sentence)) for sentence in sentences)
        return b"".join(map(self.__getitem__, text.split()))

    def _packed(self, tokens: list[str]) -> bytes:
        return b"".join([_PACK(self._ids.get(normal_form(token), UNKNOWN)) for token in tokens])


def _has_spaced_arrow(text: str) -> bool:
    return (">" in text or "→" in text) and any(
        _SPACED_ARROW.search(text, max(0, arrow.start() - 4), arrow.end() + 4)
        for arrow in re.finditer("[>→]", text)
    )
