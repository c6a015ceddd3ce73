import numpy as np
import pytest
from helpers import invented, unlabelled

from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import replay, starting_pair


def mean_place(papers, answers):
    """Of the relevant papers, in a replay."""
    labels, unsure = np.array([paper.label for paper in papers]), np.zeros(len(papers), bool)
    learner, pair = Learner(Features(papers), 0), starting_pair(labels, 0)
    answers = None if answers is None else np.array(answers, np.float32)
    order = replay(learner, labels.__getitem__, pair, unsure, pace=20, answers=answers)
    return np.flatnonzero(labels[order]).mean()


def test_right_answers_lead_where_the_text_says_nothing():
    papers = invented(20, 130, noise=1)
    assert mean_place(papers, [paper.label for paper in papers]) < 15 < mean_place(papers, None) / 3


@pytest.mark.parametrize("kind", ["inverted", "all alike", "none given"])
def test_answers_that_the_judgements_do_not_bear_out_change_nothing(kind):
    papers = invented(20, 130, noise=0.7)
    answers = {
        "inverted": [1 - paper.label for paper in papers],
        "all alike": [0.3] * 150,
        "none given": [np.nan] * 150,
    }
    assert mean_place(papers, answers[kind]) == mean_place(papers, None)


def test_an_unanswered_paper_stands_between_the_passed_and_the_failed():
    learner, labels = Learner(Features(invented(5, 8)), 0), {0: 1, 1: 1, 5: 0, 6: 0}
    answers = np.array([1, 1, 1, np.nan, 0, *[0] * 8], np.float32)
    moved = learner.learn(labels, answers).scores - learner.learn(labels).scores
    assert moved[2] > moved[3] == 0 > moved[4]


def test_a_projects_order_follows_the_answers_as_they_come_and_go(project):
    project.add(unlabelled(invented(0, 40)))
    project.configure(protocol={"question": "How are cells grown?"})
    first, answers = project.next().number, project._store.answers
    passed = 1 + first % 40
    answers.set_up("http://127.0.0.1:9/v1", "stand-in")  # which is never asked
    answers.keep_scores({paper: float(paper == passed) for paper in range(1, 41)})
    assert project.next().number == passed
    answers.remove_model()
    assert project.next().number == first
