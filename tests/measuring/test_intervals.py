from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pubsift.triage import intervals
from pubsift.triage.audit.bounds import Stratum, assured_recall, recall_interval, size_needed
from pubsift.triage.outcome import MEASURES, MacroAverage, Outcome

JUDGEMENT = st.tuples(st.booleans(), st.integers(0, 6), st.booleans(), st.integers(0, 3))


def perfect(relevant, irrelevant):
    labels = np.arange(relevant + irrelevant) < relevant
    return Outcome.of_ranking(labels, labels.astype(float), labels)


@settings(max_examples=40)
@given(st.lists(JUDGEMENT, max_size=25))
def test_a_resample_is_measured_as_its_copies_would_be(rows):
    rows = sorted([(True, 3, True, 1), (False, 3, False, 2), *rows], key=lambda row: -row[1])
    labels, scores, kept, copies = map(np.array, zip(*rows, strict=True))
    copied = Outcome.of_ranking(*(np.repeat(part, copies) for part in (labels, scores, kept)))
    measured = intervals.resampled_measures(labels, scores, kept, copies[None])
    assert {name: value[0] for name, value in measured.items()} == pytest.approx(copied.values)


@pytest.mark.parametrize(("hits", "trials"), [(115, 115), (0, 9), (1, 1), (37, 50)])
def test_the_interval_of_a_share_is_clopper_and_pearsons(hits, trials):
    exact = stats.binomtest(hits, trials).proportion_ci()
    assert intervals.clopper_pearson(hits, trials) == pytest.approx((exact.low, exact.high))


def test_no_measure_of_a_faultless_model_is_certain():
    outcome = perfect(115, 200)
    assert outcome.intervals["recall"] == pytest.approx((0.025 ** (1 / 115), 1))
    assert outcome.intervals["precision"] == outcome.intervals["recall"]
    macro = MacroAverage([outcome, perfect(15, 300)])
    for measured in (outcome, macro):
        same = measured.differences(measured)[1]
        for name in MEASURES:
            assert measured.intervals[name][1] - measured.intervals[name][0] > 0.01
            assert same[name][0] < -0.01 and same[name][1] > 0.01


def test_too_few_relevant_papers_cannot_show_that_any_work_is_saved():
    assert perfect(71, 900).intervals["wss95"][0] == pytest.approx(-0.05)
    assert perfect(72, 900).intervals["wss95"][0] > 0.8


@pytest.mark.parametrize(("gained", "lost"), [(0, 0), (4, 0), (7, 0), (9, 3), (14, 3), (1, 10)])
def test_recalls_differ_where_mcnemars_exact_test_says_so(gained, lost):
    places = np.arange(100)
    first, second = places >= lost, (places < lost) | (places >= lost + gained)
    low, high = intervals.paired_decision_intervals(places < 80, first, second)["recall"]
    rejects = gained + lost > 0 and stats.binomtest(gained, gained + lost).pvalue < 0.05
    assert (low > 0 or high < 0) == rejects
    assert low < (gained - lost) / 80 < high


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(0, 200), st.floats(0, 1))
def test_the_limits_of_a_count_are_the_hypergeometric_ones(drawn, rest, share):
    seen, counts = round(share * drawn), np.arange(drawn + rest + 1)
    chances = stats.hypergeom(drawn + rest, counts, drawn)
    tails = np.minimum(chances.cdf(seen), chances.sf(seen - 1))
    low, high = Stratum(drawn + rest, drawn, seen).interval()
    assert low <= counts[tails > 0.025001].min() and counts[tails > 0.025001].max() <= high
    assert tails[low] > 0.024999 and tails[high] > 0.024999


@pytest.mark.parametrize("kept_size", [8, 16])
def test_an_audits_interval_holds_the_recall_of_any_pile_95_times_in_100(kept_size):
    samples = list(product(range(kept_size + 1), range(16)))
    ends = [recall_interval(Stratum(16, kept_size, a), Stratum(60, 15, b)) for a, b in samples]
    (lows, highs), (above, below) = np.transpose(ends), np.transpose(samples)
    for found, missed in product([1, 4, 9, 16], [0, 1, 4, 9, 30]):
        chances = stats.hypergeom.pmf(above, 16, found, kept_size)
        chances *= stats.hypergeom.pmf(below, 60, missed, 15)
        recall = found / (found + missed)
        assert chances[lows > recall + 1e-9].sum() <= 0.025
        assert chances[highs < recall - 1e-9].sum() <= 0.025


def test_judging_a_whole_pile_settles_its_recall_but_not_that_of_new_papers():
    kept, skipped = Stratum(50, 50, 20), Stratum(90, 90, 0)
    assert recall_interval(kept, skipped) == (1, 1)
    assert assured_recall(kept, skipped) == pytest.approx(0.05 ** (1 / 20))


def test_the_assured_recall_is_too_high_at_most_5_times_in_100():
    found, missed = np.arange(41), np.arange(31)
    assured = [
        [assured_recall(Stratum(400, 40, a), Stratum(1600, 300, b)) for b in missed] for a in found
    ]
    for precision, recall in product([0.2, 0.8], [0.8, 0.9, 0.97]):
        miss_rate = 400 * precision * (1 / recall - 1) / 1600
        chances = stats.binom.pmf(found, 40, precision), stats.binom.pmf(missed, 300, miss_rate)
        assert np.outer(*chances)[np.array(assured) > recall].sum() <= 0.05


def test_the_size_needed_is_the_least_that_assures_the_recall():
    kept = Stratum(1000, 1000, 500)
    size = size_needed(kept, 4000, 0.95)
    assured = [assured_recall(kept, Stratum(4000, n, 0)) for n in (size - 1, size)]
    assert assured[0] < 0.95 <= assured[1]
    assert size_needed(Stratum(100, 100, 58), 4000, 0.95) is None
