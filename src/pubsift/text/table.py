"""Finds many integer keys at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

GOLDEN = np.int64(-0x61C8864680B583EB)  # a multiplier that spreads keys evenly


@dataclass(frozen=True)
class Table:
    """Gives sorted, positive keys the columns 1, 2 and so on, and any other key 0.

    It is a hash table, since a binary search takes five times as long.
    """

    keys: Integers  # with a 0 in front
    slots: NDArray[np.int32]  # the column of a slot's one key; -1 where it has several

    @classmethod
    def of(cls, keys: Integers) -> "Table":
        table = cls(np.append(0, keys), np.zeros(8 << len(keys).bit_length(), np.int32))
        places = table._places(keys)
        table.slots[places] = np.arange(1, len(keys) + 1)
        table.slots[places[table.slots[places] != np.arange(1, len(keys) + 1)]] = -1
        return table

    def columns(self, keys: Integers) -> Integers:
        wanted = keys.ravel()
        found = self.slots.take(self._places(wanted)).astype(np.int64)
        shared = np.flatnonzero(found < 0)
        found[shared] = np.searchsorted(self.keys, wanted[shared], "right") - 1
        found *= self.keys.take(found) == wanted
        return found.reshape(keys.shape)

    def _places(self, keys: Integers) -> Integers:
        return (keys * GOLDEN >> 32) & (len(self.slots) - 1)
