import signal
import subprocess
import sys

import pytest
from helpers import assert_refused, command, invented, run

import pubsift

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.mark.parametrize(
    ("content", "phrases"),
    [
        ("", ["in.txt", "empty"]),
        ("title,abstract,label\n", ["in.txt", "no papers"]),
        ("title,abstract\nA,B\n", ["in.txt", "no paper has a label", "--relevant"]),
        ("title,label\nA,1\nB,1\n", ["in.txt", "only one class", "--background"]),
        ("title,label\nA,1\nB,maybe\n", ["in.txt:3", "'maybe' is not a label", "include"]),
        ("<collection>\n<document>\n</collection>", ["in.txt:3", "broken XML"]),
        ('{"title": "A"}\n{"title": "B",, "x" 1}', ["in.txt:2", "broken JSON"]),
    ],
)
def test_bad_training_input_gets_one_message_and_no_model(tmp_path, content, phrases):
    (tmp_path / "in.txt").write_text(content)
    assert_refused(run("train", "in.txt", "-o", "my.model", cwd=tmp_path), *phrases)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_an_unwritable_output_is_found_before_the_input_is_read(tmp_path):
    result = run("train", "missing.csv", "-o", "nowhere/my.model", cwd=tmp_path)
    assert_refused(result, "nowhere/my.model", "does not exist")
    assert_refused(run("train", "missing.csv", "-o", tmp_path), "folder")


def test_an_input_is_never_overwritten(model_file, new_file):
    before = new_file.read_bytes()
    assert_refused(run("rank", model_file, new_file, "-o", new_file), "also an input")
    assert_refused(run("train", new_file, "-o", new_file), "also an input")
    assert new_file.read_bytes() == before


def test_a_missing_or_damaged_file_is_a_fault_of_the_input(model_file, new_file):
    assert_refused(run("rank", "pi", new_file), "no such model", "ppi-mutation")
    assert_refused(run("rank", new_file, new_file), "not a pubsift model")
    assert_refused(run("rank", model_file, "missing.csv"), "missing.csv", "No such file")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--recall", "95"], "write 0.95"),
        (["--recall", "0.9", "--best-f1"], "one of them"),
        (["-o", "out.docx"], "csv, tsv"),
        (["--top", "0"], "--top"),
    ],
)
def test_a_wrong_call_exits_with_2(model_file, new_file, options, phrase):
    assert_refused(
        run("rank", model_file, new_file, *options, cwd=new_file.parent), phrase, status=2
    )


@posix_only
def test_ctrl_c_during_training_leaves_the_old_model_and_nothing_else(tmp_path):
    pubsift.write(invented(400, 400), tmp_path / "in.jsonl")
    (tmp_path / "my.model").write_text("old")
    arguments = command(
        "train", "in.jsonl", "-o", "my.model", "--model", "hrnn", "--effort", "best"
    )
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "left" in process.stderr.readline()  # the first line of progress
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 130
    assert "Interrupted" in message
    assert "Traceback" not in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "my.model"]
    assert (tmp_path / "my.model").read_text() == "old"


@posix_only
def test_a_full_disk_leaves_the_old_output(model_file, new_file, tmp_path):
    import resource

    (tmp_path / "out.jsonl").write_text("old")
    result = subprocess.run(
        command("rank", model_file, new_file, "-o", tmp_path / "out.jsonl"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert_refused(result, "out.jsonl", "Free some space")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.jsonl", "out.jsonl"]
    assert (tmp_path / "out.jsonl").read_text() == "old"
