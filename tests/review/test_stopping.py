import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.metrics import cohen_kappa_score

from pubsift.review.consensus import kappa
from pubsift.review.stopping import Stopping, first_stop, p_value
from pubsift.triage.metrics import screening_loss

reviews = st.lists(st.sampled_from([0, 0, 0, 1]), min_size=1, max_size=70)


def published(labels, papers, recall="0.95"):
    """The paper's formula, stretch by stretch."""
    chances, found = [], sum(labels)
    for drawn in range(1, len(labels) + 1):
        hits, pool = sum(labels[-drawn:]), papers - len(labels) + drawn
        least = math.floor(found / Fraction(recall)) + 1 - (found - hits)
        chances.append(0 if least > pool else hypergeom.cdf(hits, pool, least, drawn))
    return min(chances)


@given(reviews, st.integers(0, 40), st.sampled_from(["0.8", "0.95"]))
def test_p_is_that_of_the_published_formula(labels, unread, recall):
    papers = len(labels) + unread
    expected = published(labels, papers, recall)
    assert p_value(labels, papers, float(recall)) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("fall", [60, 300, 3000])
def test_p_is_exact_with_hundreds_of_relevant_papers(fall):
    rng = random.Random(fall)
    labels = [int(rng.random() < math.exp(-place / fall)) for place in range(900)]
    assert p_value(labels, 1200) == pytest.approx(published(labels, 1200), rel=1e-6, abs=1e-9)


@given(reviews)
def test_it_fires_at_the_first_paper_where_p_is_low_enough(labels):
    low = [p_value(labels[:read], len(labels), 0.8) < 0.05 for read in range(len(labels) + 1)]
    assert first_stop(labels, len(labels), 0.8) == low.index(True)


def test_it_says_how_many_more_irrelevant_papers_would_do():
    labels = [1, 1, 0, 1] * 15 + [0] * 40
    result = Stopping.of(labels, 1000)
    assert not result.may_stop and f"after {result.more} more" in result.verdict
    assert not Stopping.of(labels + [0] * (result.more - 1), 1000).may_stop
    done = Stopping.of(labels + [0] * result.more, 1000)
    assert done.may_stop and done.verdict.startswith("You can stop")
    assert done.most_left == 2  # 45 of 48 would be under 95%


def test_the_estimate_follows_a_falling_yield_and_waits_for_one():
    rng = random.Random(0)
    labels = [int(rng.random() < 0.7 * math.exp(-place / 150)) for place in range(2000)]
    assert 0.5 < Stopping.of(labels[:200], 2000).left / sum(labels[200:]) < 2
    assert Stopping.of(labels[:900], 2000).left < 5
    assert Stopping.of([0] * 30 + [0, 1] * 15, 2000).left is None


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_kappa_is_scikit_learns(pairs):
    if len({answer for pair in pairs for answer in pair}) == 1:
        assert kappa(pairs) is None
    else:
        assert kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


@given(reviews.filter(lambda labels: len(set(labels)) == 2))
def test_loss_is_the_area_below_the_best_curve_over_that_down_to_the_worst(labels):
    best, worst, own = (np.cumsum(x).sum() for x in (sorted(labels)[::-1], sorted(labels), labels))
    loss = screening_loss(np.array(labels, bool), -np.arange(len(labels), dtype=float))
    assert loss == pytest.approx((best - own) / (best - worst))
