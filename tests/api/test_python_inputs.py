"""Papers as a program holds them, and rankings as a program reads them."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from helpers import invented
from typer.testing import CliRunner

import pubsift
from pubsift import PubsiftError
from pubsift.api.model import Model
from pubsift.cli import app

PAPERS = invented(6, 6)
FRAME = pd.DataFrame([{"a": p.title, "b": p.abstract} for p in PAPERS])
COLUMNS = {"title_column": "a", "abstract_column": "b"}
METHODS = "We ran a two-hybrid screen."


@pytest.fixture(scope="module")
def designs():
    return pubsift.load("study-design")


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_call_takes_the_column_option_that_its_message_names(model, tmp_path):
    with pytest.raises(PubsiftError, match="`title_column`"):
        model.rank(FRAME)
    assert list(model.score(FRAME, **COLUMNS)) == list(model.score(PAPERS))
    best = model.rank(PAPERS)[0].title
    assert model.explain(FRAME, tmp_path / "why.html", **COLUMNS)[0].title == best
    pubsift.convert(FRAME, tmp_path / "out.ris", **COLUMNS)
    assert pubsift.read(tmp_path / "out.ris")[0].abstract == PAPERS[0].abstract


def test_a_misspelt_option_is_refused(model):
    with pytest.raises(TypeError, match="'recal'"):
        model.rank(PAPERS, recal=None)


def test_a_warning_names_the_argument(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("heading,abstract\nOne,An invented abstract of some words.\n")
    pubsift.read(tmp_path / "a.csv")
    assert "`title_column`" in caplog.text


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_a_gap_among_pmids_keeps_its_place(dtype):
    papers = pubsift.read(pd.Series([11, None, 12], dtype=dtype), fetch=False)
    assert [paper.pmid for paper in papers] == ["11", None, "12"]


def test_a_records_pmid_may_come_from_a_column_with_gaps():
    assert [pubsift.Record(pmid=n).pmid for n in (11.0, float("nan"))] == ["11", None]


def test_a_pmid_as_text_is_told_from_a_path():
    with pytest.raises(PubsiftError, match="If it is a PMID, give it as a number"):
        pubsift.read(["11", "12"])


def test_a_list_may_hold_frames():
    papers = pubsift.read([FRAME[:2], FRAME[5:6]], **COLUMNS)
    assert [paper.title for paper in papers] == [PAPERS[i].title for i in (0, 1, 5)]


@pytest.mark.parametrize(
    ("option", "message"),
    [({"topic": ["rct"]}, "is no topic"), ({"recall": {"rct": 0.9}}, "one number")],
)
def test_one_value_is_asked_for(designs, option, message):
    with pytest.raises(PubsiftError, match=message):
        designs.rank(PAPERS, **option)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_table_of_no_papers_has_the_columns_of_any_other(designs, tmp_path, ending):
    def columns(papers):
        pubsift.write(ranking := designs.rank(papers), path := tmp_path / f"out.{ending}")
        table = pd.read_csv(path) if ending == "csv" else pd.read_excel(path, engine="openpyxl")
        return list(table), list(ranking.to_pandas())

    assert columns([]) == columns({"title": "One paper"})


def test_a_week_with_nothing_kept_has_its_scores_columns(tmp_path):
    papers = write_lines(tmp_path / "new.jsonl", [{"title": "One paper"}])
    (rules := tmp_path / "my.rules").write_text("never keep phrase paper")
    options = "--kept-only", "--rules", rules, "-o", tmp_path / "o.csv"
    CliRunner().invoke(app, list(map(str, ["rank", "study-design", papers, *options])))
    assert pd.read_csv(tmp_path / "o.csv")["score:rct"].empty


@pytest.mark.parametrize(
    "given",
    [
        {"body": {"Methods": {"Yeast": METHODS}, "Results": None}},
        {"body": [{"title": "Methods > Yeast", "paragraphs": [METHODS]}]},
        {"body_text": [{"section": "Methods > Yeast", "text": METHODS}]},
        {"sections": [{"heading": "Methods > Yeast", "text": METHODS}]},
    ],
)
@pytest.mark.parametrize("rest", [{"title": "One paper"}, {}])
def test_a_body_is_read_in_the_usual_shapes(tmp_path, given, rest):
    (paper,) = pubsift.read(write_lines(tmp_path / "a.jsonl", [rest | given]))
    assert paper.body == [("methods", "Methods > Yeast", METHODS)]


def test_a_body_of_no_known_shape_is_reported_and_kept(caplog):
    extra = {"body": [{"words": METHODS}], "sections": ["Cardiology"]}
    (paper,) = pubsift.read({"title": "One paper"} | extra)
    assert (paper.body, paper.extra) == ([], extra)
    assert "its body is not read" in caplog.text


@pytest.mark.parametrize("body", [METHODS, {"Methods": METHODS}])
def test_bodies_of_any_shape_join_their_rows(tmp_path, body):
    texts = write_lines(tmp_path / "a.jsonl", [{"pmid": 11, "title": "One paper", "body": body}])
    (paper,) = pubsift.read(pd.DataFrame({"pmid": [11], "label": [1]}), texts)
    assert (paper.label, paper.body[0].text) == (1, METHODS)


@pytest.mark.parametrize("column", [None, "topics"])
def test_an_empty_list_means_no_topic_in_a_file_with_bodies_too(designs, tmp_path, caplog, column):
    rows = [{"title": p.title, "abstract": p.abstract, "topics": ["rct"] * p.label} for p in PAPERS]
    rows[0]["pmid"] = 11
    body = {"body": [{"heading": "Methods", "text": METHODS}]}
    files = [
        write_lines(tmp_path / "abstracts.jsonl", rows[::2]),
        write_lines(tmp_path / "whole.jsonl", [row | body for row in rows[1::2]]),
        write_lines(tmp_path / "loose.jsonl", [{"title": "A paper that nobody judged"} | body]),
        write_lines(tmp_path / "joined.jsonl", [{"pmid": 11, "title": rows[0]["title"]} | body]),
    ]
    result = pubsift.evaluate(designs, files, topics=column, topic="rct")
    assert (result.papers, result.relevant) == (12, 6)
    assert caplog.text.count("Joined 1 full text") == 1


def test_the_page_gives_every_topics_score(designs, tmp_path):
    (paper,) = designs.explain(PAPERS[0], page := tmp_path / "why.html", recall=None)
    assert all(f"{topic} {score:.3f}" in page.read_text() for topic, score in paper.scores.items())
    assert "--topic" not in page.read_text()


def test_a_topics_words_may_be_parted_in_any_way(designs):
    rules = ["for Case Report: always keep phrase paper"]
    assert designs.rank({"title": "One paper"}, topic="case_report", rules=rules)[0].keep
    lists = {"relevant": {"case report": PAPERS[:2]}, "irrelevant": PAPERS[2:]}
    assert pubsift.evaluate(designs, **lists).topics["case-report"].relevant == 2
    by_name = {"Case_Report": designs.topic("case-report").triage}
    other = Model(replace(designs.models, by_name=by_name))
    assert pubsift.evaluate(designs, against=other, **lists).topics["case-report"].against
