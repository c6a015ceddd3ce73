"""Transfer, unlabelled papers, teachers, and backgrounds in which relevant papers hide."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import FILLER, TELLING, invented, run

import pubsift
from pubsift import PubsiftError, Record
from pubsift.triage.training.positive_unlabelled import hidden_share

SMALL = {"hidden": 16, "epochs": 6}
NEW = {1: ["zorbin"], 0: ["quelline"]}  # words that have no vector


def papers(size, seed, *word_lists, labelled=True):
    """Each has, among filler, one word from each list for its class."""
    rng, made = random.Random(seed), []
    for place in range(size):
        own = [rng.choice(words[place % 2]) for words in word_lists]
        title = " ".join([*rng.choices(FILLER, k=6), *own, *rng.choices(FILLER, k=6)])
        made.append(Record(title=title, label=place % 2 if labelled else None))
    return made


def auc(model, new):
    return pubsift.evaluate(model, new).roc_auc


@pytest.mark.parametrize(("kind", "settings"), [("linear", {}), ("hrnn", SMALL), ("auto", {})])
def test_a_model_that_starts_from_another_knows_what_its_labels_never_showed(
    kind, settings, tiny_vectors
):
    unshown = {1: ["tissue medium"], 0: ["method group"]}
    shown = {label: words[:2] for label, words in TELLING.items()}
    either = {label: shown[label] + 2 * [f"{unshown[label][0]} " * 2] for label in (0, 1)}
    source = pubsift.train(
        papers(400, 0, either),
        model="linear" if kind == "linear" else "hrnn",
        settings=settings or (SMALL if kind == "auto" else {}),
        networks=1,
        vectors=tiny_vectors,
    )
    few, new = papers(16, 1, shown), papers(200, 2, unshown, unshown)
    assert auc(pubsift.train(few, model=kind, settings=settings, vectors=tiny_vectors), new) < 0.75
    assert auc(pubsift.train(few, model=kind, start_from=source), new) > 0.85


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_an_adapted_network_learns_new_words(preset, tiny_vectors, tmp_path):
    options = {"model": "hrnn", "networks": 1}
    source = pubsift.train(
        papers(60, 0, TELLING), preset=preset, settings=SMALL, vectors=tiny_vectors, **options
    )
    judged = papers(120, 1, TELLING, NEW, TELLING) + papers(120, 2, NEW)
    pubsift.train(judged, start_from=source, settings={"epochs": 10}, **options).save(
        tmp_path / "m"
    )
    new = papers(200, 3, NEW)
    assert auc(source, new) < 0.65
    assert auc(pubsift.load(tmp_path / "m"), new) > 0.9


def test_papers_that_the_source_has_seen_do_not_set_the_cut_off(model, caplog):
    old, new = invented(120, 180, noise=0.2), invented(20, 20, seed=3)
    updated = pubsift.train(old + new, start_from=model, effort="quick")
    assert "learnt from 300 papers of these" in caplog.text
    assert "From 20 held-out relevant papers" in updated.rank(new).summary
    assert (
        "no recall promise"
        in pubsift.train(old, start_from=model, effort="quick").rank(new).summary
    )
    assert pubsift.evaluate(pubsift.train(new, start_from=model), old).seen_in_training == 300


def test_unlabelled_papers_give_new_words_vectors(tiny_vectors):
    judged, new = papers(100, 0, TELLING, TELLING), papers(200, 1, NEW)
    pile = papers(400, 2, TELLING, NEW, TELLING, labelled=False)
    assert auc(pubsift.train(judged, vectors=tiny_vectors), new) < 0.65
    aided = pubsift.train(judged, vectors=tiny_vectors, unlabelled=pile)
    assert "also learnt from 400 unlabelled papers" in aided.summary
    assert auc(aided, new) > 0.85


def test_self_training_learns_word_pairs_that_only_unlabelled_papers_have(tiny_vectors):
    order = {1: ["report method tissue"], 0: ["tissue method report"]}
    judged, new = papers(100, 0, TELLING, TELLING), papers(400, 1, order, order, order)
    options = {
        "vectors": tiny_vectors,
        "unlabelled": papers(400, 2, TELLING, TELLING, order, order, labelled=False),
    }
    assert auc(pubsift.train(judged, **options), new) < 0.65
    taught = pubsift.train(judged, self_train=True, **options)
    assert "Self-training took held-out AP from" in taught.summary
    assert auc(taught, new) > 0.9


@pytest.mark.filterwarnings("error::RuntimeWarning")  # as of a calibration on no papers
def test_a_network_that_holds_out_few_papers_can_train_itself(tiny_vectors):
    taught = pubsift.train(
        papers(100, 0, TELLING, TELLING),
        model="hrnn",
        settings=SMALL | {"held_out": 0.05},
        networks=1,
        vectors=tiny_vectors,
        unlabelled=papers(60, 2, TELLING, labelled=False),
        self_train=True,
    )
    assert auc(taught, papers(100, 1, TELLING, TELLING)) > 0.9


@pytest.mark.parametrize(("kind", "settings"), [("linear", {}), ("hrnn", SMALL)])
def test_a_student_learns_what_only_its_teacher_knew(kind, settings, tiny_vectors):
    order = {1: ["report method tissue"], 0: ["tissue method report"]}
    either = {label: TELLING[label] + 4 * order[label] for label in (0, 1)}
    teacher = pubsift.train(papers(600, 0, either), model="linear", vectors=tiny_vectors)
    options = {"model": kind, "settings": settings, "networks": 1, "vectors": tiny_vectors}
    options["unlabelled"] = papers(800, 2, order, order, labelled=False)
    judged, new = papers(40, 1, TELLING), papers(200, 3, order, order)
    assert auc(pubsift.train(judged, **options), new) < 0.7
    assert auc(pubsift.train(judged, teacher=teacher, **options), new) > 0.9


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("linear", {"c": 1000}), ("cnn", {"noise": 0, "word_dropout": 0, "patience": 9})],
)
def test_a_teacher_of_the_same_papers_passes_on_no_held_out_label(kind, settings, tiny_vectors):
    """Most labels can only be learnt by heart, and each paper has unlabelled near copies."""
    judged = papers(40, 0, TELLING, TELLING) + papers(100, 1)
    pile = [Record(title=f"{paper.title} {end}") for paper in judged for end in ("we", "a", "of")]
    teacher = pubsift.train(judged, model=kind, settings=settings, vectors=tiny_vectors, seed=7)

    def held_out(given, **options):
        options |= {"model": "linear", "settings": {"c": 100}, "vectors": tiny_vectors}
        student = pubsift.train(given, **options)
        ap = re.search(r"average precision ([\d.]+)", student.summary)[1]
        return float(ap), "no recall promise" not in student.rank(judged).summary

    alone, _ = held_out(judged, seed=7)
    honest, promised = held_out(judged, unlabelled=pile, teacher=teacher)
    assert honest < alone + 0.05 and promised
    # With one paper less the folds are not the teacher's, and the leak shows.
    leaked, promised = held_out(judged[1:], unlabelled=pile, teacher=teacher)
    assert leaked > alone + 0.1 and not promised


def test_relevant_papers_in_the_background_are_not_learnt_as_irrelevant(tiny_vectors):
    """Most of the rare words of relevant papers stand only in those that hide."""
    rng = random.Random(0)
    rare = {
        label: ["".join(rng.choices("bcdfgklmnprtvz", k=7)) for _ in range(100)] for label in NEW
    }
    accepted = papers(140, 0, TELLING, TELLING, rare)[1::2]
    hidden = papers(400, 1, TELLING, TELLING, rare)[1::2]
    background = [
        replace(p, label=None) for p in hidden + papers(600, 2, TELLING, TELLING, rare)[::2]
    ]
    shown = {word for paper in accepted for word in paper.title.split()}
    new = [Record(title=w, label=label) for label in rare for w in rare[label] if w not in shown]
    options = {"relevant": accepted, "model": "linear", "vectors": tiny_vectors}
    assert auc(pubsift.train(irrelevant=background, **options), new) < 0.45
    for given in ("background", "unlabelled"):
        model = pubsift.train(**options, **{given: background})
        assert auc(model, new) > 0.65
        assert pubsift.evaluate(model, papers(600, 4, TELLING, TELLING), recall=0.95).recall >= 0.95


@pytest.mark.parametrize("share", [0.0, 0.1, 0.3])
def test_the_hidden_share_is_estimated(share):
    rng = np.random.default_rng(0)
    background = rng.normal(size=3000) + 4 * (np.arange(3000) < share * 3000)
    assert hidden_share(rng.normal(4, size=500), background) == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"self_train": True}, "Give `unlabelled`"),
        ({"teacher": "ppi", "self_train": True, "unlabelled": {"title": "A"}}, "Give one of them"),
        ({"self_train": True, "unlabelled": invented(2, 2)[:1]}, "no paper is left to label"),
        ({"start_from": "ppi", "vectors": "my.vec"}, "Leave out `vectors`"),
        ({"start_from": "ppi", "model": "character"}, "holds no character"),
        ({"start_from": "ppi", "model": "hrnn", "settings": {"hidden": 3}}, "change the layers"),
        ({"start_from": "absent.model"}, "no such model file"),
        ({"encoder": "some/encoder"}, "`encoder` is for"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(PubsiftError, match=message):
        pubsift.train(invented(10, 10), **options)


def test_the_command_line_adapts_and_distils_and_spares_the_source(model_file, new_file, tmp_path):
    pubsift.write(invented(20, 20, seed=2), tmp_path / "pile.csv")
    taught = "--unlabelled", "pile.csv", "--teacher", model_file
    result = run("train", new_file, "--start-from", model_file, *taught, "-o", "m", cwd=tmp_path)
    assert "also learnt from 40 unlabelled papers" in result.stderr
    assert auc(pubsift.load(tmp_path / "m"), invented(50, 50, seed=3)) > 0.95
    before = (tmp_path / "m").read_bytes()
    assert run("train", new_file, "--start-from", "m", "-o", "m", cwd=tmp_path).returncode
    assert (tmp_path / "m").read_bytes() == before
