"""Passages, rules that name a section, and models that are trained on bodies."""

from dataclasses import replace

import numpy as np
import pytest
from bodies import OTHER_TELLING, TELLING, abstracts_of, folder_of, with_bodies
from helpers import SHARED, csv_rows, invented, json_lines, needs_shared, run
from sklearn.metrics import roc_auc_score

import pubsift
from pubsift import Record

BINDING = "The mutant complex lost its binding and interaction with the other."
PLAIN = "Samples of tissue were taken for analysis with a standard method."
PAPER = Record(
    id="a",
    title="Cells were grown",
    abstract="We report changes in results here.",
    body={
        "Introduction": PLAIN,
        "Materials and methods > Yeast work": f"{PLAIN} We ran a two-hybrid screen.",
        "Results and discussion": f"{PLAIN} The R117H variant was kept.",
        "Figure 2": BINDING,
        "Data availability": "See the repository.",
    },
)


@pytest.fixture(scope="module")
def train(tiny_vectors):
    return lambda papers, **options: pubsift.train(
        papers, **{"model": "linear", "vectors": tiny_vectors} | options
    )


@pytest.fixture(scope="module")
def reader(train):
    return train(with_bodies(60, 60, decoy="Introduction"))


@pytest.fixture(scope="module")
def new():
    return with_bodies(30, 30, seed=1, decoy="Introduction")


def auc(papers, scores):
    return roc_auc_score([paper.label for paper in papers], scores)


def test_a_model_of_abstracts_points_out_passages_and_keeps_its_scores(model, new):
    papers = [PAPER, *new[25:35]]
    whole, cut = model.rank(papers), model.rank(abstracts_of(papers))
    assert [(r.id, r.score, r.keep) for r in whole] == [(r.id, r.score, r.keep) for r in cut]
    assert set(cut.summary.splitlines()) < set(whole.summary.splitlines())
    assert "not trained on full texts" in whole.summary
    ours, bare = (next(r for r in ranking if r.id == "a") for ranking in (whole, cut))
    assert ours.why == f"{bare.why} [Caption: Figure 2] {BINDING}"
    score = pytest.approx(model.score(Record(abstract=BINDING))[0], rel=1e-3)
    assert ours.passages == [
        {"section": "caption", "heading": "Figure 2", "text": BINDING, "score": score}
    ]


def test_a_score_that_ignores_a_body_says_so(model, caplog):
    model.score(PAPER)
    assert "not the full text of 1 paper" in caplog.text


@pytest.mark.parametrize("name", ["jsonl", "xml", "csv", "ris"])
def test_a_ranking_with_passages_can_be_ranked_again(model, tmp_path, name):
    first = model.rank(PAPER)
    pubsift.write(first, tmp_path / f"ranked.{name}")
    (again,) = model.rank(tmp_path / f"ranked.{name}")
    assert (again.title, again.score) == (PAPER.title, first[0].score)
    assert again.passages == (first[0].passages if name in ("jsonl", "xml") else [])
    assert not any("passages" in field for field in again.extra)


@pytest.mark.parametrize(
    ("rule", "matches"),
    [
        ("phrase two-hybrid in methods", True),
        ("phrase two hybrid in the Methods section", True),
        ("phrase yeast in methods", True),
        ("phrase two-hybrid in results", False),
        ("phrase two-hybrid in full text", True),
        ("phrase two-hybrid", False),
        ("phrase mutant complex in captions", True),
        ("phrase variant in discussion", True),
        ("phrase cells in title", True),
        ("phrase cells in abstract", False),
        ('phrase "repository" in data availability', True),
        ('phrase "two-hybrid in methods"', False),
        ("phrase changes in results", True),
        ("phrase tissue in body", False),
        ("entity mutation in results", True),
        ("entity mutation in methods", False),
    ],
)
def test_a_rule_can_name_a_section(model, rule, matches):
    (ranked,) = model.rank(PAPER, rules=[f"always keep {rule}"])
    assert ranked.why.startswith(f"[rule, line 1: always keep {rule}]") == matches


def test_a_rule_that_needs_a_section_says_how_many_papers_lack_it(model):
    ranking = model.rank([PAPER, *invented(1, 1)], rules=["", "never keep phrase a in methods"])
    (warning,) = ranking.warnings
    assert "2 of 3 papers came with no section 'methods'" in warning
    assert "(line 2)" in warning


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
    papers, new = with_bodies(80, 80, noise=0.4), with_bodies(100, 0, seed=2, noise=0.4)
    model, plain = train(papers), train(abstracts_of(papers))
    assert model.score(abstracts_of(new)).tolist() == plain.score(abstracts_of(new)).tolist()
    for pile in (new, abstracts_of(new), [replace(paper, abstract="") for paper in new]):
        assert len(model.rank(pile, recall=0.9).kept) >= 90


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


def test_the_page_shows_each_passage_under_its_section(model, reader, new, tmp_path, open_page):
    marked = replace(PAPER, body={"Methods <b>x</b>": BINDING})
    model.explain(marked, tmp_path / "a.html", rules=["boost 1 phrase mutant in methods"])
    page = open_page(tmp_path / "a.html")
    assert page.locator(".excerpt b").inner_text() == "Methods <b>x</b>"
    assert "binding" in page.locator(".excerpt mark.up").all_inner_texts()
    assert page.locator(".rules").inner_text() == "[rule, line 1: boost 1 phrase mutant in methods]"
    reader.explain(new[0], tmp_path / "b.html")
    assert open_page(tmp_path / "b.html").locator(".excerpt .why").first.inner_text() == TELLING


@needs_shared
def test_real_articles_get_passages_that_stand_in_their_sections(model):
    for record in model.rank(SHARED / "corpora" / "fulltext"):
        assert record.passages
        for passage in record.passages:
            place = passage["section"], passage["heading"]
            texts = [
                section.text.replace("\n", " ") for section in record.body if section[:2] == place
            ]
            assert any(passage["text"] in text for text in texts)
