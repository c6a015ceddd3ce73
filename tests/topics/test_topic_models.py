"""Training, ranking and scanning with several topics in one model."""

import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import csv_rows, json_lines
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score
from sorting import DESIGNS, WORDS, in_topics, unsorted

import pubsift
from pubsift import PubsiftError, Record

JUDGED = in_topics(60, seed=1)
NEW = unsorted(JUDGED)
QUICK = {"epochs": 5, "learning_rate": 0.02, "noise": 0, "word_dropout": 0, "dropout": 0}
NETWORKS = {
    "hrnn": QUICK | {"hidden": 8},
    "capsule": QUICK
    | {"hidden": 0, "maps": 32, "heads": 2, "head_size": 4, "widths": [1, 2]}
    | {"epochs": 14, "patience": 14, "learning_rate": 0.01},
}


@pytest.fixture(scope="module")
def topic_vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "topics.txt"
    rows = [(word, np.eye(4)[t]) for t, words in enumerate(WORDS.values()) for word in words]
    rows += [(word, np.eye(4)[3]) for word in ("here", "the", "cells", "and")]
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    return path


@pytest.fixture(scope="module", params=list(NETWORKS))
def network(request, topic_vectors):
    """A third of the papers are not judged for "diet"."""
    rows = [
        {"title": p.title, "abstract": p.abstract}
        | {t: "" if t == "diet" and i % 9 < 3 else int(t in p.extra["kinds"]) for t in WORDS}
        for i, p in enumerate(in_topics(180))
    ]
    options = {"model": request.param, "settings": NETWORKS[request.param], "networks": 1}
    return pubsift.train(rows, label_column=list(WORDS), vectors=topic_vectors, **options)


def worst_auc(model):
    scores = model.score(NEW).T
    labels = ([topic in paper.extra["kinds"] for paper in JUDGED] for topic in model.topics)
    return min(map(roc_auc_score, labels, scores))


def assert_each_topic_is_as_it_is_alone(model):
    whole = {paper.id: paper for paper in model.rank(NEW, recall=0.8)}
    for topic in model.topics:
        for paper in model.rank(NEW, recall=0.8, topic=topic):
            assert whole[paper.id].scores[topic] == pytest.approx(paper.score, abs=1e-4)
            assert (topic in whole[paper.id].kept_for) == paper.keep
            assert whole[paper.id].whys[topic] == paper.why


def test_a_paper_has_its_highest_score_and_is_kept_if_any_topic_keeps_it(sorter):
    ranking = sorter.rank(NEW, recall=None)
    assert worst_auc(sorter) == 1
    assert {p.id: p.kept_for for p in ranking} == {p.id: p.extra["kinds"] for p in JUDGED}
    assert [p.score for p in ranking] == sorted(max(p.scores.values()) for p in ranking)[::-1]
    assert all(paper.keep == bool(paper.kept_for) for paper in ranking)
    assert_each_topic_is_as_it_is_alone(sorter)


def test_each_topic_has_its_own_why(sorter):
    sentences = {topic: f"We saw {' '.join(words)}." for topic, words in WORDS.items()}
    (paper,) = sorter.rank(Record(title="A study", abstract=" ".join(sentences.values())))
    assert paper.whys == sentences


def test_a_network_learns_all_topics_with_one_encoder(network, tmp_path):
    assert worst_auc(network) > 0.9
    assert_each_topic_is_as_it_is_alone(network)
    network.save(tmp_path / "my.model")
    own = [name for name in load_file(tmp_path / "my.model") if "reader" in name]
    assert {name.split("/")[1] for name in own if "output" not in name} == {"0"}
    assert pubsift.load(tmp_path / "my.model").rank(NEW) == network.rank(NEW)


def test_a_scan_gives_what_rank_gives(network, tmp_path):
    pubsift.write(NEW, source := tmp_path / "new.jsonl")
    kept = network.rank(NEW, recall=0.8).kept
    pubsift.scan_files(network, source, tmp_path / "exact.jsonl", recall=0.8, exact=True)
    for row, paper in zip(json_lines(tmp_path / "exact.jsonl"), kept, strict=True):
        assert (row["id"], row["kept_for"]) == (paper.id, paper.kept_for)
        assert row["scores"] == pytest.approx(paper.scores, abs=1e-4)


