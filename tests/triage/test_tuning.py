import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest
from helpers import assert_refused, command, invented, run

import pubsift
from pubsift import PubsiftError
from pubsift.models.linear import Linear, LinearSettings

PAPERS = invented(80, 80, noise=0.4)


def test_tuning_starts_from_the_preset_prunes_and_writes_what_train_takes(
    tmp_path, tiny_vectors, open_page
):
    tuned = pubsift.tune(
        PAPERS, model="linear", trials=14, vectors=tiny_vectors, output=tmp_path / "a.model"
    )
    trials = tuned.search.trials
    assert trials[0].settings == {name: getattr(LinearSettings(), name) for name in Linear.space}
    assert tuned.search.best.average_precision > trials[0].average_precision
    assert 0 < sum(trial.pruned for trial in trials) < 14
    assert sum(tuned.search.importance.values()) == pytest.approx(1)

    pubsift.train(PAPERS, settings=tmp_path / "a.settings.toml", vectors=tiny_vectors).save(
        tmp_path / "b.model"
    )
    assert (tmp_path / "a.model").read_bytes() == (tmp_path / "b.model").read_bytes()

    page = open_page(tmp_path / "a.tuning.html")
    assert (
        page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 100)") == [True] * 2
    )
    assert page.locator("tbody tr").count() == 14


def test_a_network_is_tuned_within_what_is_left_free(tiny_vectors):
    fixed = {"epochs": 2, "hidden": 4, "maps": 4, "batch-size": 16}
    tuned = pubsift.tune(
        PAPERS, model="capsule", trials=3, settings=fixed, networks=1, vectors=tiny_vectors
    )
    assert len({trial.settings["learning_rate"] for trial in tuned.search.trials}) == 3
    assert not {"hidden", "maps", "batch_size"} & tuned.search.best.settings.keys()
    assert tuned.settings["hidden"] == 4
    assert "Chose capsule" in tuned.model.summary


def test_a_killed_search_resumes_and_ends_as_an_unbroken_one_would(tmp_path, tiny_vectors):
    pubsift.write(PAPERS, tmp_path / "in.jsonl")
    arguments = ["tune", "in.jsonl", "--model", "linear", "--vectors", tiny_vectors, "--trials"]

    def finished():
        with suppress(sqlite3.Error), closing(sqlite3.connect(tmp_path / "a.tuning.db")) as store:
            return store.execute("SELECT count(*) FROM trials WHERE state = 'COMPLETE'").fetchone()[
                0
            ]
        return 0

    with subprocess.Popen(command(*arguments, 1000, "-o", "a.model"), cwd=tmp_path) as process:
        while process.poll() is None and finished() < 2:
            time.sleep(0.02)
        process.kill()
    total = finished() + 10
    assert (
        "resumed from an earlier run"
        in run(*arguments, total, "-o", "a.model", cwd=tmp_path).stderr
    )
    assert "resumed" not in run(*arguments, total, "-o", "b.model", cwd=tmp_path).stderr
    assert (tmp_path / "a.settings.toml").read_text() == (tmp_path / "b.settings.toml").read_text()


def test_other_papers_start_a_new_search(tmp_path, tiny_vectors):
    options = {
        "model": "linear",
        "trials": 2,
        "vectors": tiny_vectors,
        "output": tmp_path / "a.model",
    }
    resumed = [
        pubsift.tune(papers, **options).search.resumed for papers in (PAPERS, PAPERS, PAPERS[1:])
    ]
    assert resumed == [0, 2, 0]
    (tmp_path / "a.tuning.db").write_text("This is no database. " * 20)
    with pytest.raises(PubsiftError, match=r"a\.tuning\.db.*Delete it"):
        pubsift.tune(PAPERS, **options)


def test_set_overrules_a_settings_file(tmp_path, tiny_vectors):
    pubsift.write(PAPERS, tmp_path / "in.jsonl")
    (tmp_path / "s.toml").write_text(
        'model = "linear"\nc = 9\nmin_papers = 3\n', encoding="utf-8-sig"
    )
    arguments = "train in.jsonl -o a.model --settings s.toml --set c=0.1 --vectors"
    assert run(*arguments.split(), tiny_vectors, cwd=tmp_path).returncode == 0
    scores = [
        pubsift.train(
            PAPERS, model="linear", settings={"c": c, "min_papers": 3}, vectors=tiny_vectors
        ).score(PAPERS)
        for c in (0.1, 9)
    ]
    assert (
        scores[0].tolist()
        == pubsift.load(tmp_path / "a.model").score(PAPERS).tolist()
        != scores[1].tolist()
    )
    result = run(
        "train",
        "in.jsonl",
        "-o",
        "a.model",
        "--model",
        "linear",
        "--set",
        "vector_wieght=1",
        cwd=tmp_path,
    )
    assert_refused(result, "Did you mean 'vector_weight'?", status=2)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("hrnn", {"dropout": "2"}, "dropout must be a number from 0 to 0.95"),
        ("hrnn", {"hidden": 1.5}, "hidden must be a whole number"),
        ("hrnn", {"noise": "nan"}, "noise must be a number"),
        ("hrnn", {"cell": "lsmt"}, "Did you mean 'lstm'"),
        ("cnn", {"widths": "3,x"}, "widths must be whole numbers"),
        ("cnn", {"model": "hrnn"}, "for the model 'hrnn', not 'cnn'"),
        ("auto", {"c": 1}, "Give `model`"),
        ("linear", "missing.toml", "missing.toml: can't read settings"),
    ],
)
def test_a_wrong_setting_is_named(model, settings, message):
    with pytest.raises(PubsiftError, match=message):
        pubsift.train(PAPERS, model=model, settings=settings)
