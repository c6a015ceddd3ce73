import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import TELLING, invented
from lxml import etree

import pubsift
from pubsift import PubsiftError, Record

NEW = invented(60, 90, seed=1, noise=0.2)
GERMAN = "Die Kinder wurden in der Schule nach der Ernährung befragt."


def test_a_ranking_is_best_first_with_the_kept_papers_on_top(model):
    ranking = model.rank(NEW, recall=0.8)
    scores, kept = [paper.score for paper in ranking], len(ranking.kept)
    assert [paper.rank for paper in ranking] == list(range(1, 151))
    assert scores == pytest.approx(sorted(model.score(NEW), reverse=True))
    assert [paper.keep for paper in ranking] == [True] * kept + [False] * (150 - kept)
    assert scores[kept - 1] >= model.threshold(0.8) > scores[kept]
    assert f"Keep {kept} of 150 papers" in ranking.summary
    assert "prevalence of 40%" in ranking.summary
    assert all(any(word in paper.why.lower() for word in TELLING[1]) for paper in ranking[:20])


def test_more_recall_keeps_more(model):
    kept = [len(model.rank(NEW, recall=recall).kept) for recall in (0.3, 0.8, 0.97, 1)]
    assert kept[0] < kept[1] < kept[2] < kept[3] == 150


def test_a_prevalence_rescales_scores_but_keeps_the_same_papers(model):
    usual, rare = model.rank(NEW), model.rank(NEW, prevalence=0.01)
    assert [(p.id, p.keep) for p in usual] == [(p.id, p.keep) for p in rare]
    odds = [np.array([p.score / (1 - p.score) for p in ranking]) for ranking in (usual, rare)]
    np.testing.assert_allclose(odds[1] / odds[0], (0.01 / 0.99) / (0.4 / 0.6))
    assert "prevalence of 1%" in rare.summary


def test_the_order_of_the_file_breaks_no_tie(model):
    twins = [Record(id=str(n), title="The same title") for n in range(30)]
    assert [p.id for p in model.rank(twins)] == [p.id for p in model.rank(twins[::-1])]


def test_papers_without_an_english_abstract_are_scored_marked_and_can_be_kept(model):
    title = "Survey of diet of school nurses"
    papers = [
        Record(id="none", title=title),
        Record(id="placeholder", title=title, abstract="[No abstract available]"),
        Record(id="text", title=title, abstract=GERMAN),
        Record(id="field", title=title, abstract="A survey of diet.", language="ger"),
        Record(id="plain", title=title, abstract="A survey of diet.", language="English"),
    ]
    assert {paper.id: paper.unsure for paper in model.rank(papers)} == {
        "none": "no abstract",
        "placeholder": "no abstract",
        "text": "not in English",
        "field": "not in English",
        "plain": "",
    }
    assert model.rank(papers, recall=0.8).kept == []
    assert len(model.rank(papers, recall=0.8, keep_unsure=True).kept) == 4


@pytest.mark.parametrize("options", [{"recall": 95}, {"recall": 0}, {"prevalence": float("nan")}])
def test_a_share_outside_0_and_1_is_refused(model, options):
    with pytest.raises(PubsiftError, match="between 0 and 1"):
        model.rank(NEW, **options)


def submitted(path):
    if path.suffix == ".json":
        return [(d["id"], d["infons"]) for d in json.loads(path.read_text())["documents"]]
    return [
        (d.findtext("id"), {infon.get("key"): infon.text for infon in d.findall("infon")})
        for d in etree.parse(path).findall("document")
    ]


@pytest.mark.parametrize("name", ["run.json", "run.xml"])
def test_evaluate_agrees_with_biocreatives_rules_on_our_submission(model, tmp_path, name):
    pubsift.write(model.rank(NEW, recall=None), tmp_path / name)
    gold = {paper.id for paper in NEW if paper.label}
    answers = dict(submitted(tmp_path / name)[::-1])
    yes = {key for key, infons in answers.items() if infons["relevant"] == "yes"}
    order = sorted(answers, key=lambda k: float(answers[k]["confidence"]) * (-1 if k in yes else 1))
    ranks = [rank for rank, key in enumerate(order, start=1) if key in gold]

    result = pubsift.evaluate(model, NEW)

    precisions = [found / rank for found, rank in enumerate(ranks, start=1)]
    assert result.average_precision == pytest.approx(sum(precisions) / len(gold))
    assert result.precision == pytest.approx(len(yes & gold) / len(yes))
    assert result.recall == pytest.approx(len(yes & gold) / len(gold))


def test_an_evaluation_has_intervals_a_baseline_and_a_named_threshold(model):
    result = pubsift.evaluate(model, NEW)
    for name, (low, high) in result.intervals.items():
        assert low < getattr(result, name) < high
    assert result.baseline["f1"] == pytest.approx(2 * 0.4 / 1.4)
    assert (result.threshold_rule, result.threshold) == ("best held-out F1", model.threshold(None))
    assert pubsift.evaluate(model, NEW, recall=0.9).threshold_rule == "recall 0.9"


def test_test_papers_from_the_training_data_are_found_by_pmid_or_by_text(model, caplog):
    assert pubsift.evaluate(model, NEW).seen_in_training == 0
    assert caplog.text == ""
    one, other = invented(120, 180, noise=0.2)[:2]
    seen = [replace(one, abstract="Reworded."), replace(other, id="x", pmid=None)]
    assert pubsift.evaluate(model, [*NEW, *seen]).seen_in_training == 2
    assert "also in the training data" in caplog.text


def test_of_a_repeated_paper_the_first_counts(model):
    repeats = [replace(paper, label=0) for paper in NEW[:30]]
    assert pubsift.evaluate(model, [*NEW, *repeats]) == pubsift.evaluate(model, NEW)
