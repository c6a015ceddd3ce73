import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from helpers import SHARED, assert_refused, invented, json_lines, needs_shared, run, unlabelled

import pubsift
from pubsift import Project, PubsiftError

NOTE = '=SUM(A1) <b>"bold"</b>; see p. 3\nSecond line, with β'


def states(project):
    return {record.id: record.extra["review_status"] for record in project.records()}


def test_adding_merges_duplicates_and_takes_over_labels(project):
    papers = invented(3, 4)
    assert project.add(unlabelled(papers)).papers == 7
    copies = [replace(paper, id=f"e{n}", pmid=None) for n, paper in enumerate(papers[2:5])]
    added = project.add([*copies, *unlabelled(invented(1, 1, seed=1))])
    assert (added.records, added.papers, added.judgements) == (5, 2, 3)
    assert [r.label for r in project.records()] == [None, None, 1, 0, 0, None, None, None, None]
    assert {entry.chosen for entry in project.history()} == {"import"}


def test_the_same_file_again_changes_nothing_under_any_name(tmp_path, new_file):
    path = tmp_path / "r.pubsift"
    assert "Added 50 new papers" in run("add", path, new_file, new_file).stderr
    with Project(path) as project:
        project.judge(1, "irrelevant")
        project.judge(2, "unread")
    before = path.read_bytes()
    again = run("add", path, shutil.copy(new_file, tmp_path / "renamed.jsonl"))
    assert "Already in the project: renamed.jsonl" in again.stderr
    assert path.read_bytes() == before
    assert [file.name for file in tmp_path.glob("r.pubsift*")] == ["r.pubsift"]


def test_a_label_never_overwrites_a_judgement(project, caplog):
    papers = invented(2, 2)
    project.add(unlabelled(papers))
    project.judge(1, "irrelevant")
    assert project.add(papers).judgements == 3
    assert [record.label for record in project.records()] == [0, 1, 0, 0]
    assert f"contradict each other or a judgement in the project: {papers[0].id}" in caplog.text


