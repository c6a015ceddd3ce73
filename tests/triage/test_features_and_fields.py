"""Each kind of feature of the linear model, on invented papers that only it can tell apart."""

import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import FILLER, invented, unlabelled
from sklearn.metrics import roc_auc_score

import pubsift
from pubsift import Record

FIELDS = {
    "mesh": (["Kinases/metabolism", "Humans"], ["Nurses", "Humans"]),
    "keywords": (["kinase"], ["nursing"]),
    "publication_types": (["Clinical Trial"], ["Review"]),
    "journal": ("Invented Kinase Letters", "Invented Nursing Notes"),
}


def auc(model, papers):
    return roc_auc_score([paper.label for paper in papers], model.score(papers))


def filler(rng, size=12):
    return " ".join(rng.choices(FILLER, k=size))


def described(papers, field="mesh"):
    return [replace(paper, **{field: FIELDS[field][1 - paper.label]}) for paper in papers]


@pytest.fixture
def linear(tiny_vectors):
    def train(papers, **settings):
        return pubsift.train(papers, model="linear", vectors=tiny_vectors, settings=settings)

    return train


def test_a_word_can_count_in_the_title_alone(linear):
    rng, papers = random.Random(0), []
    for label in [0, 1] * 100:
        title, abstract = (
            f"{filler(rng, 3)} we {w} we {filler(rng, 3)}" for w in ("diet", "cells")
        )
        texts = (title, abstract) if label else (abstract, title)
        papers.append(Record(title=texts[0], abstract=texts[1], label=label))
    assert auc(linear(papers[:120]), papers[120:]) > 0.95
    assert auc(linear(papers[:120], title_weight=0), papers[120:]) < 0.7


def test_parts_of_words_carry_over_to_words_that_no_judged_paper_has(tmp_path):
    rng = random.Random(0)
    stems = ["".join(rng.choices("bcdfgklprstu", k=5)) for _ in range(160)]
    names = [stem + ("statin", "mycin")[place % 2] for place, stem in enumerate(stems)]
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("\n".join(f"{w} {rng.random()} {rng.random()}" for w in [*names, *FILLER]))
    papers = [
        Record(abstract=f"{filler(rng)} {name}", label=place % 2)
        for place, name in enumerate(names)
    ]
    options = {"model": "linear", "vectors": vectors}
    assert auc(pubsift.train(papers[:100], **options), papers[100:]) > 0.95
    without = pubsift.train(
        papers[:100], settings={"subword_weight": 0, "focus_weight": 0}, **options
    )
    assert auc(without, papers[100:]) < 0.7


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_counts_where_the_text_says_nothing(field, linear, tmp_path):
    linear(described(invented(40, 60, noise=1), field)).save(tmp_path / "my.model")
    model, new = pubsift.load(tmp_path / "my.model"), invented(50, 50, seed=1, noise=1)
    assert auc(model, described(new, field)) > 0.95
    assert auc(model, new) < 0.7


@pytest.mark.parametrize("rejected_and_indexed", [0, 20])
def test_being_indexed_does_not_stand_in_for_the_label(linear, rejected_and_indexed):
    def indexed(paper):
        return replace(paper, mesh=["Humans"], publication_types=["Journal Article", "Grant"])

    judged = [replace(p, publication_types=["Journal Article"]) for p in invented(60, 140, 0, 0.3)]
    split = 60 + rejected_and_indexed
    model = linear([*map(indexed, judged[:split]), *judged[split:]])
    new = [replace(p, publication_types=["Journal Article"]) for p in invented(20, 20, seed=1)]
    np.testing.assert_allclose(model.score(list(map(indexed, new))), model.score(new), atol=0.02)


def test_the_recall_holds_for_papers_that_are_not_yet_indexed(linear):
    model = linear(described(invented(150, 150, noise=0.4)))
    new = invented(300, 300, seed=1, noise=0.4)
    assert pubsift.evaluate(model, new, recall=0.9).recall >= 0.9
    assert pubsift.evaluate(model, described(new), recall=0.9).recall >= 0.9


def test_the_labels_choose_how_much_a_field_counts_unless_the_user_has(linear):
    def weight(**settings):
        model = linear(described(invented(60, 60, noise=0.8)), **settings)
        return model.triage.members[0].models[0].settings.term_weight

    assert weight() > 1
    assert weight(term_weight=0.1) == 0.1


def test_the_page_and_a_scan_count_the_fields_too(linear, tmp_path):
    model = linear(described(invented(40, 60, noise=1)))
    new = unlabelled(described(invented(10, 10, seed=1, noise=1)))
    ranking = model.explain(new, tmp_path / "why.html")
    assert ">kinases</mark>" in (tmp_path / "why.html").read_text(encoding="utf-8")
    expected = dict(zip((paper.id for paper in new), model.score(new), strict=True))
    assert {paper.id: paper.score for paper in ranking} == pytest.approx(expected, abs=1e-5)

    pubsift.write(new, tmp_path / "new.jsonl")
    pubsift.scan_files(model, tmp_path / "new.jsonl", tmp_path / "out.jsonl", top=20, workers=1)
    scanned = {paper.id: paper.extra["score"] for paper in pubsift.read(tmp_path / "out.jsonl")}
    assert scanned == pytest.approx(expected, abs=1e-3)
