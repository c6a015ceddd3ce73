"""Gives new words vectors beside the old ones, from the words round them.

A linear map, fitted on the known words, turns a word's mean context into its vector (Khodak and
others, ACL 2018). The old vectors stay as they are, so a network that has learnt on them still can.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pubsift.text.tokens import words
from pubsift.text.vocabulary import Vocabulary

_FEWEST_PAPERS = 5  # that a word stands in, for its context to mean anything
_MOST_WORDS = 30_000
_WINDOW = 5
_CHUNK = 100  # papers


def with_new_words(
    vocabulary: Vocabulary, texts: Sequence[str], counts: Counter[str]
) -> Vocabulary:
    """`counts` has the number of texts that each word stands in."""
    common = [word for word, papers in counts.items() if papers >= _FEWEST_PAPERS]
    common.sort(key=lambda word: (-counts[word], word))
    known = vocabulary.has_vector[vocabulary.ids(common)]
    new = [word for word, has in zip(common, known, strict=True) if not has][:_MOST_WORDS]
    old = [word for word, has in zip(common, known, strict=True) if has][:_MOST_WORDS]
    if not new or len(old) < 2:
        return vocabulary

    vocabulary = vocabulary.extended(Counter({word: counts[word] for word in new}))
    ids = vocabulary.ids([*old, *new])
    # Words that stand in most papers say little about their neighbours.
    telling = np.ones(len(vocabulary), np.float32)
    telling[ids] = [1 / (1 + 20 * counts[word] / len(texts)) for word in [*old, *new]]
    contexts = _contexts(vocabulary, texts, ids, telling)
    contexts -= contexts[: len(old)].mean(axis=0)
    contexts = _unit(contexts)

    x, y = contexts[: len(old)], vocabulary.vectors[ids[: len(old)]]
    penalty = (1 + 0.1 * len(old) / x.shape[1]) * np.eye(x.shape[1])
    guessed = contexts[len(old) :] @ np.linalg.solve(x.T @ x + penalty, x.T @ (y - y.mean(axis=0)))
    vectors = _unit(guessed) * np.linalg.norm(y, axis=1).mean()
    return vocabulary.with_vectors(ids[len(old) :], vectors.astype(np.float32))


def _contexts(
    vocabulary: Vocabulary,
    texts: Sequence[str],
    wanted: NDArray[np.int32],
    weights: NDArray[np.float32],
) -> NDArray[np.float32]:
    from scipy import sparse

    size, gap = len(vocabulary), [""] * _WINDOW
    pairs = sparse.csr_matrix((size, size), dtype=np.float32)
    for start in range(0, len(texts), _CHUNK):
        chunk = texts[start : start + _CHUNK]
        ids = vocabulary.ids([word for text in chunk for word in (*words(text), *gap)])
        left = np.concatenate([ids[:-step] for step in range(1, _WINDOW + 1)])
        right = np.concatenate([ids[step:] for step in range(1, _WINDOW + 1)])
        pairs += sparse.csr_matrix((np.ones(len(left), np.float32), (left, right)), pairs.shape)
    rows = len(vocabulary.vectors)
    sums = (pairs + pairs.T)[wanted][:, :rows] @ (weights[:rows, None] * vocabulary.vectors)
    return _unit(sums)


def _unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return unit
