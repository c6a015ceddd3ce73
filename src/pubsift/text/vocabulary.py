"""Words as numbers: the vocabulary, its vectors, and papers encoded with it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.text.sentences import Span, sentence_spans
from pubsift.text.tokens import token_spans, words

UNKNOWN = 0
_SPREAD = 0.3  # the standard deviation of all vectors, which the networks' noise is set against


@dataclass(frozen=True, eq=False)
class Document:
    """A paper's word ids, and the number of them in each sentence. The title is sentence 0."""

    title: str
    abstract: str
    ids: NDArray[np.int32]
    lengths: NDArray[np.int32]

    def sentences(self) -> list[tuple[str, Span]]:
        """Give each sentence as the text that it stands in and its place there."""
        return _sentences(self.title, self.abstract)

    def tokens(self) -> list[list[Span]]:
        return [token_spans(text, *span) for text, span in self.sentences()]

    def by_sentence(self, per_word: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(per_word, np.cumsum(self.lengths)[:-1])


class Vocabulary:
    """Word i has id i + 1; id 0 is any other word. Only the first `len(codes)` have a vector.

    A vector is held in 8 bits, as `codes * scale`, so a model scores the same before and after
    it is saved.
    """

    def __init__(
        self, entries: Sequence[str], codes: NDArray[np.int8], scales: NDArray[np.float32]
    ) -> None:
        if codes.ndim != 2 or not len(scales) == len(codes) <= len(entries):
            raise ValueError("the words and their vectors don't match")
        self.words = list(entries)
        self.codes = codes
        self.scales = scales
        self._ids = {word: place + 1 for place, word in enumerate(entries)}

    @classmethod
    def from_vectors(cls, entries: Sequence[str], vectors: NDArray[np.float32]) -> "Vocabulary":
        centred = vectors - vectors.mean(axis=0)
        centred *= _SPREAD / (centred.std() or 1.0)
        scales = np.maximum(np.abs(centred).max(axis=1), 1e-8) / 127
        codes = np.rint(centred / scales[:, None]).astype(np.int8)
        return cls(entries, codes, scales.astype(np.float32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        entries = arrays["words"].tobytes().decode().split("\n")
        return cls(entries, arrays["codes"], arrays["scales"])

    def arrays(self) -> dict[str, NDArray[Any]]:
        text = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        return {"words": text, "codes": self.codes, "scales": self.scales}

    def __len__(self) -> int:
        """The number of ids, the unknown word's included."""
        return len(self.words) + 1

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """One row for each id up to the last that has a vector. Row 0 is zero."""
        rows = np.zeros((len(self.codes) + 1, self.codes.shape[1]), np.float32)
        np.multiply(self.codes, self.scales[:, None], out=rows[1:])
        return rows

    def vector_rows(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.where(ids <= len(self.codes), ids, UNKNOWN)

    def extended(self, counts: Counter[str]) -> "Vocabulary":
        """Add, without vectors, the words that stand in two or more papers."""
        new = sorted(word for word, count in counts.items() if count > 1 and word not in self._ids)
        return Vocabulary([*self.words, *new], self.codes, self.scales)

    def encode(self, title: str, abstract: str) -> Document:
        sentences = [words(text[start:end]) for text, (start, end) in _sentences(title, abstract)]
        find = self._ids.get
        ids = [find(word, UNKNOWN) for sentence in sentences for word in sentence]
        lengths = [len(sentence) for sentence in sentences]
        return Document(title, abstract, np.array(ids, np.int32), np.array(lengths, np.int32))


def count_papers_with_word(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(set(words(text)))
    return counts


def _sentences(title: str, abstract: str) -> list[tuple[str, Span]]:
    return [(title, (0, len(title))), *((abstract, span) for span in sentence_spans(abstract))]
