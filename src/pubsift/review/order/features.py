"""All of a review's papers as blocks of features. No label has a say in them."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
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
Blocks = dict[str, Any]  # by name, a sparse or dense matrix with a row for each paper at length 1

WORD = re.compile(r"[^\W_]+(?:-\d+)?")
_CHUNK = 100  # papers; few, since a page's requests wait while one is counted
_PAIR_COLUMNS = 1 << 20
_STEM, _LETTERS, _THEMES = 5, 4, 50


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


class TfIdf:
    """Turns one block's counts into rows of length 1, and drops what stands in only one paper.

    With `binary`, a feature counts once in a paper, and its rarity counts less.
    """

    def __init__(self, counts: Sequence[Any], binary: bool) -> None:
        width, size = counts[-1].shape[1], sum(part.shape[0] for part in counts)
        papers = np.zeros(width, np.int64)
        for part in counts:
            np.add.at(papers, part.indices, 1)
        min_papers = 2 if size >= 20 else 1
        self.kept = np.flatnonzero(papers >= min_papers)
        self.columns = np.full(width, -1, np.int32)
        self.columns[self.kept] = np.arange(len(self.kept))
        found, self._binary = papers[self.kept], binary
        self.frequency = found / max(size, 1)
        idf = np.log((1 + size) / (1 + found)) + 1
        # The rarest features are damped, since they say little of any other paper.
        idf = np.sqrt(idf) * found / (found + 1) if binary else idf * found / (found + 2)
        self.idf = idf.astype(np.float32)

    def __call__(self, counts: Any) -> Any:
        columns = self.columns[counts.indices]
        known = columns >= 0
        ends = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)[counts.indptr]
        values = self.idf[columns[known]]
        if not self._binary:
            values *= 1 + np.log(counts.data[known])
        rows = sparse.csr_matrix((values, columns[known], ends), (len(ends) - 1, len(self.kept)))
        lengths = np.sqrt(rows.power(2) @ np.ones(len(self.kept), np.float32))
        rows.data /= np.repeat(lengths, np.diff(ends))
        return rows


class Features:
    """The `blocks` are:

    - `stems`: the first five letters of the words of the title and the abstract;
    - `pairs`: of neighbouring words;
    - `title`: its words, and `letters`: their runs of four, which join a word's forms;
    - `terms`: MeSH headings, keywords and publication types, and `term_words`: their words;
    - `vectors`: the mean of the built-in word vectors, which know related words from elsewhere;
    - `themes`: a latent semantic analysis, which finds related words in these papers.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        self._words, self._stems = _Numbers(), _Numbers()
        self._terms, self._letters = _Numbers(), _Numbers()
        self._runs: dict[str, list[str]] = {}
        counts: dict[str, list[Any]] = defaultdict(list)
        records, lacking = iter(records), list[bool]()
        while (chunk := list(itertools.islice(records, _CHUNK))) or not counts:
            lacking += map(lacks_abstract, chunk)
            for name, part in self._count(chunk, grow=True).items():
                counts[name].append(part)
        self.lacks_abstract = np.array(lacking, bool)
        self._stem_of = np.array([self._stems[word[:_STEM]] for word in self._words], np.int32)
        counts["stems"] = list(map(self._stemmed, counts["words"]))
        is_number = np.array([word[0].isdecimal() for word in self._words], np.float32)
        self.numbers: Float32s = np.concatenate(  # how many each paper's text holds
            [part @ is_number[: part.shape[1]] for part in counts["words"]]
        )

        self.scales = {name: TfIdf(parts, name == "stems") for name, parts in counts.items()}
        self.blocks: Blocks = {}
        for name, scale in self.scales.items():
            parts = counts.pop(name)
            for place, part in enumerate(parts):
                parts[place] = scale(part)
            self.blocks[name] = sparse.vstack(parts, "csr")
        self.lacks_terms = np.diff(self.blocks["term_words"].indptr) == 0

        words, spellings = self.blocks.pop("words"), list(self._words)
        known = _built_in_vectors()
        ids = known.ids(normal_form(spellings[word]) for word in self.scales["words"].kept)
        self._vector_rows, self._themes = known.vector_rows(ids), _themes(words)
        self._centres = {}
        for name, rows in self._dense(words).items():
            self._centres[name] = centre(rows)
            self.blocks[name] = centred(rows, self._centres[name])

    def __len__(self) -> int:
        return len(self.lacks_abstract)

    def of_topic(self, topic: str) -> Blocks:
        """Give the features of a paper that has this as its title and its keyword."""
        counts = self._count([Record(title=topic, keywords=[topic])], grow=False)
        stems = [[word[:_STEM] for word in WORD.findall(topic.lower())]]
        counts["stems"] = _counts(*self._stems.of(stems, grow=False), 1, len(self._stems))
        blocks = {name: self.scales[name](part) for name, part in counts.items()}
        dense = self._dense(blocks.pop("words"))
        return blocks | {name: centred(rows, self._centres[name]) for name, rows in dense.items()}

    def word_weights(self, words: Sequence[str], block: str, weights: Float32s) -> Float32s:
        """Give what each of these lower-case words adds to a score through `stems` or `title`."""
        scale, result = self.scales[block], np.zeros(len(words), np.float32)
        for place, word in enumerate(words):
            number = self._stems.get(word[:_STEM]) if block == "stems" else self._words.get(word)
            if number is not None and (column := scale.columns[number]) >= 0:
                result[place] = weights[column] * scale.idf[column]
        return result

    def _count(self, records: Sequence[Record], grow: bool) -> Blocks:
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
            name: _counts(rows, columns, len(records), width)
            for name, (rows, columns, width) in found.items()
        }

    def _runs_in(self, word: str) -> list[str]:
        if word not in self._runs:
            spaced = f" {word[:60]} "
            self._runs[word] = [spaced[i : i + _LETTERS] for i in range(len(spaced) - _LETTERS + 1)]
        return self._runs[word]

    def _stemmed(self, words: Any) -> Any:
        cells = words.tocoo()
        return _counts(cells.row, self._stem_of[cells.col], words.shape[0], len(self._stems))

    def _dense(self, words: Any) -> dict[str, Float32s]:
        used = np.flatnonzero(np.bincount(words.indices, minlength=words.shape[1]))
        vectors = _built_in_vectors().vectors[self._vector_rows[used]]
        some = words if len(used) == words.shape[1] else words[:, used]
        return {"vectors": _unit(some @ vectors), "themes": _unit(words @ self._themes)}


