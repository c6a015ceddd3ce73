import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from helpers import csv_rows, invented, json_lines, unlabelled
from server import Paper
from typer.testing import CliRunner

import pubsift
from pubsift import PubsiftError
from pubsift.cli import app
from pubsift.formats.writing import WRITERS

TODAY = date.today()
TITLE = "A mutant binding complex in the roots of an invented plant"


def published(server, number, first=1, topic="cells"):
    """The even PMIDs are relevant."""
    for pmid in range(first, first + number):
        text = invented(1, 1, seed=pmid)[pmid % 2].abstract
        server.papers.append(Paper(pmid, TODAY, topic, text))


def preprint(number, **fields):
    hit = {"id": f"PPR{number}", "source": "PPR", "doi": f"10.1234/pre.{number}/v1"}
    return hit | {"title": f"Preprint {number}", "abstractText": "A mutant complex."} | fields


def link(kind, id):
    return {"commentCorrectionList": {"commentCorrection": [{"type": kind, "id": id}]}}


def watch(*arguments):
    """Run the command in this process, and give its standard output."""
    return CliRunner().invoke(app, ["watch", *map(str, arguments)], catch_exceptions=False).stdout


def pmids(path):
    return sorted(int(record.pmid) for record in pubsift.read(path))


@pytest.fixture
def watched(project, server, model):
    project.configure(model=model)
    project.watch("cells")
    published(server, 6)
    return project


@pytest.mark.parametrize("name", ["digest", "digest.htm", "digest.txt"])
def test_the_digest_is_written_under_any_name_that_is_given_for_it(watched, name, tmp_path):
    result = watched.update(digest=tmp_path / name)
    assert (result.digest, result.outputs) == (tmp_path / name, [])
    assert result.digest.read_text().startswith("<!DOCTYPE html>")


