"""All of a review's papers as blocks of features. No label has a say in them."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.record import Record
from pubsift.text.tokens import normal_form
from pubsift.text.vectors import DEFAULT_VECTORS, read_vectors
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.ranking import lacks_abstract

Float32s = NDArray[np.float32]

WORD = re.compile(r"[^\W_]+(?:-\d+)?")
_CHUNK = 250  # papers; few, since a page's requests wait while one is counted
_PAIR_COLUMNS = 1 << 20
_LETTERS = 4


@dataclass(frozen=True)
class Weighting:
    """Each block's share of a paper's squared length, and how counts become values."""

    words: float = 1.0  # of the title and the abstract
    pairs: float = 0.64
    vectors: float = 0.14
    title: float = 0.47
    letters: float = 0.5  # runs of four in the title's words, which join a word's forms
    terms: float = 0.28  # MeSH headings, keywords and publication types
    term_words: float = 0.84
    repeats: float = 0.77  # a count n becomes 1 + repeats * ln(n)
    rarity: float = 0.89  # the power of the inverse document frequency
    damping: float = 2.48  # a feature that stands in this many papers has half its weight
    pivot: float = 0.41  # how far a paper's own length is replaced by the mean, as its divisor


class _Numbers(defaultdict[str, int]):
    """Gives each new string the next number."""

    def __init__(self) -> None:
        super().__init__(itertools.count().__next__)

    def of(self, papers: Sequence[list[str]], grow: bool) -> tuple[NDArray[Any], NDArray[Any]]:
        """Give the row and the number of each string."""
        if not grow:
            papers = [[string for string in paper if string in self] for paper in papers]
        numbers = map(self.__getitem__, itertools.chain.from_iterable(papers))
        rows = np.repeat(np.arange(len(papers), dtype=np.int32), list(map(len, papers)))
        return rows, np.fromiter(numbers, np.int32, len(rows))


class _Scale:
    """Turns one block's counts into values, and drops what stands in only one paper."""

    def __init__(self, counts: Sequence[Any], width: int, share: float, how: Weighting) -> None:
        papers = np.zeros(width, np.int64)
        for part in counts:
            np.add.at(papers, part.indices, 1)
        size = sum(part.shape[0] for part in counts)
        self.kept = np.flatnonzero(papers > (size >= 20))  # in a tiny project, all words count
        self.columns = np.full(width, -1, np.int32)
        self.columns[self.kept] = np.arange(len(self.kept))
        found = papers[self.kept]
        idf = (np.log((1 + size) / (1 + found)) + 1) ** how.rarity * found / (found + how.damping)
        self.idf, self._share, self._how = idf.astype(np.float32), share, how
        lengths = np.concatenate([_lengths(self._values(part)) for part in counts])
        self._usual = float(lengths.sum() / max(np.count_nonzero(lengths), 1)) or 1.0

    def __call__(self, counts: Any) -> Any:
        values, pivot = self._values(counts), self._how.pivot
        divisors = np.maximum((1 - pivot) * _lengths(values) + pivot * self._usual, 1e-9)
        values.data *= np.repeat(np.sqrt(self._share) / divisors, np.diff(values.indptr))
        return values

    def _values(self, counts: Any) -> Any:
        columns = self.columns[counts.indices]
        known = columns >= 0
        ends = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)[counts.indptr]
        values = (1 + self._how.repeats * np.log(counts.data[known])) * self.idf[columns[known]]
        shape = counts.shape[0], len(self.kept)
        return sparse.csr_matrix((values, columns[known], ends), shape, np.float32)


