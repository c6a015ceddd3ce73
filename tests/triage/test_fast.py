from dataclasses import replace

import numpy as np
import pytest
from helpers import invented, unlabelled

import pubsift
from pubsift import PubsiftError

QUICK = {"model": "cnn", "networks": 2, "settings": {"maps": 8, "epochs": 4, "learning_rate": 0.01}}


def test_the_ensemble_becomes_one_small_network_that_keeps_the_recall(tiny_vectors, tmp_path):
    pile = unlabelled(invented(60, 60, seed=2))
    options = {"vectors": tiny_vectors, "unlabelled": pile, "fast": True}
    pubsift.train(invented(100, 100, noise=0.2), **options, **QUICK).save(tmp_path / "my.model")
    model, new = pubsift.load(tmp_path / "my.model"), invented(300, 300, seed=1, noise=0.2)
    assert "Chose hrnn (1 network)" in model.summary
    assert "distilled from cnn (2 networks)" in model.summary
    result = pubsift.evaluate(model, new, recall=0.8)
    assert result.roc_auc > 0.85
    assert result.recall >= 0.8


def test_the_student_learns_nothing_of_the_papers_that_set_its_cut_off(tiny_vectors):
    """Its teachers learn random labels by heart, and near copies would pass them on."""
    judged = invented(60, 60, noise=1.0)
    pile = [replace(p, id="", pmid=None, title="", abstract=f"Cells. {p.abstract}") for p in judged]
    by_heart = {"maps": 64, "epochs": 25, "learning_rate": 0.01, "noise": 0, "word_dropout": 0}
    model = pubsift.train(
        judged, vectors=tiny_vectors, unlabelled=pile, fast=True, **QUICK | {"settings": by_heart}
    )
    student = model.triage.voters[0]
    held_out = np.isfinite(student.held_out)
    learnt = [paper for paper, out in zip(judged, held_out, strict=True) if not out]
    assert pubsift.evaluate(model, learnt).roc_auc > 0.8
    assert "not clearly better than chance" in model.summary


def test_a_model_that_one_has_already_is_distilled_with_its_promise(tiny_vectors):
    judged, new = invented(40, 40, noise=0.2), invented(100, 100, seed=1)
    slow = pubsift.train(judged, vectors=tiny_vectors, seed=3, **QUICK)
    model = pubsift.train(judged, vectors=tiny_vectors, teacher=slow, fast=True)
    assert "distilled from cnn (2 networks)" in model.summary
    assert "From 8 held-out relevant papers, recall is at least" in model.rank(new).summary
    assert pubsift.evaluate(model, new).roc_auc > 0.95


def test_a_linear_model_is_fast_as_it_is(tiny_vectors):
    judged = invented(20, 20)
    plain, fast = (pubsift.train(judged, vectors=tiny_vectors, fast=fast) for fast in (False, True))
    assert fast.rank(judged) == plain.rank(judged)


def test_it_does_not_go_with_self_training():
    with pytest.raises(PubsiftError, match="Give one of them"):
        pubsift.train(invented(5, 5), unlabelled=invented(5, 5, 1), fast=True, self_train=True)
