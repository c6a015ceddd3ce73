"""Recognises a paper that stands twice, in one set or in two."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pubsift.record import Record

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TELLING_TITLE = 25  # letters and digits; shorter ones, such as "Editorial", are shared by chance
_OPENING = 150  # of an abstract; databases differ in how they end one


def fingerprints(record: Record) -> list[int]:
    """Give 64-bit digests, of which two records of one paper are likely to share one.

    Model files store these, so a change here loses old models their warning about overlap.
    """
    title, abstract = _letters(record.title), _letters(record.abstract)
    keys = [
        record.pmid and f"pmid {record.pmid}",
        record.doi and f"doi {record.doi.lower()}",
        (abstract or len(title) >= _TELLING_TITLE) and f"text {title} {abstract[:_OPENING]}",
        len(abstract) >= _OPENING and f"abstract {abstract}",
    ]
    digests = (hashlib.blake2b(key.encode(errors="replace"), digest_size=8) for key in keys if key)
    return [int.from_bytes(digest.digest(), "big", signed=True) for digest in digests]


def group_copies(prints: Sequence[list[int]]) -> NDArray[np.int64]:
    """Give each record the position of the first record of the same paper."""
    first = list(range(len(prints)))

    def root(place: int) -> int:
        while first[place] != place:
            first[place] = first[first[place]]
            place = first[place]
        return place

    seen: dict[int, int] = {}
    for place, keys in enumerate(prints):
        for key in keys:
            earlier, later = sorted([root(seen.setdefault(key, place)), root(place)])
            first[later] = earlier
    return np.array([root(place) for place in range(len(prints))], np.int64)


def _letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.casefold())
