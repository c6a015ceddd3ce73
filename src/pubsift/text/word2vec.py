"""Trains word vectors: skip-gram with negative sampling (Mikolov and others, 2013).

Neighbouring words share their negative samples, so that a step is a few products of matrices and
NumPy alone is quick enough.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse, special
from threadpoolctl import threadpool_limits

from pubsift.errors import InputError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.text.tokens import words

Ids = NDArray[np.intp]
Floats = NDArray[np.float32]

_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_SUBSAMPLING = 1e-4  # words with a larger share of the text are partly skipped
_NEGATIVES = 5  # their total weight, for each true pair
_BLOCK, _SHARED_NEGATIVES = 32, 32  # a run of words, and the samples that they share
_MOST_BLOCKS = 16  # in a step
_MOST_REPEATS = 8  # of a word in a step, since its gradients add up
_LONGEST_MOVE = 0.5  # of a vector in a step, or a very small vocabulary would diverge
_WIDEST_WINDOW = 500
_CHUNK = 200  # papers


@dataclass(frozen=True)
class Word2VecSettings:
    dimensions: int
    window: int
    min_count: int
    epochs: int
    seed: int


def train_vectors(
    papers: Iterable[Record], settings: Word2VecSettings, source: str, progress: Progress
) -> tuple[list[str], Floats]:
    """Give the words, most frequent first, and their vectors. The seed decides the result.

    A word's vector is the sum of its vectors as a word and as a context, centred and of length 1.
    """
    with TemporaryFile() as spool, threadpool_limits(1):  # the text waits on disk between passes
        counts, places = _spooled(papers, spool, progress)
        common = [(word, n) for word, n in counts.most_common() if n >= settings.min_count]
        if len(common) < 2:
            raise InputError(
                f"{source}: too little text for vectors: hardly a word stands {settings.min_count} "
                "times. Give more papers, or lower --min-count."
            )
        ids = {word: place for place, (word, _) in enumerate(common)}
        model = _SkipGram(np.array([n for _, n in common]), settings)
        for epoch in range(settings.epochs):
            for start in range(0, len(places), _CHUNK):
                done = (epoch + start / len(places)) / settings.epochs
                progress(done, f"pass {epoch + 1}/{settings.epochs}")
                texts = list(_texts(spool, places[start : start + _CHUNK], ids))
                model.learn(texts, _FIRST_RATE + done * (_LAST_RATE - _FIRST_RATE))
    progress(1.0)
    vectors = model.as_word + model.as_context
    vectors -= vectors.mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return list(ids), vectors


def _spooled(
    papers: Iterable[Record], spool: IO[bytes], progress: Progress
) -> tuple[Counter[str], list[int]]:
    """Write a line of words for each paper. Give their counts, and where the lines start."""
    counts, places = Counter[str](), []
    for paper in papers:
        progress(0.0, "reading the words")
        found = words(f"{paper.title} {paper.abstract}")
        counts.update(found)
        places.append((paper.id[::-1], spool.tell()))
        spool.write(" ".join(found).encode() + b"\n")
    # Mixed, by the id read backwards. Words that are trained at the same time drift together,
    # so a file sorted by label would leak its labels into the vectors.
    return counts, [place for _, place in sorted(places)]


def _texts(spool: IO[bytes], places: list[int], ids: dict[str, int]) -> Iterator[Ids]:
    for place in places:
        spool.seek(place)
        line = spool.readline().decode().split()
        yield np.array([ids[word] for word in line if word in ids], np.intp)


class _SkipGram:
    """Climbs log s(u_c . v_w) + sum_n log s(-u_n . v_w), for a word w, contexts c and samples n.

    B blocks, L words in a block, C = L + 2 * window contexts, K samples, D dimensions.
    """

    def __init__(self, counts: Ids, settings: Word2VecSettings) -> None:
        self._rng, self._window = (
            np.random.default_rng(settings.seed),
            min(settings.window, _WIDEST_WINDOW),
        )
        shape = len(counts), settings.dimensions
        self.as_word = self._rng.random(shape, np.float32)  # v
        self.as_word -= 0.5
        self.as_word *= 2 / settings.dimensions
        self.as_context = np.zeros(shape, np.float32)  # u

        rarity = _SUBSAMPLING * counts.sum() / counts
        self._kept = np.minimum(1, np.sqrt(rarity) + rarity)  # each word's chance
        self._noise = np.cumsum(counts**0.75)
        left = counts * self._kept
        self._blocks = int(
            np.clip(_MOST_REPEATS * left.sum() / left.max() / _BLOCK, 1, _MOST_BLOCKS)
        )

        # word2vec draws a window's width at random. This is the chance that it reaches so far.
        places = np.arange(-self._window, _BLOCK + self._window)
        distance = np.abs(places - np.arange(_BLOCK)[:, None])  # [L, C]
        reach = np.maximum(0, self._window + 1 - distance) / self._window
        self._reach = np.where(distance > 0, reach, 0).astype(np.float32)

    def learn(self, texts: list[Ids], rate: float) -> None:
        ids = np.concatenate(texts)
        papers = np.repeat(np.arange(1, len(texts) + 1), list(map(len, texts)))
        is_kept = self._rng.random(len(ids)) < self._kept[ids]
        if not is_kept.any():
            return
        ids, papers = self._in_blocks(ids[is_kept]), self._in_blocks(papers[is_kept])  # [all, C]
        draws = self._rng.random((len(ids), _SHARED_NEGATIVES)) * self._noise[-1]
        samples = np.searchsorted(self._noise, draws)
        order = self._rng.permutation(len(ids))
        for start in range(0, len(ids), self._blocks):
            step = order[start : start + self._blocks]
            self._step(ids[step], papers[step], samples[step], rate)

    def _in_blocks(self, values: Ids) -> Ids:
        """Cut into blocks that overlap by the window on each side, padded with zeros."""
        padded = np.pad(values, (self._window, self._window + -len(values) % _BLOCK))
        return sliding_window_view(padded, _BLOCK + 2 * self._window)[::_BLOCK]

    def _step(self, ids: Ids, papers: Ids, samples: Ids, rate: float) -> None:
        middle = slice(self._window, -self._window)
        centres, own = ids[:, middle], papers[:, middle, None]
        pairs = self._reach * ((own == papers[:, None]) & (own > 0))  # [B, L, C]
        noise = pairs.sum(axis=2, keepdims=True) * (_NEGATIVES / _SHARED_NEGATIVES)  # [B, L, 1]

        targets = np.concatenate([ids, samples], axis=1)  # [B, C + K]
        v, u = self.as_word[centres], self.as_context[targets]  # [B, L, D], [B, C + K, D]
        p = special.expit(v @ u.transpose(0, 2, 1))  # [B, L, C + K]
        p_true, p_noise = np.split(p, [ids.shape[1]], axis=2)
        slope = rate * np.concatenate([pairs * (1 - p_true), -noise * p_noise], axis=2)
        _add_rows(self.as_word, centres, slope @ u)
        _add_rows(self.as_context, targets, slope.transpose(0, 2, 1) @ v)


def _add_rows(table: Floats, ids: Ids, rows: Floats) -> None:
    """Add up each id's rows, several times as fast as `np.add.at`, and move its vector so."""
    distinct, places = np.unique(ids.ravel(), return_inverse=True)
    ones, columns = np.ones(ids.size, np.float32), np.arange(ids.size + 1)
    summing = sparse.csc_array((ones, places, columns), shape=(len(distinct), ids.size))
    moves = summing @ rows.reshape(ids.size, -1)
    lengths = np.sqrt(np.einsum("nd,nd->n", moves, moves))
    too_long = lengths > _LONGEST_MOVE
    moves[too_long] *= _LONGEST_MOVE / lengths[too_long, None]
    table[distinct] += moves
