from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import invented
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from pubsift import Record
from pubsift.models.linear import Linear, LinearSettings
from pubsift.models.shared.base import Examples
from pubsift.models.shared.regression import Block, regression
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
    in_title = np.bincount(ids[: len(words(paper.title))], minlength=len(model.vocabulary))[1:]
    title = np.where(in_title, 1 + np.log(in_title.clip(1)), 0) * model.idf[: len(in_title)]
    vectors = model.vocabulary.vectors.astype(float)
    means = [unit(vectors[chosen].sum(axis=0)) for chosen in (ids, list(set(ids)))]
    return (
        model.offsets[0]
        + unit(model.idf.astype(float) * frequencies) @ model.weights
        + unit(title) @ model.title_weights[1:]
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


def test_the_regression_is_scikit_learns():
    rng = np.random.default_rng(0)
    values = sparse.random(200, 30, 0.3, "csr", random_state=0)
    basis = sparse.random(30, 50, 0.2, "csr", random_state=1)
    dense = rng.normal(size=(200, 4))
    labels = dense[:, 0] + values @ rng.normal(size=30) + rng.normal(size=200) > 0.8
    blocks = [Block(values, basis, 0.5), Block(dense, scale=2.0)]
    weights, intercept = regression(blocks, labels.astype(float)[:, None], c=3.0)
    plain = LogisticRegression(C=3.0, class_weight="balanced", tol=1e-8, max_iter=1000)
    plain.fit(np.hstack([0.5 * (values @ basis).toarray(), 2 * dense]), labels)
    np.testing.assert_allclose(np.concatenate(weights), plain.coef_.T, atol=0.03)
    assert intercept == pytest.approx(plain.intercept_, abs=0.05)
