from dataclasses import replace

import numpy as np
import pytest
from helpers import invented

import pubsift
from pubsift import PubsiftError, Record
from pubsift.triage.training.dataset import training_set
from pubsift.triage.training.recipe import Recipe


def runs(recipe, relevant, irrelevant):
    return {each.name: each.runs for each in recipe.candidates(min(relevant, irrelevant))}


@pytest.mark.parametrize(
    ("recipe", "relevant", "irrelevant", "networks"),
    [
        (Recipe(effort="quick"), 1700, 2300, {}),
        (Recipe(), 30, 2000, {}),
        (Recipe(), 1700, 2300, {"hrnn": 3}),
        (Recipe(effort="best", encoder="none"), 10, 200, {}),
        (Recipe(effort="best"), 10, 200, {"embedding": 5}),
        (Recipe(effort="best"), 30, 200, {"hrnn": 5, "capsule": 5, "cnn": 5, "embedding": 5}),
        (
            Recipe(effort="best"),
            300,
            400,
            {"hrnn": 3, "capsule": 3, "cnn": 1, "embedding": 5, "transformer": 1},
        ),
        (Recipe(model="hrnn"), 1700, 2300, {"hrnn": 1}),
        (Recipe(model="hrnn"), 10, 200, {"hrnn": 5}),
        (Recipe(model="cnn", networks=2), 1700, 2300, {"cnn": 2}),
    ],
)
def test_the_plan_follows_the_effort_and_the_number_of_labels(
    recipe, relevant, irrelevant, networks, tiny_encoder, monkeypatch
):
    monkeypatch.setenv("PUBSIFT_DEVICE", "cpu")
    if recipe.effort == "best" and not recipe.encoder:
        recipe = replace(recipe, encoder=str(tiny_encoder))
    assert runs(recipe, relevant, irrelevant) == {"linear": 5} | networks


def test_auto_takes_the_network_where_only_word_order_tells(tiny_vectors):
    rng = np.random.default_rng(0)
    papers = []
    for place in range(280):
        ends = ["mutant", "diet"] if place % 2 else ["diet", "mutant"]
        middle = " ".join(rng.choice(["cells", "were", "grown", "tissue", "group"], 6))
        title = f"the {ends[0]} the {middle} the {ends[1]} the"
        papers.append(Record(id=str(place), title=title, label=place % 2))
    model = pubsift.train(papers[:240], vectors=tiny_vectors)
    assert "Chose hrnn (3 networks)" in model.summary
    assert pubsift.evaluate(model, papers[240:]).roc_auc > 0.95


def test_auto_stops_after_one_trial_where_networks_add_nothing(tiny_vectors):
    heard = []
    model = pubsift.train(
        invented(120, 120), vectors=tiny_vectors, progress=lambda *news: heard.append(news)
    )
    assert "Chose linear." in model.summary
    assert "too little to train more" in model.summary
    assert {what[:9] for what, _ in heard if "epoch" in what} == {"hrnn, 1/3"}
    assert heard[-1][1] == pytest.approx(1)


def test_best_effort_blends_families_that_each_see_half(tiny_vectors, tiny_encoder):
    """Word order tells in some papers, and in the others a word that has no vector."""
    rng = np.random.default_rng(0)
    papers = []
    for place in range(400):
        label, words = place % 2, rng.choice(["cells", "were", "grown", "tissue", "group"], 6)
        ends = ["mutant", "diet"][:: 1 if label else -1] if place % 4 < 2 else ["we", "we"]
        rare = "zzz" if place % 4 < 2 else ("quelline", "zorbin")[label]
        title = f"the {ends[0]} the {' '.join(words)} the {ends[1]} the {rare}"
        papers.append(Record(id=str(place), title=title, label=label))
    options = {"vectors": tiny_vectors, "networks": 2}
    best = pubsift.train(papers[:300], effort="best", encoder=tiny_encoder, **options)
    assert "so it is blended in" in best.summary
    assert pubsift.evaluate(best, papers[300:]).roc_auc > 0.98
    for alone in ("linear", "hrnn"):
        model = pubsift.train(papers[:300], model=alone, **options)
        assert pubsift.evaluate(model, papers[300:]).roc_auc < 0.93


@pytest.mark.parametrize(("kind", "irrelevant"), [("auto", 990), ("hrnn", 190)])
def test_ten_relevant_papers_among_many_are_enough(kind, irrelevant):
    model = pubsift.train(invented(10, irrelevant), model=kind)
    new = invented(40, 400, seed=1)
    result = pubsift.evaluate(model, new, recall=0.95)
    assert result.roc_auc > 0.9
    assert result.recall >= 0.74
    summary = model.rank(new).summary
    assert "at least 0.741 with 95% confidence" in summary
    assert "takes at least 59" in summary


