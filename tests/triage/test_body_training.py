"""Models that are trained on bodies."""

from dataclasses import replace

import numpy as np
import pytest
from bodies import OTHER_TELLING, TELLING, abstracts_of, folder_of, open_in_europe_pmc, with_bodies
from helpers import csv_rows, json_lines, run
from sklearn.metrics import roc_auc_score

import pubsift
from pubsift import Record


@pytest.fixture(scope="module")
def new():
    return with_bodies(30, 30, seed=1, decoy="Introduction")


@pytest.fixture(scope="module")
def train(tiny_vectors):
    return lambda papers, **options: pubsift.train(
        papers, **{"model": "linear", "vectors": tiny_vectors} | options
    )


@pytest.fixture(scope="module")
def reader(train):
    return train(with_bodies(60, 60, decoy="Introduction"))


def auc(papers, scores):
    return roc_auc_score([paper.label for paper in papers], scores)


def test_one_sentence_in_the_methods_is_enough_and_in_the_introduction_is_not(reader, new):
    assert auc(new, reader.score(abstracts_of(new))) < 0.7
    ranking = reader.rank(new)
    assert [record.label for record in ranking] == [1] * 30 + [0] * 30
    assert [record.keep for record in ranking] == [True] * 30 + [False] * 30
    assert all(record.why.startswith(f"[Methods] {TELLING}") for record in ranking.kept)
    assert "unmeasured" in ranking.summary


def test_a_caption_is_enough(train):
    model = train(with_bodies(20, 20, where="Figure 1"))
    ranking = model.rank(with_bodies(10, 10, seed=1, where="Figure 1"))
    assert [record.label for record in ranking] == [1] * 10 + [0] * 10
    assert ranking[0].why.startswith(f"[Caption: Figure 1] {TELLING}")


def test_a_paper_without_a_body_keeps_the_abstracts_score_and_the_promise(train):
    papers, new = with_bodies(50, 50, noise=0.4), with_bodies(50, 0, seed=2, noise=0.4)
    model, plain = train(papers), train(abstracts_of(papers))
    assert model.score(abstracts_of(new)).tolist() == plain.score(abstracts_of(new)).tolist()
    for pile in (new, abstracts_of(new), [replace(paper, abstract="") for paper in new]):
        assert len(model.rank(pile, recall=0.9).kept) >= 45


def test_having_a_body_does_not_stand_in_for_the_label(train):
    papers = with_bodies(100, 100, where=None)
    model = train([*papers[:115], *abstracts_of(papers[115:])])
    new = with_bodies(0, 40, seed=1)
    assert model.score(new).mean() == pytest.approx(model.score(abstracts_of(new)).mean(), abs=0.1)


def test_bodies_of_one_class_alone_go_unused_and_that_is_said(train, caplog):
    papers = with_bodies(20, 20)
    model = train([*papers[:20], *abstracts_of(papers[20:])])
    assert "full texts of 20 papers go unused" in caplog.text
    assert model.score(papers).tolist() == model.score(abstracts_of(papers)).tolist()


def test_a_saved_model_reads_bodies_as_before_and_says_what_it_had(reader, new, tmp_path):
    reader.save(tmp_path / "a.model")
    loaded = pubsift.load(tmp_path / "a.model")
    assert loaded.rank(new).records == reader.rank(new).records
    assert loaded.score(new[3])[0] == pytest.approx(reader.score(new)[3])


def test_odd_bodies_are_ranked_and_explained(model, reader, tmp_path):
    texts = ["...", "N/A", "\0", "a", "word " * 600, "x" * 2500, "結合。試験。", "A.\n\nB."]
    papers = [
        Record(title="Tea", body=[(kind, "", text)]) for kind in ("", "table") for text in texts
    ]
    for one in (model, reader):
        ranking = one.explain([*papers, Record(body=TELLING)], tmp_path / "a.html")
        assert all(0 <= record.score <= 1 and record.passages for record in ranking)


def test_training_ranking_and_evaluating_fetch_the_bodies_of_abstracts(train, server):
    papers = with_bodies(12, 12)
    for paper in papers:
        open_in_europe_pmc(server, paper, f"PMC{paper.pmid}")
    known = abstracts_of(papers[2:-2])
    model, new = train(known, full_text=True), abstracts_of([*papers[:2], *papers[-2:]])
    assert "20 of the papers had a full text" in model.summary
    assert [TELLING in r.why for r in model.rank(new, full_text=True)] == [True, True, False, False]
    assert pubsift.evaluate(model, new, full_text=True).to_dict()["f1"] == 1


def test_each_topic_learns_its_own_passage(train):
    def two_topics(papers):
        for place, paper in enumerate(papers):
            extra = [("Results", OTHER_TELLING)] if place % 2 else []
            topics = ["yeast"] * paper.label + ["fish"] * (place % 2)
            yield replace(paper, body=[*paper.body, *extra], extra={"topics": topics}, label=None)

    model = train(list(two_topics(with_bodies(30, 30))), topics="topics")
    for record in model.rank(list(two_topics(with_bodies(4, 4, seed=1))), recall=None):
        assert set(record.kept_for) == set(record.extra["topics"])
        for topic in record.kept_for:
            sentence = TELLING if topic == "yeast" else OTHER_TELLING
            assert sentence in record.whys[topic]
            assert sentence in next(p["text"] for p in record.passages if p["topic"] == topic)


def test_a_scans_cascade_stops_no_paper_that_only_its_body_would_keep(train, tmp_path):
    papers = with_bodies(60, 60, noise=0)
    model = train(papers, settings={"entities": True})
    hidden = replace(papers[-1], pmid="1234567", id="", body=papers[0].body)
    pubsift.write([hidden, *with_bodies(3, 3, seed=1, noise=0)], tmp_path / "in.jsonl")
    scanned = pubsift.scan_files(model, tmp_path / "in.jsonl", tmp_path / "out.jsonl", top=7)
    assert "cascade passed 7" in scanned.summary
    assert "7 of 7 papers came with a full text" in scanned.summary
    found, ranked = json_lines(tmp_path / "out.jsonl"), model.rank(tmp_path / "in.jsonl")
    assert [row["passages"] for row in found] == [record.passages for record in ranked]
    assert np.allclose([row["score"] for row in found], [record.score for record in ranked])


def test_the_commands_take_folders_of_full_texts(tmp_path, tiny_vectors):
    papers = with_bodies(15, 15)
    rows = [f"paper-{place}.xml,{paper.label}" for place, paper in enumerate(papers)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]))
    folder_of(papers, tmp_path / "judged")
    folder_of(with_bodies(2, 2, seed=1), tmp_path / "new")
    options = "--model", "linear", "--vectors", tiny_vectors
    trained = run("train", "labels.csv", "judged", "-o", "a.model", *options, cwd=tmp_path)
    assert "Joined 30 full texts" in trained.stderr
    assert "unmeasured" in trained.stdout + trained.stderr
    ranked = run("rank", "a.model", "new", "-o", "ranked.csv", cwd=tmp_path)
    assert "lacks the full text of 4 papers" in ranked.stderr
    rows = csv_rows(tmp_path / "ranked.csv")
    assert {row["file"] for row in rows[:2]} == {"paper-0.xml", "paper-1.xml"}
    assert rows[0]["passages"].startswith("[Methods] ")
    assert TELLING in rows[0]["why"]


def test_the_page_marks_the_sentence_that_decided(reader, new, tmp_path, open_page):
    reader.explain(new[0], tmp_path / "b.html")
    assert open_page(tmp_path / "b.html").locator(".excerpt .why").first.inner_text() == TELLING
