import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from pubsift.triage.cutoff import HeldOut, probabilities, relevant_needed
from pubsift.triage.training.blend import calibrate, choose_members


def only_relevant(logits):
    return HeldOut(np.ones(len(logits), bool), np.array(logits, float))


def test_ten_relevant_papers_assure_a_recall_of_074_and_095_takes_59():
    assert only_relevant(range(10)).for_recall(0.95).assured == pytest.approx(0.741, abs=0.001)
    assert relevant_needed(0.95) == 59


@pytest.mark.parametrize(("size", "recall"), [(59, 0.95), (100, 0.9), (400, 0.95), (10, 0.95)])
def test_the_assured_recall_is_reached_95_times_in_100(size, recall):
    rng = np.random.default_rng(0)
    cuts = [only_relevant(rng.normal(size=size)).for_recall(recall) for _ in range(2000)]
    assured = cuts[0].assured
    assert size < 59 or recall <= assured < recall + 0.015
    assert np.mean(norm.sf([cut.logit for cut in cuts]) >= assured) == pytest.approx(
        0.95, abs=0.015
    )


def test_the_best_f1_is_cut_between_papers_and_never_within_a_tie():
    labels = np.array([1, 1, 0, 1, 0, 0, 0, 0, 0], bool)
    assert HeldOut(labels, np.array([9, 8, 7, 6, 5, 4, 3, 2, 1.0])).for_best_f1().logit == 5.5
    assert HeldOut(labels, np.array([9, 8, 1, 1, 1, 1, 1, 1, 1.0])).for_best_f1().logit == 4.5


def test_a_prevalence_moves_scores_by_bayes_rule():
    assert probabilities(np.log([4.0]), 0.5, 0.1) == pytest.approx([0.08 / (0.08 + 0.18)])


def world(size=3000):
    rng = np.random.default_rng(0)
    first, second, noise = rng.normal(size=(3, size))
    return first, second, noise, rng.random(size) < expit(2 * first + second - 1)


def test_calibration_recovers_the_true_weights_from_the_papers_that_were_held_out():
    first, second, _, labels = world(20_000)
    second[::2] = np.nan
    blend = calibrate({"a": 10 * first, "b": second}, labels)
    assert blend.weights == pytest.approx({"a": 0.2, "b": 1}, rel=0.08)
    assert blend.bias == pytest.approx(-1, abs=0.1)


def test_a_perfect_split_of_a_few_papers_gives_no_certainty():
    scores = {"a": np.array([-1.0, -1, 1, 1])}
    logits = calibrate(scores, scores["a"] > 0).logits(scores)
    assert expit(logits) == pytest.approx([0.25, 0.25, 0.75, 0.75], abs=0.01)


def test_only_a_member_that_clearly_helps_is_blended_in():
    first, second, noise, labels = world()
    scores = {"noise": noise, "echo": first + noise, "second": second, "first": first}
    assert choose_members(scores, labels)[0] == ["first", "second"]


def test_an_eager_member_needs_less_gain_but_only_if_it_is_about_as_good():
    first, _, noise, labels = world()
    twins = {
        "one": first + 0.1 * noise,
        "two": first - 0.1 * noise,
        "weak": first + 2 * noise[::-1],
    }
    assert len(choose_members(twins, labels)[0]) == 1
    assert sorted(choose_members(twins, labels, eager=True)[0]) == ["one", "two"]
    twins["two"][2000:] = np.nan
    assert choose_members(twins, labels, eager=True)[0] == ["one"]


def test_a_gain_on_too_few_papers_is_not_clear():
    first, second, _, labels = world(30)
    assert choose_members({"first": first, "second": second}, labels)[0] == ["first"]


def test_the_first_stage_stays_unless_it_is_clearly_beaten():
    first, _, noise, labels = world(200)
    close = {"linear": first - 0.2 * noise, "network": first}
    assert choose_members(close, labels)[0] == ["network", "linear"]
    assert choose_members(close | {"linear": noise}, labels)[0] == ["network"]


def test_a_small_sure_gain_admits_a_network_to_the_first_stage_but_not_the_reverse():
    first, second, noise, labels = world(6000)
    faint = 0.35 * second + noise
    assert choose_members({"linear": first, "network": faint}, labels)[0] == ["linear", "network"]
    assert choose_members({"linear": faint, "network": first}, labels)[0] == ["network"]


def test_a_member_tried_on_one_fold_can_join_but_not_lead():
    first, second, noise, labels = world()
    first[600:], second[1800:] = np.nan, np.nan
    assert choose_members({"noise": noise, "second": second, "first": first}, labels)[0] == [
        "second",
        "first",
    ]