@pytest.mark.parametrize("kind", ["linear", "hrnn"])
def test_two_papers_of_each_class_train_with_a_warning(kind, tiny_vectors, caplog):
    model = pubsift.train(invented(2, 2), model=kind, vectors=tiny_vectors)
    assert "rough" in caplog.text
    assert np.isfinite(model.score(invented(3, 3, seed=1))).all()


def test_scores_are_calibrated_and_the_recall_is_kept(model):
    new = invented(800, 1200, seed=1, noise=0.2)
    labels, scores = np.array([paper.label for paper in new]), model.score(new)
    for half in (scores < 0.5, scores >= 0.5):
        assert scores[half].mean() == pytest.approx(labels[half].mean(), abs=0.06)
    assert 0.8 <= pubsift.evaluate(model, new, recall=0.8).recall < 0.93


def test_copies_share_a_fold_count_once_and_conflicts_are_reported(caplog):
    papers = invented(30, 30)
    copies = [replace(p, id="", pmid=None, title=p.title.upper()) for p in papers[:20]]
    dataset = training_set([*papers, *copies, replace(papers[25], label=0)], [], 0, "")
    np.testing.assert_array_equal(dataset.slices[60:], dataset.slices[[*range(20), 25]])
    assert dataset.counted.sum() == 61
    assert "duplicates of 21 papers" in caplog.text
    assert (
        f"Conflicting labels on 1 paper, judged both relevant and irrelevant: {papers[25].id}"
        in caplog.text
    )


def test_copies_do_not_make_random_labels_look_learnable(tiny_vectors):
    model = pubsift.train(invented(40, 40, noise=1.0) * 3, model="linear", vectors=tiny_vectors)
    assert "not clearly better than chance" in model.summary


def test_a_background_can_stand_in_for_rejected_papers(tiny_vectors, caplog):
    accepted = invented(30, 0)
    background = [replace(p, label=None) for p in [*invented(0, 90, seed=2), accepted[0]]]
    model = pubsift.train(relevant=accepted, background=background, vectors=tiny_vectors)
    assert "30 relevant, 0 irrelevant, 90 background" in model.summary
    assert "Left out 1 background paper" in caplog.text
    assert model.prevalence == 0.25
    assert pubsift.evaluate(model, invented(20, 20, seed=1)).roc_auc > 0.95


def test_a_background_beside_rejected_papers_teaches_the_model_but_leaves_its_prevalence():
    def off_topic(seed):
        papers = invented(60, 0, seed)
        return [replace(p, abstract=p.abstract + " Beetles graze upland meadows.") for p in papers]

    judged = invented(40, 60)
    without, aided = pubsift.train(judged), pubsift.train(judged, background=off_topic(3))
    assert aided.prevalence == without.prevalence == 0.4
    assert len(aided.rank(off_topic(4)).kept) < 20 < 40 < len(without.rank(off_topic(4)).kept)


def test_labels_from_the_top_of_a_ranking_carry_no_promise(model, tmp_path, tiny_vectors):
    ranking = model.rank(invented(60, 140, seed=1, noise=0.5))
    pubsift.write(
        [replace(p, label=None) if p.rank > 90 else p for p in ranking], tmp_path / "a.csv"
    )
    for again in (
        pubsift.train(tmp_path / "a.csv", vectors=tiny_vectors),
        pubsift.train(invented(20, 20), vectors=tiny_vectors, ranked_order=True),
    ):
        assert "no recall promise" in again.rank(invented(2, 2)).summary
    assert "no recall promise" not in ranking.summary


def test_progress_only_moves_forward_and_ends_whole(tiny_vectors):
    heard = []
    pubsift.train(
        invented(20, 20), vectors=tiny_vectors, progress=lambda _, done: heard.append(done)
    )
    assert np.diff(heard).min() > -1e-9
    assert (heard[0], heard[-1]) == pytest.approx((0, 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "hrn"}, "Did you mean 'hrnn'"),
        ({"effort": "hard"}, "quick, standard, best"),
        ({"model": "linear", "preset": "paper"}, "no preset of the model 'linear'"),
        ({"seed": -1}, "seed must be"),
        ({"networks": 6}, "from 1 to 5"),
    ],
)
def test_a_wrong_option_names_the_right_ones(options, message):
    with pytest.raises(PubsiftError, match=message):
        pubsift.train(invented(5, 5), **options)
