import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import TELLING, invented, json_lines

import pubsift
from pubsift import Record


def papers(size, seed):
    """The abstract always gives the label away, and the title in half of them."""
    rng, found = random.Random(seed), invented(size, size, seed)
    shown = [paper.label if rng.random() < 0.5 else rng.randint(0, 1) for paper in found]
    return [
        replace(paper, title=f"{paper.title[:-1]} {rng.choice(TELLING[label])}")
        for paper, label in zip(found, shown, strict=True)
    ]


def bare(records, abstract=""):
    return [replace(paper, abstract=abstract) for paper in records]


@pytest.fixture(scope="module", params=["linear", "hrnn"])
def model(request, tiny_vectors):
    settings = {"hidden": 8, "learning_rate": 0.01, "epochs": 5} if request.param == "hrnn" else {}
    return pubsift.train(
        papers(200, 0), model=request.param, settings=settings, vectors=tiny_vectors
    )


def test_bare_titles_are_calibrated_and_keep_the_recall(model):
    new = bare(papers(500, 1))
    labels, scores = np.array([paper.label for paper in new]), model.score(new)
    for half in (scores < 0.5, scores >= 0.5):
        assert scores[half].mean() == pytest.approx(labels[half].mean(), abs=0.1)
    assert 0.9 <= pubsift.evaluate(model, new, recall=0.9).recall < 1
    assert model.threshold(0.9, bare_title=True) < model.threshold(0.9) - 0.2


def test_a_placeholder_is_no_abstract_and_no_text_gets_no_lift(model):
    new = papers(10, 1)
    np.testing.assert_allclose(
        model.score(bare(new, "[No abstract available]")), model.score(bare(new))
    )
    empty = [Record(id="nothing"), Record(id="placeholder", title="[Not Available].")]
    ranking = model.rank([*empty, *new], recall=0.99)
    assert {paper.id for paper in ranking[-2:]} == {"nothing", "placeholder"}
    assert not any(paper.keep or paper.score > 1e-6 for paper in ranking[-2:])


def test_a_scan_and_a_saved_copy_keep_the_titles_that_rank_keeps(model, tmp_path):
    new = [*bare(papers(30, 1)), *bare(papers(30, 2), "N/A")]
    pubsift.write(new, tmp_path / "new.jsonl")
    model.save(tmp_path / "my.model")
    pubsift.scan_files(
        tmp_path / "my.model", tmp_path / "new.jsonl", tmp_path / "out.jsonl", recall=0.7
    )
    kept = {paper.id: paper.score for paper in model.rank(new, recall=0.7).kept}
    assert 0 < len(kept) < len(new)
    found = {row["id"]: row["score"] for row in json_lines(tmp_path / "out.jsonl")}
    assert found == pytest.approx(kept, abs=1e-3)