def test_a_run_from_cron_writes_what_rank_would_and_a_summary(watched, model, tmp_path):
    (rules := tmp_path / "rules.txt").write_text('# ours\nalways keep phrase "Paper 1"\n')
    outputs = ["-o", "-", "-o", tmp_path / "new.csv", "--summary", tmp_path / "run.json"]
    papers = list(map(json.loads, watch(watched.path, "--rules", rules, *outputs).splitlines()))
    expected = model.rank([{"pmid": n} for n in range(1, 7)], rules=rules, keep_unsure=True)
    for paper, record in zip(papers, expected, strict=True):
        assert paper.items() >= (record.verdict() | {"pmid": record.pmid}).items()
        assert (paper["watch_query"], paper["watch_news"]) == ("cells", "new")
    assert [row["pmid"] for row in csv_rows(tmp_path / "new.csv")] == [p["pmid"] for p in papers]
    summary = json.loads((tmp_path / "run.json").read_text())
    assert summary.items() >= {"run": 1, "new": 6, "kept": len(expected.kept)}.items()
    assert "[rule, line 2: always keep" in (tmp_path / summary["digest"]).read_text()

    summary = json.loads(watch(watched.path, "-o", tmp_path / "new.csv", "--json"))
    assert summary.items() >= {"run": None, "new": 0, "digest": None, "errors": []}.items()
    (header,) = (tmp_path / "new.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith("id,rank,score,keep,")


def test_every_format_is_written_with_papers_and_without(watched, tmp_path):
    paths = [tmp_path / f"new.{name}" for name in WRITERS]
    assert watched.update(output=paths).outputs == paths
    assert all(pmids(path) == [1, 2, 3, 4, 5, 6] for path in paths)
    before = [path.read_bytes() for path in paths]
    assert watched.update(output=paths).records == []
    assert all(path.read_bytes() != old for path, old in zip(paths, before, strict=True))


def test_each_run_can_keep_its_own_file_and_be_written_again(watched, server, tmp_path):
    numbered = tmp_path / "new-{run}.jsonl"
    first = watched.update(output=numbered, kept_only=True)
    assert watched.update(output=numbered).outputs == []
    published(server, 2, first=7)
    watched.update(output=numbered)
    one, two = sorted(tmp_path.glob("new-*"))
    assert 0 < len(pmids(one)) == first.kept < 6 and pmids(two) == [7, 8]

    server.requests.clear()
    assert watched.update(output=numbered, again=1).records == first.records
    assert len(pmids(one)) == 6 and server.requests == []
    with pytest.raises(PubsiftError, match="from 1 to 2"):
        watched.update(output=numbered, again=3)


@pytest.mark.parametrize("failing", ["digest", "output", "summary"])
def test_after_a_failed_write_the_next_run_has_all_the_papers(watched, tmp_path, failing):
    paths = {"digest": "d.html", "output": "new.csv", "summary": "run.json"}
    paths = {kind: tmp_path / name for kind, name in paths.items()}
    with pytest.raises(PubsiftError, match="can't write it"):
        watched.update(**paths, progress=lambda *_: paths[failing].mkdir(exist_ok=True))
    paths[failing].rmdir()
    assert watched.update(**paths).run == 1 and len(pmids(paths["output"])) == len(watched) == 6


def test_a_run_that_another_overtakes_replaces_none_of_its_files(watched, server, tmp_path):
    watched.configure(model="")
    watched.add(invented(3, 3, seed=5))  # so that a model is trained, after the fetching
    output, overtaken = tmp_path / "new.csv", []

    def overtake(_, done):
        if done > 0.5 and not overtaken:
            published(server, 1, first=7)
            with pubsift.Project(watched.path) as other:
                overtaken.append(other.update(output=output))

    with pytest.raises(PubsiftError, match="another run"):
        watched.update(output=output, progress=overtake)
    assert len(pmids(output)) == 7


def test_no_output_replaces_the_project_an_input_or_another(watched, server, tmp_path):
    (rules := tmp_path / "rules.txt").write_text("boost 1 phrase cells")
    with pytest.raises(PubsiftError, match="also an input"):
        watch(watched.path, "--rules", rules, "-o", rules)
    pubsift.write(invented(1, 1), judged := tmp_path / "judged.csv")
    for wrong in (
        {"output": watched.path, "format": "csv"},
        {"summary": watched.path},
        {"summary": judged},
        {"output": tmp_path / "a.json", "summary": tmp_path / "a.json"},
        {"output": "-", "summary": "-"},
        {"output": tmp_path / "a.csv", "format": "docx"},
    ):
        with pytest.raises(PubsiftError):
            watched.update(**wrong)
    assert server.requests == [] and not watched.watches[0].rules


def test_a_source_that_is_down_holds_up_no_other_and_empties_no_file(watched, server, tmp_path):
    watched.watch("roots", source="europepmc")
    server.files["/search"] = 400, "refused"
    for new in (6, 0):
        with pytest.raises(PubsiftError, match="Watching 'roots' failed"):
            watched.update(output=tmp_path / "new.csv", summary=tmp_path / "run.json")
        summary = json.loads((tmp_path / "run.json").read_text())
        assert summary["new"] == new and "HTTP 400" in summary["errors"][0]
        assert len(pmids(tmp_path / "new.csv")) == 6


def test_a_paper_of_two_watches_comes_once_and_is_kept_if_either_keeps_it(watched, server):
    watched.watch("cells", rules=["never keep phrase paper"])
    watched.watch("cells OR roots", recall=1, rules=['never keep phrase "paper 2"'])
    published(server, 1, first=7, topic="roots")
    records = watched.update().records
    assert [record.rank for record in records] == [1, 2, 3, 4, 5, 6, 7]
    assert [record.pmid for record in records if not record.keep] == [records[-1].pmid] == ["2"]
    assert records[-1].extra["watch_query"] == "cells; cells OR roots"
    assert watched.watch("cells", recall=0.9).rules and not watched.watch("cells", rules=[]).rules
    with pytest.raises(PubsiftError, match="is no action"):
        watched.watch("cells", rules=["keep it"])


def test_with_no_model_the_papers_are_written_and_said_to_have_no_scores(project, server, tmp_path):
    project.watch("cells")
    published(server, 2)
    assert "no scores" in project.update(output=tmp_path / "new.jsonl").warnings[0]
    assert ["score" in paper for paper in json_lines(tmp_path / "new.jsonl")] == [False, False]


def test_topics_are_scored_counted_and_shown_apart(watched, tiny_vectors, tmp_path, open_page):
    judged = [
        replace(paper, label=None, extra={"kinds": "binding" if paper.label else "diet"})
        for paper in invented(30, 30)
    ]
    model = pubsift.train(judged, topics="kinds", model="linear", vectors=tiny_vectors)
    watched.configure(model=model)
    watched.add(invented(40, 40, seed=5))  # which answer another question
    watched.watch("cells", recall=1, rules=["for diet: never keep phrase paper"])
    with pytest.raises(PubsiftError, match="'sleep' is no topic"):
        watched.watch("cells", rules=["for sleep: boost 1 phrase cells"])
    result = watched.update(output=tmp_path / "new.jsonl")
    papers = json_lines(tmp_path / "new.jsonl")
    assert all(p["kept_for"] == ["binding"] and len(p["scores"]) == 2 for p in papers)
    assert result.to_dict()["kept_for"] == {"binding": 6, "diet": 0}
    page = open_page(result.digest)
    assert page.locator("nav li").all_inner_texts() == ["binding: 6 papers", "diet: 0 papers"]
    best_first = sorted(papers, key=lambda paper: -paper["scores"]["binding"])
    assert page.locator("article a").all_inner_texts() == [f"PMID {p['pmid']}" for p in best_first]


def test_a_project_with_topics_ranks_by_its_own_ticks_and_exports_the_scores(project, server):
    project.configure(topics=["binding", "diet", "sleep"])
    project.add(unlabelled(judged := invented(12, 12)))
    for number, paper in enumerate(judged, start=1):
        project.judge(number, topics=["binding" if paper.label else "diet"])
    project.watch("cells", rules=["for sleep: always keep phrase paper"])
    published(server, 4)
    result = project.update()
    assert {r.pmid: r.best_topic for r in result.records} == {
        "1": "diet",
        "2": "binding",
        "3": "diet",
        "4": "binding",
    }
    assert sum("sleep" in warning for warning in result.warnings) == 2
    project.export(path := project.path.with_name("all.jsonl"))
    exported = {p["pmid"]: p for p in json_lines(path)}
    for record in result.records:
        scores = [exported[record.pmid][f"review_watch_score{end}"] for end in ("", ":diet")]
        assert scores == pytest.approx([record.score, record.scores["diet"]], abs=1e-3)


def test_europe_pmc_brings_preprints_once_and_looks_back(watched, server, tmp_path):
    watched.watch("cells", source="europepmc", since="2020")
    server.preprints = [preprint(1), {"id": "2", "source": "MED", "pmid": "2", "title": "Paper 2"}]
    result = watched.update(output=tmp_path / "new.txt")
    assert sorted(record.id for record in result.records) == [*"123456", "PPR1"]
    assert "10.1234/pre.1/v1" in result.digest.read_text() and len(pmids(result.outputs[0])) == 6
    assert watched.update().new == 0
    queries = [asked["query"] for _, _, path, asked in server.requests if path == "/search"]
    starts = [re.fullmatch(r"\(cells\) AND FIRST_IDATE:\[(\S+) TO \S+\]", q)[1] for q in queries]
    assert starts == ["2020-01-01", str(TODAY - timedelta(days=30))]
    with pytest.raises(PubsiftError, match="both sources"):
        watched.unwatch("cells")
    watched.unwatch("cells", source="pubmed")
    assert [watch.source for watch in watched.watches] == ["europepmc"]


@pytest.mark.parametrize(
    "sign",
    [{"doi": "10.1234/pre.1/v2"}, {"versionList": {"version": [{"id": "PPR1"}, {"id": "PPR2"}]}}],
)
def test_a_new_version_of_a_preprint_is_no_new_paper(project, server, sign):
    project.watch("roots", source="europepmc")
    server.preprints = [preprint(1)]
    project.update()
    server.preprints = [preprint(2, title="Quite another title", **sign), preprint(3)]
    assert [record.id for record in project.update().records] == ["PPR3"] and len(project) == 2


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ({}, link("Preprint in", "PPR1")),
        (link("Preprint of", "9"), {}),
        ({"title": TITLE, "authorString": "Roe A, Doe B", "pubYear": "2025"},) * 2,
    ],
    ids=["linked from the journal", "linked from the preprint", "by title and authors"],
)
def test_a_preprint_that_appears_in_a_journal_is_told_as_that(project, server, early, late):
    project.watch("roots", source="europepmc")
    server.preprints = [preprint(1, **early)]
    project.update()
    paper = {"id": "9", "source": "MED", "pmid": "9", "doi": "10.1234/journal", "title": "Roots"}
    server.preprints.append(paper | late)
    result = project.update()
    assert (result.new, result.published) == (0, 1)
    assert result.records[0].pmid == "9" and result.records[0].extra["watch_preprint"] == "PPR1"
    assert "was the preprint PPR1" in result.digest.read_text()


def test_a_watch_of_format_1_goes_on_where_it_stopped(server, tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "review-1.pubsift", tmp_path)
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("INSERT INTO watches VALUES ('roots', ?1, 0.8, ?1)", [str(TODAY)])
        old.execute("INSERT INTO watched VALUES ('707', 'roots', ?, NULL, 1, '')", [str(TODAY)])
        old.execute("INSERT INTO watched VALUES ('708', 'roots', ?, 1, 0, '')", [str(TODAY)])
    published(server, 1, first=707, topic="listed before")
    published(server, 2, first=708, topic="roots")
    with pubsift.Project(path) as project:
        assert sorted(record.pmid for record in project.update().records) == ["707", "709"]
        assert (project.watches[-1].source, project.watches[-1].recall) == ("pubmed", 0.8)
