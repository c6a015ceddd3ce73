"""The file itself: older formats, and files that are cut short or can't be used."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import invented, json_lines

import pubsift
from pubsift import Project, PubsiftError

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLD = FIXTURES / "review-1.pubsift"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(OLD, tmp_path))


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return database.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(project, tmp_path):
    project.export(out := tmp_path / "out.jsonl", scores=False)
    lines = json_lines(out)
    assert "A: irrelevant (Diet); B: relevant" in [line.pop("review_votes", "") for line in lines]
    assert lines == json_lines(FIXTURES / "review-1.jsonl")
    out.unlink()
    status = project.status()
    assert (status.topic, status.model, len(status.rounds)) == ("Binding", "linear-1.model", 2)
    assert [watch.query for watch in project.watches] == ["binding[tiab]"]
    assert len(project.history()) == 10 and status.doubtful_duplicates == 1


@pytest.mark.parametrize("name", ["review-1.pubsift", "review-2.pubsift"])
def test_a_project_of_each_format_opens_whole(tmp_path, name):
    with Project(shutil.copy(FIXTURES / name, tmp_path)) as project:
        assert_whole(project, tmp_path)
        assert project.next("B").chosen == "model"
        assert project.add(project.paper(1).record).papers == 0


def test_the_first_write_migrates_and_keeps_the_old_file(old, tmp_path, caplog):
    (taken := tmp_path / "review-1.format-1.pubsift").write_text("somebody's file")
    with Project(old) as project, Project(old) as other:
        assert_whole(other, tmp_path)
        project.configure(seed=0)
        assert_whole(project, tmp_path)
        project.judge(3, "relevant")
        assert other.history() == project.history()
        other.undo()
    kept = tmp_path / "review-1.format-1-2.pubsift"
    assert sorted(tmp_path.iterdir()) == sorted([old, taken, kept]) and kept.name in caplog.text
    assert (format_of(old), kept.read_bytes()) == (2, OLD.read_bytes())
    assert taken.read_text() == "somebody's file"


def test_a_file_that_is_only_read_never_changes(old, project, tmp_path):
    assert len(pubsift.read(old)) == project.add(old).papers == 11
    assert [r.label for r in project.records()] == [r.label for r in pubsift.read(old)]
    with Project(old) as opened:
        assert_whole(opened, tmp_path)
    assert old.read_bytes() == OLD.read_bytes()
    assert sorted(tmp_path.iterdir()) == sorted([old, project.path])


def test_the_migration_brings_back_what_a_merge_had_hidden(old):
    with closing(sqlite3.connect(old)) as database, database:  # as format 1 merged 2 and 7
        database.execute("UPDATE records SET paper = 2, parent = 2, why = 'merged' WHERE id = 7")
    with Project(old) as project:
        extra = project.records()[1].extra
    assert (extra["review_status"], extra["review_note"]) == ("relevant", "A note")


KILLED = """
import os, sqlite3, sys
from pathlib import Path
from pubsift.review.store import Store

connect, left = sqlite3.connect, [0]

def count_down(statement):
    left[0] -= 1
    if not left[0]:
        os._exit(9)

def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that changes reach the file early
    connection.set_trace_callback(count_down)
    return connection

for left[0], path in zip(range(10, 1000, 12), sys.argv[1:]):
    if not os.fork():
        sqlite3.connect = doomed
        Store(Path(path)).settings.set("seed", 0)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path):
    paths = [Path(shutil.copy(OLD, tmp_path / f"{n}.pubsift")) for n in range(9)]
    result = subprocess.run([sys.executable, "-c", KILLED, *paths], capture_output=True, text=True)
    assert set(result.stdout.split()) == {"9", "0"}, result.stderr
    assert any(path.read_bytes() != OLD.read_bytes() for path in paths[:5])  # half written
    for path in paths:
        with Project(path) as project:
            assert_whole(project, tmp_path)
            project.judge(3, "relevant")
        (kept,) = tmp_path.glob(f"{path.stem}.format-*")
        assert (format_of(path), kept.read_bytes()) == (2, OLD.read_bytes())


@pytest.mark.parametrize("missing", [1, 100, 4095, 4096, 50_000])
def test_a_project_that_is_cut_short_says_so(project, tmp_path, missing):
    project.add(invented(20, 20))
    (cut := tmp_path / "cut.pubsift").write_bytes(project.path.read_bytes()[:-missing])
    for attempt in (Project, pubsift.read, project.add):
        with pytest.raises(PubsiftError, match=r"cut\.pubsift.*cut short"):
            attempt(cut)


def test_a_project_in_an_empty_file_starts_with_a_warning(tmp_path, caplog):
    (empty := tmp_path / "r.pubsift").touch()
    with pytest.raises(PubsiftError, match="empty file"):
        Project(empty, create=False)
    Project(empty).close()
    assert "was an empty file" in caplog.text


def test_a_project_reopens_under_the_name_of_a_share(project, monkeypatch):
    """Windows resolves a share to //server/share/..., which elsewhere is a path from the root."""
    project.add(invented(1, 1))
    monkeypatch.setattr(Path, "resolve", lambda path: Path(f"/{path}"))
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file:{path}")
    with Project(project.path, create=False) as again:
        assert len(again) == 2


def test_an_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(PubsiftError, match=r"SQLite 3\.35 or newer.*3\.34\.1"):
        Project(tmp_path / "r.pubsift")
