from collections import Counter
from itertools import pairwise

import numpy as np
from helpers import invented

from pubsift import Record
from pubsift.models.linear import Linear, LinearSettings
from pubsift.models.shared.base import Examples
from pubsift.progress import Progress
from pubsift.text.tokens import words
from pubsift.text.vectors import read_vectors


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def score_plainly(model, paper):
    """One paper at a time, with dictionaries and in double precision."""
    ids = model.vocabulary.ids(words(paper.title) + words(paper.abstract)).tolist()
    counts = Counter([*ids, *(a << 32 | b for a, b in pairwise(ids) if a and b)])
    frequencies = [1 + np.log(counts[key]) if key in counts else 0 for key in model.keys.tolist()]
    vectors = model.vocabulary.vectors.astype(float)
    means = [unit(vectors[chosen].sum(axis=0)) for chosen in (ids, list(set(ids)))]
    return (
        model.offsets[0]
        + unit(model.idf.astype(float) * frequencies) @ model.weights
        + np.concatenate(means) @ model.vector_weights
        - model.offsets[1] * bool(ids)
    )


def test_the_fast_scores_are_the_plain_ones(tiny_vectors):
    vocabulary, judged = read_vectors(tiny_vectors), invented(40, 60, noise=0.2)
    model = Linear(LinearSettings(), vocabulary)
    labels = np.array([paper.label == 1 for paper in judged])
    model.fit(Examples(vocabulary.read(judged), labels), None, 0, Progress())
    odd = [Record(), Record(title="Wholly unknown"), Record(abstract="mutant qqq binding " * 300)]
    papers = [*odd, *invented(150, 150, seed=1), *odd]
    expected = [score_plainly(model, paper) for paper in papers]
    np.testing.assert_allclose(model.score(vocabulary.read(papers)), expected, atol=1e-4)
