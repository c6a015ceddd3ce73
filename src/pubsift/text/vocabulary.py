"""Words as numbers: the vocabulary, its vectors, and papers encoded with it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.formats.cleaning.annotations import annotations_of
from pubsift.record import Record
from pubsift.text.fields import Fields, fields_of
from pubsift.text.lookup import UNKNOWN, Lookup
from pubsift.text.passages import Body
from pubsift.text.placeholders import is_missing
from pubsift.text.sentences import Span, sentence_spans
from pubsift.text.tokens import token_spans, tokenize, words

Annotations = Sequence[tuple[str, str]]  # PubTator's, each as its text and its type

_AT_ONCE = 512  # papers
_SPREAD = 0.3  # the standard deviation of all vectors, which the networks' noise is set against


@dataclass(frozen=True, eq=False)
class Document:
    """A paper's word ids. Its sentences are found only when they are needed."""

    title: str
    abstract: str
    ids: NDArray[np.int32]
    title_length: int = 0  # the first so many of the ids are the title's
    annotations: Annotations = ()
    fields: Fields = field(default_factory=dict)
    body: Body | None = None

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.abstract}"

    @property
    def is_bare(self) -> bool:
        """Does it lack an abstract?"""
        return is_missing(self.abstract)

    @property
    def is_empty(self) -> bool:
        return self.is_bare and is_missing(self.title)

    def title_alone(self) -> "Document":
        return replace(self, abstract="", ids=self.ids[: self.title_length])

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        """The number of words in each sentence. The title is sentence 0."""
        return np.array([len(tokenize(text[a:b])) for text, (a, b) in self.sentences], np.int32)

    @cached_property
    def word_spans(self) -> NDArray[np.int32]:
        """Each word's start and end in `text`."""
        title, *abstract = self.tokens()
        spans = np.array([span for part in (title, *abstract) for span in part], np.int32)
        spans[len(title) :] += len(self.title) + 1
        return spans.reshape(-1, 2)

    def by_word(self, places: NDArray[Any], weights: NDArray[Any]) -> NDArray[np.float64]:
        """Add up weights that stand at places in `text`. Punctuation's go to the word before."""
        if not len(self.ids):
            return np.zeros(0)
        words = (np.searchsorted(self.word_spans[:, 0], places, "right") - 1).clip(0)
        return np.bincount(words, weights, len(self.ids)).astype(np.float64)

    @cached_property
    def sentences(self) -> list[tuple[str, Span]]:
        """Each sentence, as the text that it stands in and its place there."""
        abstract = ((self.abstract, span) for span in sentence_spans(self.abstract))
        return [(self.title, (0, len(self.title))), *abstract]

    def tokens(self) -> list[list[Span]]:
        return [token_spans(text, *span) for text, span in self.sentences]

    def by_sentence(self, per_word: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(per_word, np.cumsum(self.lengths)[:-1])


class Vocabulary:
    """Word i has id i + 1; id 0 is any other word.

    Of the first `len(codes)` words, those with a scale above zero have a vector.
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
        return cls(entries, *_in_8_bits(centred))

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

    def vector_rows(self, ids: NDArray[Any]) -> NDArray[Any]:
        """A word without a vector has row 0."""
        rows: NDArray[Any] = ids * self.has_vector.take(ids)
        return rows

    @cached_property
    def has_vector(self) -> NDArray[np.bool_]:
        """For each id."""
        return np.pad(self.scales > 0, (1, len(self.words) - len(self.codes)))

    def with_vectors(self, ids: NDArray[np.int32], vectors: NDArray[np.float32]) -> "Vocabulary":
        """Give these words vectors. No word's id changes."""
        more = max(0, int(ids.max(initial=0)) - len(self.codes))
        codes, scales = np.pad(self.codes, ((0, more), (0, 0))), np.pad(self.scales, (0, more))
        codes[ids - 1], scales[ids - 1] = _in_8_bits(vectors)
        return Vocabulary(self.words, codes, scales)

    def extended(self, counts: Counter[str]) -> "Vocabulary":
        """Add, without vectors, the words that stand in two or more papers."""
        new = sorted(word for word, count in counts.items() if count > 1 and word not in self._ids)
        return Vocabulary([*self.words, *new], self.codes, self.scales)

    def ids(self, entries: Iterable[str]) -> NDArray[np.int32]:
        find = self._ids.get
        return np.array([find(word, UNKNOWN) for word in entries], np.int32)

    def read(self, records: Sequence[Record]) -> list[Document]:
        texts = [(record.title, record.abstract) for record in records]
        documents = self.encode(texts, map(annotations_of, records), map(fields_of, records))
        return list(map(with_body, documents, records))

    def encode(
        self,
        papers: Sequence[tuple[str, str]],
        annotations: Iterable[Annotations] | None = None,
        fields: Iterable[Fields] | None = None,
    ) -> list[Document]:
        """Take each paper's title and abstract. Many at once are far quicker than one by one."""
        batches = (papers[at : at + _AT_ONCE] for at in range(0, len(papers), _AT_ONCE))
        words = chain.from_iterable(map(self._lookup.ids, batches))
        others = zip(annotations or repeat(()), fields or repeat({}), strict=False)
        return [
            Document(*texts, *own, *rest)
            for texts, own, rest in zip(papers, words, others, strict=False)
        ]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._ids)


def with_body(document: Document, record: Record) -> Document:
    return replace(document, body=Body(record.body)) if record.body else document


def count_papers_with_word(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(set(words(text)))
    return counts


def _in_8_bits(vectors: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-8) / 127
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales.astype(np.float32)
