import errno
import os
import subprocess
from pathlib import Path

import pytest
from helpers import assert_refused, command, invented, run

import pubsift
from pubsift import PubsiftError

PAPERS = invented(4, 4)

WRITERS = {
    "write": lambda model, papers, path: pubsift.write(PAPERS, path, format="csv"),
    "convert": lambda model, papers, path: pubsift.convert(papers, path, format="csv"),
    "its report": lambda model, papers, path: pubsift.convert(
        papers, papers.with_name("out.ris"), dedupe=True, report=path
    ),
    "save": lambda model, papers, path: model.save(path),
    "explain": lambda model, papers, path: model.explain(papers, path),
    "evaluate": lambda model, papers, path: pubsift.evaluate(model, papers, report=path),
    "simulate": lambda model, papers, path: pubsift.simulate(papers, report=path),
    "tune": lambda model, papers, path: pubsift.tune(papers, model="linear", output=path),
    "vectors": lambda model, papers, path: pubsift.train_vectors(papers, path),
    "scan": lambda model, papers, path: pubsift.scan_files(model, papers, path, format="csv"),
}


@pytest.fixture
def judged(tmp_path):
    with pubsift.Project(tmp_path / "my 100% review?.csv") as project:
        project.add(PAPERS)
    return project.path


@pytest.mark.parametrize("writer", WRITERS)
def test_no_writer_replaces_a_project_whatever_its_name(model, new_file, judged, writer):
    before = judged.read_bytes()
    with pytest.raises(PubsiftError, match="this is a project"):
        WRITERS[writer](model, new_file, judged)
    assert judged.read_bytes() == before
    assert set(judged.parent.iterdir()) == {judged, new_file}


def test_train_refuses_a_project_before_it_reads_anything(judged):
    assert_refused(run("train", "absent.csv", "-o", judged), "this is a project")


@pytest.mark.parametrize("kind", ["link", "cut short", "journal", "ASReview's"])
def test_nor_is_a_project_replaced_in_another_guise(judged, tmp_path, kind):
    path = tmp_path / "other.asreview" if kind == "ASReview's" else tmp_path / "other"
    if kind == "link":
        path.symlink_to(judged)
    elif kind == "journal":
        path = Path(f"{judged}-journal")
    else:
        path.write_bytes(judged.read_bytes()[:5000] if kind == "cut short" else b"PK")
    with pytest.raises(PubsiftError, match="this is a project"):
        pubsift.write(PAPERS, path, format="csv")


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("report", ["out.csv", "sub/../out.csv", "link/out.csv", "{}/out.csv"])
def test_two_outputs_are_never_one_file(tmp_path, monkeypatch, report, exists):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    Path("link").symlink_to(tmp_path)
    if exists:
        Path("out.csv").write_text("old")
    with pytest.raises(PubsiftError, match="different names"):
        pubsift.convert(PAPERS, "out.csv", dedupe=True, report=report.format(tmp_path))
    assert [path.read_text() for path in tmp_path.glob("*.csv")] == ["old"] * exists


def test_the_list_of_missing_pmids_does_not_replace_the_list_that_was_given(tmp_path):
    (listed := tmp_path / "out.missing.txt").write_text("12345678\n")
    assert_refused(run("fetch", "--pmids", listed, "-o", tmp_path / "out.csv"), "also an input")


def test_a_file_on_standard_input_is_an_input_too(new_file):
    with new_file.open() as stdin:
        arguments = command("convert", "-", "-o", new_file)
        result = subprocess.run(arguments, stdin=stdin, capture_output=True, text=True)
    assert_refused(result, "also an input")


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """A file that can't be replaced, as on Windows while Excel has it open."""
    (path := tmp_path / "out.csv").write_text("old")
    replace = os.replace

    def refusing(source, target):
        if Path(target) == path:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    return path


def test_a_finished_result_is_kept_beside_a_file_that_is_held_open(held_open, tmp_path):
    for name in ("out-2.csv", "out-3.csv"):
        with pytest.raises(PubsiftError, match=f"Excel.*{name}"):
            pubsift.convert(PAPERS, held_open, dedupe=True)
        assert pubsift.read(tmp_path / name) == PAPERS
    assert held_open.read_text() == "old"
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"out.csv", "out-2.csv", "out-3.csv", "out.duplicates.csv"}