def test_the_cascade_passes_a_paper_that_any_topic_may_keep(topic_vectors, tmp_path):
    options = {"model": "hrnn", "settings": NETWORKS["hrnn"] | {"epochs": 2}, "networks": 1}
    model = pubsift.train(in_topics(240), topics="kinds", vectors=topic_vectors, **options)
    pubsift.write(NEW, source := tmp_path / "new.jsonl")
    result = pubsift.scan_files(model, source, tmp_path / "out.jsonl", recall=0.8)
    assert 25 <= result.passed < 40
    assert {t for row in json_lines(tmp_path / "out.jsonl") for t in row["kept_for"]} == set(WORDS)


def test_fields_count_for_each_topic_apart(tiny_vectors):
    """Only the journal tells "diet" from "sleep"."""
    rng, papers = random.Random(0), []
    for paper in in_topics(240):
        kinds = paper.extra["kinds"]
        if kinds != ["binding"]:
            kinds = [rng.choice(["diet", "sleep"])]
        papers.append(replace(paper, journal=f"J {kinds[0]}", extra={"kinds": kinds}))
    model = pubsift.train(papers, topics="kinds", model="linear", vectors=tiny_vectors)
    for topic in ("diet", "sleep"):
        scores = model.score([replace(NEW[5], journal=j) for j in (f"J {topic}", "")], topic=topic)
        assert scores[0] > scores[1] + 0.2
    np.testing.assert_allclose(
        model.score(papers[:9])[:, 1], model.score(papers[:9], topic="diet"), atol=1e-6
    )


def test_a_rule_may_be_for_one_topic(sorter):
    rules = ["for Sleep: always keep phrase here", "for diet: never keep phrase here"]
    ranking = sorter.rank(NEW, recall=None, rules=rules)
    assert all("sleep" in paper.kept_for and "diet" not in paper.kept_for for paper in ranking)
    assert sum("binding" in paper.kept_for for paper in ranking) == 10
    assert "[rule, line 1" in ranking[0].whys["sleep"]
    assert "[rule" not in ranking[0].whys["binding"]
    assert not sorter.rank(NEW, rules=rules, topic="diet").kept
    with pytest.raises(PubsiftError, match=r"line 1: 'slep' is no topic.*Did you mean 'sleep'"):
        sorter.rank(NEW, rules=["for slep: always keep phrase here"])


def test_a_table_has_a_column_for_each_topic_and_loses_them_when_ranked_again(
    sorter, model, tmp_path
):
    pubsift.write(ranking := sorter.rank(NEW), path := tmp_path / "out.csv")
    first = csv_rows(path)[0]
    assert float(first["score:diet"]) == pytest.approx(ranking[0].scores["diet"], rel=1e-5)
    assert first["kept_for"] == "; ".join(ranking[0].kept_for)
    assert not any(paper.extra for paper in model.rank(path))


def test_the_page_shows_one_topics_papers(sorter, tmp_path, open_page):
    ranking = sorter.explain(NEW, tmp_path / "why.html", recall=None)
    page = open_page(tmp_path / "why.html")
    page.get_by_label("sleep (10)").check()
    shown = page.locator("article:visible").evaluate_all("all => all.map(one => one.id)")
    assert shown == [f"rank-{paper.rank}" for paper in ranking if "sleep" in paper.kept_for]


def test_a_prevalence_belongs_to_one_topic(sorter):
    with pytest.raises(PubsiftError, match="Give `topic` with `prevalence`"):
        sorter.rank(NEW, prevalence=0.01)
    rare = sorter.score(NEW, topic="diet", prevalence=0.01)
    assert (rare < sorter.score(NEW, topic="diet")).all()


def test_starting_from_a_model_goes_topic_by_topic(sorter, caplog):
    def renamed(paper):
        return replace(
            paper, extra={"t": [k.replace("diet", "food") for k in paper.extra["kinds"]]}
        )

    papers = list(map(renamed, in_topics(48, seed=2)))
    model = pubsift.train(papers, topics="t", start_from=sorter, model="linear")
    assert model.topics == ["binding", "food", "sleep"]
    assert "no topic 'food'" in caplog.text


def test_study_design_tells_designs_apart():
    model = pubsift.load("study-design")
    others = {
        "systematic-review": Record(
            title="Exercise for low back pain: a systematic review and meta-analysis",
            abstract="We searched MEDLINE and Embase for randomised trials, and pooled 24 studies.",
        ),
        None: Record(
            title="Hysteresis in a random-field spin model",
            abstract="We simulate a lattice of spins in a random field, at zero temperature.",
        ),
    }
    for design, paper in (DESIGNS | others).items():
        assert model.rank(paper, recall=None)[0].kept_for == ([design] if design else [])
