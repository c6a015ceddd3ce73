from dataclasses import replace

import pytest
from chatting import PROTOCOL
from helpers import invented, unlabelled

import pubsift
from pubsift import PubsiftError

NEW = invented(20, 30, seed=5)


@pytest.fixture
def train(tiny_vectors):
    return lambda *papers, **more: pubsift.train(
        *papers, model="linear", vectors=tiny_vectors, **more
    )


@pytest.fixture
def answers(chat, tmp_path):
    pubsift.ask(PROTOCOL, unlabelled(invented(25, 55)), output=tmp_path / "a.csv", **chat.options)
    return tmp_path / "a.csv"


def test_criteria_alone_give_a_model_that_promises_no_recall(answers, train, tmp_path):
    train(teacher=answers).save(tmp_path / "m.json")
    model = pubsift.load(tmp_path / "m.json")

    assert pubsift.evaluate(model, NEW).average_precision > 0.95
    assert "It is model-labelled: stand-in" in model.summary
    assert "no recall promise: this model is model-labelled" in model.rank(NEW).summary
    few = train(invented(3, 30, seed=2), teacher=answers)
    assert "no recall promise" in few.rank(NEW).summary
    with pytest.raises(PubsiftError, match="need papers to label"):  # so it is taken for a model
        train(NEW, teacher=tmp_path / "m.json")


def test_a_judged_sample_earns_the_promise_and_alone_sets_the_cut_off(answers, train):
    model = train(invented(12, 12, seed=2), teacher=answers)
    assert "stand-in labelled 80 more papers" in model.summary
    assert "From 12 held-out relevant papers, recall is at least" in model.rank(NEW).summary


def test_the_answers_teach_and_a_sample_shows_when_they_are_wrong(answers, train):
    sample = invented(12, 12, seed=2)
    against = train([replace(paper, label=1 - paper.label) for paper in sample], teacher=answers)
    assert pubsift.evaluate(against, NEW).roc_auc > 0.8
    assert "not clearly better than chance" in against.summary


def test_a_sample_from_the_top_of_the_answers_earns_no_promise(answers, train):
    top = [
        replace(paper, label=place % 2) for place, paper in enumerate(pubsift.read(answers)[:24])
    ]
    assert "gathered in ranked order" in train(top, teacher=answers).rank(NEW).summary


def test_a_project_or_a_result_in_memory_can_teach(chat, project, train):
    project.add(unlabelled(invented(12, 12)))
    project.configure(protocol=PROTOCOL)
    with pytest.raises(PubsiftError, match="no paper in it has a language model's answers"):
        train(teacher=project)
    asked = project.ask(**chat.options)
    assert train(teacher=project).score(NEW).tolist() == pytest.approx(
        train(teacher=sorted(asked, key=lambda record: record.id)).score(NEW).tolist()
    )


def test_answers_of_one_kind_teach_nothing(chat, train):
    asked = pubsift.ask(PROTOCOL, invented(0, 5), **chat.options)
    with pytest.raises(PubsiftError, match="0 papers would be relevant and 5 irrelevant"):
        train(teacher=asked)