def test_undo_is_a_new_entry_and_goes_back_step_by_step(project):
    project.add(unlabelled(invented(2, 2)))
    project.judge(1, "relevant", note="first")
    project.judge(1, "irrelevant", reason="Animals")
    project.judge(2, "skip")
    assert [paper.number for _ in range(2) for paper in project.undo()] == [2, 1]
    (kept,) = project.records("relevant")
    assert kept.extra["review_note"] == "first" and "review_reason" not in kept.extra
    decisions = [entry.decision for entry in project.history()]
    assert decisions == ["relevant", "irrelevant", "skip", "undo", "undo"]
    assert len(project.undo()) == 1 and project.undo() == []
    with closing(sqlite3.connect(project.path)) as database:
        for statement in ("DELETE FROM judgements", "UPDATE judgements SET note = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "ris", "bib", "jsonl", "json", "xml"])
def test_notes_tags_and_reasons_survive_export_and_import(project, tmp_path, ending):
    project.add(unlabelled(invented(2, 3)))
    project.judge(1, "relevant", note=NOTE, tags=["RCT", "to check, later"])
    project.judge(2, "irrelevant", reason="Wrong population")
    project.judge(3, "skip", note="Exclusion reason: none yet")
    project.judge(4, "unread", tags=["2024"])
    project.export(path := tmp_path / f"out.{ending}")

    def remarks(one):
        names = [f"review_{name}" for name in ("status", "note", "tags", "reason")]
        return [[r.id, r.label, *map(r.extra.get, names)] for r in one.records()]

    with Project(tmp_path / "other.pubsift") as other:
        other.add(path)
        assert remarks(other) == remarks(project)
    entries = project.history()
    project.add(path)
    assert project.history() == entries and project.status().total.records == 5


def test_export_filters_by_decision_and_keeps_ids_apart(project, tmp_path):
    for seed in (0, 1):
        project.add([replace(p, id=str(n)) for n, p in enumerate(invented(1, 2, seed))])
    project.judge(2, "skip")
    out = tmp_path / "out.jsonl"
    for wanted, number in [("all", 6), ("relevant", 2), ("excluded", 3), ("unread", 1)]:
        assert run("export", project.path, "-o", out, "--decision", wanted).returncode == 0
        assert len({row["id"] for row in json_lines(out)}) == number
    assert_refused(run("export", project.path, "-o", out, "--decision", "good"), "'good'", status=2)


def test_train_and_rank_take_a_project(project, tiny_vectors):
    papers = invented(20, 40)
    project.add(unlabelled(papers), relevant=papers[:1])
    for _ in range(40):
        paper = project.next()
        project.judge(paper, papers[paper.number - 1].label)
    model = pubsift.train(project, model="linear", vectors=tiny_vectors)
    assert "Trained on 41 papers: 20 relevant" in model.summary
    ranking = model.rank(project.path)
    assert len(ranking) == 60 and "gathered in ranked order" in ranking.summary


def test_status_counts_by_source_and_round_with_unread_apart(project, tmp_path):
    papers = unlabelled(invented(4, 6))
    parts = {"a.ris": papers[:5], "b.csv": papers[3:7], "<i>later.ris": papers[6:]}
    for name, part in parts.items():
        pubsift.write(part, tmp_path / name)
    for name in ("a.ris", "b.csv"):
        project.add(tmp_path / name)
    for number, decision in [(1, "relevant"), (6, "irrelevant"), (2, "skip"), (8, "irrelevant")]:
        project.judge(number, decision, reason="<script>x</script>")
    project.add(tmp_path / "<i>later.ris")
    result = run("status", project.path, "--json", "--report", tmp_path / "report.html")
    status = json.loads(result.stdout)
    names = ("records", "duplicates", "included", "excluded", "never_read")
    assert [[s["round"], *map(s["counts"].get, names)] for s in status["sources"]] == [
        [1, 5, 0, 1, 1, 3],
        [1, 4, 2, 0, 1, 1],
        [2, 4, 1, 0, 0, 3],
    ]
    page = (tmp_path / "report.html").read_text().replace("\xa0", " ")
    for phrase in ("Databases (n = 13)", "removed (n = 3)", "not yet read (n = 7)", "(seed 0)"):
        assert phrase in page
    assert "<script>" not in page and "<i>" not in page
    assert "Never read" in run("status", project.path).stdout


def test_the_stopping_test_counts_only_what_the_order_brought(project):
    papers = invented(5, 25)
    project.add([papers[0], *unlabelled(papers[1:])])

    def counted():
        (test,) = project.status().stopping.values()
        return test.papers, test.read, test.found

    project.judge(project.search(papers[1].pmid)[0], "relevant")
    assert counted() == (28, 0, 0)
    project.judge(first := project.next(), "relevant")
    project.judge(project.next(), "skip")
    project.judge(project.next(), "irrelevant")
    assert counted() == (28, 2, 1)
    project.judge(first.number, "irrelevant")
    assert counted() == (28, 2, 0)
    project.undo()
    project.undo()
    assert counted() == (28, 1, 1)
    project.add(relevant=invented(1, 0, seed=1))
    assert counted() == (28, 1, 1)
    project.add(unlabelled(invented(2, 2, seed=2)))
    assert counted() == (31, 0, 0)


def test_a_colleagues_judgements_are_merged_once(project, tmp_path):
    papers = unlabelled(invented(3, 3))
    project.add(papers[:4])
    project.judge(1, "relevant", reviewer="A")
    project.judge(4, "relevant", reviewer="A")
    with Project(tmp_path / "theirs.pubsift") as other:
        other.add(papers[::-1], irrelevant=papers[5:])
        other.judge(6, "relevant", reviewer="B", note="yes")
        other.judge(3, "irrelevant", reviewer="B")
        other.judge(2, "relevant", reviewer="B")
        other.undo("B")
        added = project.add(other)
        assert (added.papers, added.judgements) == (2, 3)
        entries = project.history()
        assert project.add(other).known == ("theirs.pubsift",)
        other.add(project)
        project.add(other)
        assert project.history() == entries and len(other.history()) == len(entries)
        assert states(project) == states(other)
    expected = ["relevant", "unread", "unread", "conflict", "unread", "irrelevant"]
    assert [states(project)[paper.id] for paper in papers] == expected
    (agreement,) = project.status().agreements
    assert (agreement.reviewers, agreement.papers, agreement.agreed) == (("A", "B"), 2, 1)


def test_bad_input_leaves_no_project_and_spares_other_files(tmp_path, new_file):
    path, bad = tmp_path / "r.pubsift", tmp_path / "bad.csv"
    bad.write_text("title,label\nA,1\nB,perhaps\n")
    assert_refused(run("add", path, new_file, bad), "bad.csv:3")
    assert_refused(run("status", path), "no such project")
    assert not path.exists()
    before = new_file.read_bytes()
    assert_refused(run("add", new_file, bad), "not a pubsift project")
    assert new_file.read_bytes() == before


def test_a_damaged_or_newer_project_is_named(project, tmp_path):
    project.add(invented(100, 100))
    with pytest.raises(PubsiftError, match="added to itself"):
        project.add(project)
    with pytest.raises(PubsiftError, match="input"):
        project.export(project.path, format="csv")
    (cut := tmp_path / "cut.pubsift").write_bytes(project.path.read_bytes()[:70_000])
    assert_refused(run("export", cut, "-o", tmp_path / "out.csv"), "cut.pubsift", "damaged")
    with closing(sqlite3.connect(project.path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(PubsiftError, match="newer version"):
        Project(project.path)


@needs_shared
def test_real_exports_merge_as_convert_merges_them(project, tmp_path):
    files = SHARED / "formats" / "dedupe" / "diabetes" / "records.csv.gz"
    written = pubsift.convert(files, tmp_path / "all.jsonl", dedupe=True)
    added = project.add(files)
    assert (added.papers, added.doubtful) == (written.papers, written.doubtful)
    assert added.records > added.papers
