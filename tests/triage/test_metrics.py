import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from pubsift.triage import metrics


@st.composite
def rankings(draw, ties=False):
    labels = np.array([True, False, *draw(st.lists(st.booleans(), max_size=60))])
    scores = np.array(draw(st.permutations(range(len(labels)))), float)
    return labels, scores // 4 if ties else scores


@given(rankings())
def test_average_precision_is_scikit_learns_where_there_are_no_ties(case):
    assert metrics.average_precision(*case) == pytest.approx(
        reference.average_precision_score(*case)
    )


def test_ties_keep_their_order_as_in_biocreatives_script():
    labels = np.array([False, True, True, False])
    assert metrics.average_precision(labels, np.ones(4)) == pytest.approx((1 / 2 + 2 / 3) / 2)


@given(rankings(ties=True))
def test_roc_auc_is_scikit_learns(case):
    assert metrics.roc_auc(*case) == pytest.approx(reference.roc_auc_score(*case))


@given(rankings(), st.integers(0, 64))
def test_measures_of_a_decision_are_scikit_learns(case, cut):
    labels, kept = case[0], case[1] >= cut
    assert metrics.decision_measures(labels, kept) == pytest.approx(
        {
            "precision": reference.precision_score(labels, kept, zero_division=0),
            "recall": reference.recall_score(labels, kept),
            "f1": reference.f1_score(labels, kept),
            "mcc": reference.matthews_corrcoef(labels, kept),
        }
    )


def test_work_saved_counts_the_papers_after_the_19th_of_20_relevant_ones():
    labels = np.zeros(100, bool)
    labels[[*range(18), 29, 99]] = True
    assert metrics.work_saved(labels, -np.arange(100.0)) == pytest.approx(0.70 - 0.05)


def test_a_bootstrap_interval_has_the_width_that_theory_gives():
    labels = np.arange(400) < 200
    low, high = metrics.interval(labels, lambda drawn: labels[drawn].mean())
    assert (low, high) == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=0.007)
