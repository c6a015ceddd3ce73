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
from pubsift.review.estimate import estimate_left
from pubsift.review.stopping import Aim, Reading, Stopping, first_stop
from pubsift.triage.metrics import screening_loss

reviews = st.lists(st.sampled_from([0, 0, 0, 1]), min_size=1, max_size=70)


def p_value(labels, papers, recall=0.95):
    return Reading(labels, papers).p_value(Aim(recall))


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
    assert first_stop(labels, [], Aim(0.8)) == low.index(True)


@given(st.lists(st.tuples(st.sampled_from([0, 0, 0, 1]), st.booleans()), min_size=1), st.data())
def test_unsure_papers_never_make_it_stop_sooner_nor_keep_it_from_stopping(papers, data):
    (labels, unsure), aim = zip(*papers, strict=True), Aim(missed=data.draw(st.integers(0, 3)))
    readings = [
        Reading(labels[:read], len(labels), unsure[:read], sum(unsure[read:]))
        for read in range(len(labels) + 1)
    ]
    for reading in readings:
        assert reading.p_value(aim) >= Reading(reading.labels, len(labels)).p_value(aim)
    stops = [reading.may_stop(aim) for reading in readings]
    assert first_stop(labels, unsure, aim) == stops.index(True)


def test_a_dry_spell_among_abstracts_says_nothing_of_the_bare_titles():
    labels = [1] * 45 + [0] * 600
    assert Reading(labels, 745).may_stop(Aim())
    left_for_last = Reading(labels, 745, [False] * 645, unsure_unread=100)
    assert left_for_last.p_value(Aim()) == 1
    more = left_for_last.more(Aim())
    assert 60 < more < 100
    assert Reading(labels + [0] * more, 745, [False] * 645 + [True] * more, 100 - more).may_stop(
        Aim()
    )


@pytest.mark.parametrize("aim", [Aim(), Aim(missed=1)], ids=str)
def test_it_keeps_its_word_when_relevant_bare_titles_are_put_off(aim):
    rng, met = random.Random(0), 0
    for _ in range(100):
        labels = [1] * 26 + [0] * 400 + rng.sample([1] * 3 + [0] * 197, 200)
        met += sum(labels[first_stop(labels, [False] * 426 + [True] * 200, aim) :]) <= 1
    assert met >= 90


@pytest.mark.parametrize("missed", [0, 2])
def test_at_most_n_missed_is_the_chance_of_passing_one_more_by(missed):
    expected = hypergeom.cdf(0, 500, missed + 1, 300)
    assert Reading([1] * 5 + [0] * 300, 505).p_value(Aim(missed=missed)) == pytest.approx(expected)


@pytest.mark.parametrize("aim", [Aim(), Aim(missed=2)], ids=str)
def test_it_says_how_many_more_irrelevant_papers_would_do(aim):
    def after(more):
        return Stopping.of(Reading([1, 1, 0, 1] * 15 + [0] * (40 + more), 1000), aim)

    more = after(0).more
    assert not after(0).may_stop and f"after {more} more" in after(0).verdict
    assert not after(more - 1).may_stop
    assert after(more).may_stop and after(more).verdict.startswith("You can stop")
    assert after(more).most_left == 2  # 45 of 48 would be under 95%


def test_the_estimate_follows_a_falling_yield_and_waits_for_some_finds():
    rng, covered = random.Random(0), 0
    for _ in range(20):
        labels = [int(rng.random() < 0.9 / (1 + place / 100) ** 2) for place in range(2000)]
        low, _, high = estimate_left(labels[:400], 2000)
        covered += low <= sum(labels[400:]) <= high < 150
    assert covered >= 17
    assert estimate_left([1, 0] * 80 + [0] * 500, 2000)[1] <= 2
    assert estimate_left([0] * 60 + [1, 1], 2000) is None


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
