"""What the linear model reads in a text: TF-IDF of n-grams and of the title, and mean vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.ngrams import Words
from pubsift.text.table import Table
from pubsift.text.vocabulary import Document, Vocabulary

_AT_ONCE = 512  # documents


def batches(documents: Sequence[Document]) -> Iterator[Words]:
    return (Words(documents[at : at + _AT_ONCE]) for at in range(0, len(documents), _AT_ONCE))


@dataclass(frozen=True)
class Tfidf:
    vocabulary: Vocabulary
    keys: NDArray[np.int64]  # the n-grams, sorted. The column of each is its place plus 1.
    idf: NDArray[np.float16]
    entities: bool

    def ngrams(self, words: Words) -> tuple[Any, Any, NDArray[np.int64]]:
        """Give a unit vector for each document, the counts behind it, and each n-gram's column."""
        columns = words.ngrams(self.entities)
        columns[0], columns[1:] = (
            self._word_columns.take(words.ids),
            self._table.columns(columns[1:]),
        )
        counts = words.counts(columns, len(self.keys) + 1)
        return self._weighted(counts), counts, columns

    def titles(self, titles: Words) -> tuple[Any, Any]:
        counts = titles.counts(titles.ids[None], len(self.vocabulary))
        return self._weighted(counts), counts

    def _weighted(self, counts: Any) -> Any:
        values = counts.copy()
        values.data = (1 + np.log(counts.data)) * self._idf.take(counts.indices)
        squares = np.append(0, np.cumsum(np.square(values.data), dtype=np.float64))
        values.data /= np.repeat(np.sqrt(np.diff(squares[values.indptr])), np.diff(values.indptr))
        return values

    def averages(self, words: Words) -> tuple[NDArray[np.float32], NDArray[np.float32], Any]:
        """Give two sums of word vectors at length 1, their former lengths, and the words' counts.

        One counts a word each time that it stands, the other once.
        """
        vectors = self.vocabulary.vectors
        counts = words.counts(self.vocabulary.vector_rows(words.ids)[None], len(vectors))
        present, again = counts.sign(), counts.copy()
        again.data -= 1
        again.eliminate_zeros()
        once = present @ vectors
        sums = np.stack([once + again @ vectors, once])
        lengths = np.maximum(np.sqrt(np.einsum("kbd,kbd->kb", sums, sums)), 1e-9)
        return sums / lengths[:, :, None], lengths, counts

    @cached_property
    def _table(self) -> Table:
        return Table(self.keys)

    @cached_property
    def _word_columns(self) -> NDArray[np.int32]:
        return self._table.columns(np.arange(len(self.vocabulary))).astype(np.int32)

    @cached_property
    def _idf(self) -> NDArray[np.float32]:
        return np.append(0, self.idf).astype(np.float32)