class Features:
    """`blocks` has a matrix for each name in `Weighting`, with a row for each paper."""

    def __init__(self, records: Iterable[Record], how: Weighting | None = None) -> None:
        how = how or Weighting()
        self._words, self._terms, self._letters = _Numbers(), _Numbers(), _Numbers()
        self._runs: dict[str, list[str]] = {}
        counts: dict[str, list[Any]] = defaultdict(list)
        records, lacking = iter(records), list[bool]()
        while (chunk := list(itertools.islice(records, _CHUNK))) or not counts:
            lacking += map(lacks_abstract, chunk)
            for name, part in self._count(chunk, grow=True).items():
                counts[name].append(part)
        self.lacks_abstract = np.array(lacking, bool)

        total = how.words + how.pairs + how.vectors + how.title + how.letters
        total += how.terms + how.term_words
        self._scales = {
            name: _Scale(parts, parts[-1].shape[1], getattr(how, name) / total, how)
            for name, parts in counts.items()
        }
        self.blocks: dict[str, Any] = {}
        for name, scale in self._scales.items():
            parts = counts.pop(name)
            for place, part in enumerate(parts):
                parts[place] = scale(part)
            self.blocks[name] = sparse.vstack(parts, "csr")
        self.lacks_terms = np.diff(self.blocks["term_words"].indptr) == 0

        spellings, known = list(self._words), _built_in_vectors()
        ids = known.ids(normal_form(spellings[word]) for word in self._scales["words"].kept)
        self._vectors = known.vectors[known.vector_rows(ids)]
        self._vector_length = np.sqrt(how.vectors / total)
        sums = _unit(self.blocks["words"] @ self._vectors)
        self._centre = sums.sum(axis=0) / max(len(sums), 1)
        self.blocks["vectors"] = self._centred(sums)
        self.means = {
            name: np.ones(len(self), np.float32) @ block / max(len(self), 1)
            for name, block in self.blocks.items()
        }

    def __len__(self) -> int:
        return len(self.lacks_abstract)

    def of_topic(self, topic: str) -> dict[str, Float32s]:
        """Give the features of a paper that has this as its title and its keyword."""
        counts = self._count([Record(title=topic, keywords=[topic])], grow=False)
        rows = {name: self._scales[name](part).toarray() for name, part in counts.items()}
        rows["vectors"] = self._centred(_unit(rows["words"] @ self._vectors))
        return {name: row[0] for name, row in rows.items()}

    def word_weights(self, words: Sequence[str], block: str, weights: Float32s) -> Float32s:
        """Give what each of these lower-case words adds to a score through one block of words."""
        scale, result = self._scales[block], np.zeros(len(words), np.float32)
        for place, word in enumerate(words):
            if word in self._words and (column := scale.columns[self._words[word]]) >= 0:
                result[place] = weights[column] * scale.idf[column]
        return result

    def _count(self, records: Sequence[Record], grow: bool) -> dict[str, Any]:
        titles = [WORD.findall(record.title.lower()) for record in records]
        texts = [t + WORD.findall(r.abstract.lower()) for t, r in zip(titles, records, strict=True)]
        terms = list(map(_terms, records))
        rows, words = self._words.of(texts, grow)
        beside = rows[1:] == rows[:-1]
        pairs = (words[:-1].astype(np.int64) * 1_000_003 + words[1:]) * 40_503 % 4_294_967_291
        letters = [[run for word in title for run in self._runs_in(word)] for title in titles]
        term_words = [WORD.findall(" ".join(paper)) for paper in terms]
        title_words, other_words = (self._words.of(part, grow) for part in (titles, term_words))
        found = {
            "words": (rows, words, len(self._words)),
            "pairs": (rows[1:][beside], pairs[beside] % _PAIR_COLUMNS, _PAIR_COLUMNS),
            "title": (*title_words, len(self._words)),
            "letters": (*self._letters.of(letters, grow), len(self._letters)),
            "terms": (*self._terms.of(terms, grow), len(self._terms)),
            "term_words": (*other_words, len(self._words)),
        }
        return {
            name: sparse.csr_matrix(
                (np.ones(len(rows), np.float32), (rows, columns)), (len(records), width)
            )
            for name, (rows, columns, width) in found.items()
        }

    def _runs_in(self, word: str) -> list[str]:
        if word not in self._runs:
            spaced = f" {word[:60]} "
            self._runs[word] = [spaced[i : i + _LETTERS] for i in range(len(spaced) - _LETTERS + 1)]
        return self._runs[word]

    def _centred(self, sums: Float32s) -> Float32s:
        sums[sums.any(axis=1)] -= self._centre
        sums = _unit(sums)
        sums *= self._vector_length
        return sums


def _terms(record: Record) -> list[str]:
    listed = "/".join([*record.mesh, *record.keywords, *record.publication_types])
    return list(filter(None, listed.lower().replace("*", "").split("/")))


@cache
def _built_in_vectors() -> Vocabulary:
    return read_vectors(DEFAULT_VECTORS)


def _lengths(values: Any) -> Float32s:
    lengths: Float32s = np.sqrt(values.power(2) @ np.ones(values.shape[1], np.float32))
    return lengths


def _unit(rows: Float32s) -> Float32s:
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-9)[:, None]
    return rows