def centre(rows: Float32s) -> Float32s:
    """Give the mean of the rows that are not zero."""
    mean: Float32s = rows.sum(axis=0) / max(int(rows.any(axis=1).sum()), 1)
    return mean


def centred(rows: Float32s, mean: Float32s) -> Float32s:
    """Take away what all papers share, in place. A zero row stays zero: the average paper's."""
    np.subtract(rows, mean, out=rows, where=rows.any(axis=1, keepdims=True))
    return _unit(rows)


def _themes(words: Any) -> Float32s:
    from sklearn.utils.extmath import randomized_svd

    if not words.nnz:
        return np.zeros((words.shape[1], 1), np.float32)
    axes = randomized_svd(words, min(_THEMES, *words.shape), n_iter=2, random_state=0)[2]
    return np.ascontiguousarray(axes.T, np.float32)


def _counts(rows: NDArray[Any], columns: NDArray[Any], height: int, width: int) -> Any:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), (height, width))


def _terms(record: Record) -> list[str]:
    listed = "/".join([*record.mesh, *record.keywords, *record.publication_types])
    return list(filter(None, listed.lower().replace("*", "").split("/")))


@cache
def _built_in_vectors() -> Vocabulary:
    return read_vectors(DEFAULT_VECTORS)


def _unit(rows: Float32s) -> Float32s:
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-6)[:, None]
    return rows
