import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import typer
from helpers import SHARED, command, csv_rows, invented, json_lines, needs_shared, run

import pubsift
from pubsift.cli import app

ROOT = Path(__file__).parents[2]


def test_train_rank_explain_and_evaluate(tmp_path, new_file):
    pubsift.write(invented(40, 60), tmp_path / "judged.csv")
    trained = run("train", "judged.csv", "-o", "my.model", cwd=tmp_path)
    assert (trained.returncode, trained.stdout) == (0, "")
    assert "Chose linear." in trained.stderr
    assert "average precision" in trained.stderr

    ranked = run("rank", "my.model", new_file, "-o", "out.jsonl", "--recall", "0.9", cwd=tmp_path)
    rows = json_lines(tmp_path / "out.jsonl")
    assert len(rows) == 50
    assert set(rows[0]) == {
        *("id", "pmid", "doi", "title", "abstract", "label"),
        *("rank", "score", "keep", "unsure", "why"),
    }
    assert f"Keep {sum(row['keep'] for row in rows)} of 50 papers" in ranked.stderr

    assert run("explain", "my.model", new_file, "-o", "why.html", cwd=tmp_path).returncode == 0
    assert (tmp_path / "why.html").read_text(encoding="utf-8").count("<article") == 50

    result = run("evaluate", "my.model", new_file, "--json", "--report", "r.html", cwd=tmp_path)
    assert json.loads(result.stdout)["average_precision"] > 0.7
    assert (tmp_path / "r.html").exists()
    table = run("evaluate", "my.model", new_file, cwd=tmp_path).stdout
    assert "best held-out F1" in table
    assert "WSS@95" in table


def test_labels_can_come_from_separate_files_and_vectors_from_ones_own_text(tmp_path):
    for name, papers in [("yes", invented(15, 0)), ("no", invented(0, 25, seed=1))]:
        pubsift.write([replace(paper, label=None) for paper in papers], tmp_path / f"{name}.tsv")
    assert run("vectors", "yes.tsv", "no.tsv", "-o", "v.bin", cwd=tmp_path).returncode == 0
    arguments = "train --relevant yes.tsv --irrelevant no.tsv --vectors v.bin -o my.model"
    assert "15 relevant, 25 irrelevant" in run(*arguments.split(), cwd=tmp_path).stderr
    assert (tmp_path / "my.model").stat().st_size < 200_000  # so not the built-in vectors


def test_a_pipe_gets_csv_and_top_limits_it(model_file, new_file, tmp_path):
    result = run("rank", model_file, new_file, "--top", "3")
    (tmp_path / "piped.csv").write_text(result.stdout)
    assert [row["rank"] for row in csv_rows(tmp_path / "piped.csv")] == ["1", "2", "3"]
    assert "of 50 papers" in result.stderr
    result = run(
        "rank", model_file, new_file, "--kept-only", "--recall", "0.5", "--format", "pmids"
    )
    assert f"Keep {len(result.stdout.split())} of 50" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table_in_which_titles_are_text(model_file, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"title": "[/red] mutant \x1b[2J binding"}))
    ours, theirs = os.openpty()
    arguments = command("rank", model_file, tmp_path / "a.jsonl")
    assert subprocess.run(arguments, stdout=theirs, stderr=theirs).returncode == 0
    shown = os.read(ours, 1 << 16).decode()
    assert re.search("Rank.*Score.*Mark", shown)
    assert "[/red] mutant" in shown
    assert "\x1b[2J" not in shown


def test_the_demo_ranks_and_writes_its_page(tmp_path):
    result = run("demo", cwd=tmp_path)
    assert result.returncode == 0
    assert result.stdout.count("invented-") == 12
    assert "<mark" in (tmp_path / "pubsift-demo.html").read_text(encoding="utf-8")


@needs_shared
def test_the_linear_model_learns_the_real_corpus():
    corpus = SHARED / "corpora" / "bc6pm"
    model = pubsift.train(corpus / "PMtask_Triage_TrainingSet.xml.zip", model="linear")
    result = pubsift.evaluate(model, corpus / "PMtask_Triage_TestSet.json.zip", recall=0.95)
    assert (result.papers, result.relevant) == (1427, 704)
    assert result.average_precision > 0.67
    assert result.recall > 0.93


def test_every_command_option_and_public_name_is_in_the_docs():
    docs = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/*.md"))
    wanted = [f"pubsift.{name}" for name in pubsift.__all__]
    for name, subcommand in typer.main.get_command(app).commands.items():
        options = (option for parameter in subcommand.params for option in parameter.opts)
        wanted += [f"pubsift {name}", *(option for option in options if option.startswith("--"))]
    assert [text for text in wanted if text not in docs] == []


def test_the_readmes_python_example_runs(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pubsift.write(invented(20, 20), tmp_path / "judged.csv")
    pubsift.write(invented(3, 3, seed=1), tmp_path / "new.csv")
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True)
    assert len(csv_rows(tmp_path / "ranked.csv")) == 6
