"""Invented tasks that a model fails without one part, and solves with it."""

import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import FILLER, assert_refused, invented, json_lines, run

import pubsift
from pubsift import PubsiftError, Record
from pubsift.models.shared.encoder import SMALL, pretrained

SMALL_NETWORK = {"hidden": 16, "epochs": 5}


def task(size, seed, telling):
    """`telling(label, rng)` gives the only words in which the classes differ."""
    rng = random.Random(seed)

    def paper(label):
        before, after = (" ".join(rng.choices(FILLER, k=3)) for _ in range(2))
        return Record(title=f"{before} {telling(label, rng)} {after}", label=label)

    return [paper(place % 2) for place in range(size)]


def auc(papers, new, **options):
    return pubsift.evaluate(pubsift.train(papers, networks=1, **options), new).roc_auc


def letters(rng, number):
    return "".join(rng.choices("bcdfgklmnprstvz", k=number))


@pytest.mark.parametrize(("model", "settings"), [("linear", {}), ("hrnn", SMALL_NETWORK)])
def test_entities_tell_mutations_and_genes_that_were_never_seen(model, settings, tiny_vectors):
    def mutation(label, rng):
        return f"rs{rng.randrange(10**7, 10**8)}" if label else letters(rng, 8)

    def gene(label, rng):
        name = f"{letters(rng, 3).upper()}{rng.randint(1, 9)}" if label else letters(rng, 6)
        return f"{name} expression"

    for telling in (mutation, gene):
        data = task(160, 0, telling), task(200, 1, telling)
        options = {"model": model, "vectors": tiny_vectors}
        assert auc(*data, settings=settings, **options) < 0.65
        assert auc(*data, settings=settings | {"entities": True}, **options) > 0.85


@pytest.mark.parametrize("model", ["hrnn", "capsule"])
def test_characters_tell_unseen_words_by_their_ending(model, tiny_vectors):
    def word(label, rng):
        return letters(rng, 5) + ("inase" if label else "ology")

    data, options = (
        (task(160, 0, word), task(200, 1, word)),
        {"model": model, "vectors": tiny_vectors},
    )
    assert auc(*data, settings=SMALL_NETWORK, **options) < 0.65
    assert auc(*data, settings=SMALL_NETWORK | {"characters": True}, **options) > 0.9


def test_the_character_model_reads_what_the_tokenizer_drops(tiny_vectors):
    def marks(label, rng):
        return "(↑↑)" if label else "[↓↓]"

    data = task(160, 0, marks), task(200, 1, marks)
    options = {"vectors": tiny_vectors, "settings": {"epochs": 5}}
    assert auc(*data, model="cnn", **options) < 0.65
    assert auc(*data, model="character", **options) > 0.95


@pytest.mark.parametrize(("model", "preset"), [("embedding", "default"), ("transformer", "small")])
def test_a_real_encoder_knows_words_that_training_never_showed(model, preset, tiny_vectors):
    try:
        pretrained(SMALL)
    except PubsiftError:
        pytest.skip(f"{SMALL} can't be downloaded here")
    seen = "bus truck train tractor car".split(), "dog cat horse goat rabbit".split()
    unseen = "van lorry tram taxi scooter".split(), "puppy donkey sheep hamster pig".split()
    data = [
        task(60, seed, lambda label, rng, w=words: rng.choice(w[label]))
        for seed, words in enumerate((seen, unseen))
    ]
    assert auc(*data, model="linear", vectors=tiny_vectors) < 0.7
    assert auc(*data, model=model, preset=preset, vectors=tiny_vectors) > 0.85


@pytest.mark.parametrize("model", ["embedding", "transformer"])
def test_a_model_with_an_encoder_is_one_file_that_needs_nothing_else(
    model, tiny_encoder, tiny_vectors, new_file, tmp_path
):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    trained = pubsift.train(new_file, model=model, encoder=folder, vectors=tiny_vectors, networks=1)
    trained.save(tmp_path / "my.model")
    shutil.rmtree(folder)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    result = run("rank", "my.model", new_file, "-o", "out.jsonl", cwd=tmp_path, env=offline)
    assert result.returncode == 0, result.stderr
    scores = [row["score"] for row in json_lines(tmp_path / "out.jsonl")]
    np.testing.assert_allclose(scores, sorted(trained.score(new_file), reverse=True), atol=1e-5)
    adapted = pubsift.train(invented(8, 8, seed=5), start_from=tmp_path / "my.model", model=model)
    assert f"Chose {model}" in adapted.summary


def test_a_folder_that_holds_no_encoder_is_refused_before_training(new_file, tmp_path):
    arguments = "train", new_file, "--model", "transformer", "--encoder", tmp_path, "-o", "my.model"
    assert_refused(run(*arguments, cwd=tmp_path), "can't load this encoder", "--encoder")
    assert not (tmp_path / "my.model").exists()


def test_without_the_extra_the_message_says_how_to_install_it(new_file, tmp_path):
    program = "import sys; sys.modules['transformers'] = None; import pubsift.cli as c; c.main()"
    arguments = ["train", new_file, "--model", "embedding", "-o", tmp_path / "my.model"]
    result = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    assert_refused(result, "pip install 'pubsift[transformers]'")
