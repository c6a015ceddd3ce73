"""Finds many integer keys at once."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class Table:
    """Gives distinct keys the columns 1, 2 and so on, and any other key 0.

    It is a hash table, since a binary search takes five times as long. The keys that would share
    a slot go to a further table, which hashes differently.
    """

    def __init__(self, keys: Integers, level: int = 0) -> None:
        self._keys = np.append(0, keys)
        self._multiplier = np.int64(np.random.default_rng(level).integers(2**63) | 1)
        self._slots = np.zeros(4 << len(keys).bit_length(), np.int32)  # -1 where it is shared
        places, columns = self._places(keys), np.arange(1, len(keys) + 1)
        self._slots[places] = columns
        self._slots[places[self._slots[places] != columns]] = -1
        shared = np.flatnonzero(self._slots[places] < 0)
        self._further = Table(keys[shared], level + 1) if len(shared) else None
        self._further_columns = np.append(0, shared + 1).astype(np.int32)

    def columns(self, keys: Integers) -> Integers:
        wanted = keys.ravel()
        found = self._candidates(wanted).astype(np.int64)
        found *= self._keys.take(found) == wanted
        return found.reshape(keys.shape)

    def _candidates(self, keys: Integers) -> NDArray[np.int32]:
        found = self._slots.take(self._places(keys))
        if self._further and len(shared := np.flatnonzero(found < 0)):
            found[shared] = self._further_columns.take(self._further._candidates(keys.take(shared)))
        return found

    def _places(self, keys: Integers) -> Integers:
        highest = (keys * self._multiplier).view(np.uint64) >> 65 - len(self._slots).bit_length()
        return np.asarray(highest.view(np.int64))
