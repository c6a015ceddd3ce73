"""The words and word pairs of many documents at once, and their TF-IDF values."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.entities.mentions import word_types
from pubsift.models.shared.base import Floats
from pubsift.text.lookup import UNKNOWN
from pubsift.text.table import Integers
from pubsift.text.vocabulary import Document

_TYPE_IDS = 2**30  # entity types have the ids after this, which no word reaches


class Words:
    """The N words of some documents, end to end."""

    def __init__(self, documents: Sequence[Document], titles_only: bool = False) -> None:
        self.documents = documents
        each = [d.ids[: d.title_length] if titles_only else d.ids for d in documents]
        self.ids = np.concatenate(each, dtype=np.int64)
        self.sizes = np.array([len(ids) for ids in each])
        self.ends = np.cumsum(self.sizes)
        self.owner = np.repeat(np.arange(len(documents)), self.sizes)

    @cached_property
    def in_title(self) -> NDArray[np.int64]:
        """The places of the titles' words."""
        lengths = np.array([document.title_length for document in self.documents])
        gaps = self.ends - self.sizes - (np.cumsum(lengths) - lengths)
        places: NDArray[np.int64] = np.repeat(gaps, lengths) + np.arange(lengths.sum())
        return places

    def titles(self) -> "Words":
        return Words(self.documents, titles_only=True)

    def ngrams(self, entities: bool) -> Integers:
        """Give [kinds, N] keys: each word, the pair that it starts, and both again with mentions
        as their types. A key is 0 for no n-gram, or for one with an unknown word.
        """
        plain = self._words_and_pairs(self.ids)
        if not entities:
            return plain
        types = np.concatenate(list(map(word_types, self.documents)), dtype=np.int64)
        masked = self._words_and_pairs(np.where(types, _TYPE_IDS + types, self.ids))
        return np.concatenate([plain, np.where(masked == plain, UNKNOWN, masked)])

    def counts(self, columns: Integers, width: int) -> Any:
        """Count [kinds, N] columns by document, as a sparse matrix. Column 0 is left out."""
        shift = width.bit_length()
        kind = np.int32 if len(self.documents) << shift < 2**31 else np.int64  # quicker to sort
        cells: Any = (self.owner << shift | columns).astype(kind).ravel()
        cells = np.sort(cells.compress(columns.ravel() > 0))
        firsts = np.flatnonzero(np.diff(cells, prepend=kind(-1)) != 0)
        counts, cells = np.diff(firsts, append=len(cells)).astype(np.float32), cells[firsts]
        ends = np.searchsorted(cells, np.arange(len(self.documents) + 1) << shift).astype(np.int32)
        shape = len(self.documents), width
        return sparse.csr_matrix((counts, cells & (1 << shift) - 1, ends), shape)

    def each(self, matrix: Any, columns: Integers) -> Floats:
        """Give each word's cell of a matrix like `counts`."""
        if not columns.size:
            return np.zeros(columns.shape)
        cells = matrix[np.tile(self.owner, len(columns)), columns.ravel()]
        return np.asarray(cells, np.float64).reshape(columns.shape)

    def _words_and_pairs(self, ids: Integers) -> Integers:
        keys = np.zeros((2, len(ids)), np.int64)
        keys[0] = ids
        keys[1, :-1] = (ids[:-1] << 32 | ids[1:]) * ((ids[:-1] != UNKNOWN) & (ids[1:] != UNKNOWN))
        keys[1, self.ends[self.sizes > 0] - 1] = UNKNOWN
        return keys
