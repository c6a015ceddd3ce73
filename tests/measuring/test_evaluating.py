import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import invented, run
from sklearn import metrics as reference

import pubsift
from pubsift import PubsiftError

NEW = invented(30, 40, seed=1, noise=0.2)


@pytest.fixture(scope="module")
def papers(with_topics):
    return with_topics(NEW)


@pytest.fixture(scope="module")
def result(topic_model, papers):
    return pubsift.evaluate(topic_model, papers)


def as_columns(papers, topics):
    return [
        replace(paper, extra={topic: int(topic in paper.extra["topics"]) for topic in topics})
        for paper in papers
    ]


def test_topics_and_their_averages_are_scikit_learns(topic_model, papers, result):
    topics, ranked = topic_model.topics, topic_model.rank(papers, recall=None)
    truth = np.array([[t in paper.extra["topics"] for t in topics] for paper in ranked])
    scores = np.array([[paper.scores[t] for t in topics] for paper in ranked])
    kept = np.array([[t in paper.kept_for for t in topics] for paper in ranked])
    each = [result.topics[topic].average_precision for topic in topics]
    assert each == pytest.approx(reference.average_precision_score(truth, scores, average=None))
    for kind in ("macro", "micro"):
        figures = getattr(result, kind)
        ap = reference.average_precision_score(truth, scores, average=kind)
        assert figures.average_precision == pytest.approx(ap)
        assert figures.f1 == pytest.approx(reference.f1_score(truth, kept, average=kind))
        assert figures.intervals["f1"][0] < figures.f1 < figures.intervals["f1"][1]


def test_topics_may_be_in_a_named_column_in_a_column_each_or_in_a_file_each(
    topic_model, papers, result
):
    renamed = [replace(p, extra={"kinds": "; ".join(p.extra["topics"]).upper()}) for p in papers]
    listed = {t: [p for p in papers if t in p.extra["topics"]] for t in topic_model.topics}
    assert pubsift.evaluate(topic_model, renamed, topics="kinds").macro == result.macro
    assert pubsift.evaluate(topic_model, as_columns(papers, topic_model.topics)) == result
    assert pubsift.evaluate(topic_model, relevant=listed).macro.f1 == pytest.approx(result.macro.f1)


def test_one_topic_is_measured_like_a_model_without_topics(topic_model, model, papers, result):
    assert pubsift.evaluate(topic_model, papers, topic="binding") == result.topics["Binding"]
    assert pubsift.evaluate(topic_model, NEW, topic="Binding") == result.topics["Binding"]
    assert pubsift.evaluate(model, papers, topic="Binding") == pubsift.evaluate(model, NEW)


def test_a_topic_that_cannot_be_measured_is_reported_and_spoils_no_other(topic_model, papers):
    rows = as_columns(papers, ["Binding", "survey", "rare", "unheard"])
    for row in rows[:10]:
        del row.extra["Binding"]
    rows[40:] = [replace(row, extra=row.extra | {"survey": ""}) for row in rows[40:]]
    rows[30:40] = [replace(row, extra=row.extra | {"survey": 0}) for row in rows[30:40]]

    result = pubsift.evaluate(
        topic_model, rows, label_column=["Binding", "survey", "rare", "unheard"]
    )

    alone = pubsift.evaluate(topic_model, NEW[10:], topic="Binding")
    assert (result.topics["Binding"].papers, result.macro.f1) == (60, alone.f1)
    survey = result.topics["survey"]
    assert (survey.papers, survey.relevant, survey.recall) == (40, 0, None)
    assert result.micro.kept == alone.kept + survey.kept
    assert result.left_out.keys() == {"survey", "language", "rare", "unheard"}
    assert "it has no model" in result.left_out["rare"]
    assert "as the model has no such topic: 'unheard'" in str(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_rule_for_one_topic_changes_only_that_topic(topic_model, papers, result):
    ruled = pubsift.evaluate(topic_model, papers, rules=["for survey: always keep phrase cells"])
    assert ruled.topics["Binding"] == result.topics["Binding"]
    effect = ruled.topics["survey"].rules[0]
    gained = effect["relevant_gained"] + effect["irrelevant_gained"]
    assert ruled.topics["survey"].kept - result.topics["survey"].kept == gained > 0


def test_a_comparison_has_each_models_own_figures_and_their_difference(model, topic_model):
    both = pubsift.evaluate(model, NEW, against=topic_model, topic="language")
    other = pubsift.evaluate(topic_model, NEW, topic="language")
    assert replace(both, against=None) == pubsift.evaluate(model, NEW)
    assert (both.against.f1, both.against.intervals) == (other.f1, other.intervals)
    assert both.against.differences["roc_auc"] == pytest.approx(both.roc_auc - other.roc_auc)
    assert both.against.difference_intervals["roc_auc"][0] > 0
    assert "clearly better than language in: Average precision" in str(both)


def test_pairing_makes_the_interval_of_a_difference_narrower(model, ranked_model):
    result = pubsift.evaluate(model, invented(60, 60, seed=2, noise=0.3), against=ranked_model)
    paired, own = result.against.difference_intervals["roc_auc"], result.intervals["roc_auc"]
    assert np.ptp(paired) < np.ptp(own)


def test_a_breakdown_takes_numbers_lists_unknown_columns_and_gaps(model, tmp_path):
    papers = [
        replace(
            paper,
            year=[2021, 1999, None][n % 3],
            mesh=["Humans", "Mice"][: 1 + n % 2],
            extra={"Our Batch": "A" if n < 10 else "b; B"},
        )
        for n, paper in enumerate(NEW)
    ]
    pubsift.write(papers, tmp_path / "test.csv")
    by = pubsift.evaluate(model, tmp_path / "test.csv", by=["Year", "mesh", "our_batch"]).by

    sizes = [[(value, one.papers) for value, one in groups.items()] for groups in by.values()]
    assert sizes == [
        [("1999", 23), ("2021", 24), ("(missing)", 23)],
        [("Humans", 70), ("Mice", 35)],
        [("b", 60), ("A", 10)],
    ]
    alone = pubsift.evaluate(model, papers[1::3])
    assert by["Year"]["1999"].to_dict().items() <= alone.to_dict().items()
    assert by["our_batch"]["A"].average_precision is None
    assert by["our_batch"]["A"].recall == by["our_batch"]["A"].kept / 10


def test_papers_with_a_full_text_are_reported_and_can_be_measured_apart(model, caplog):
    papers = [replace(p, body={"Methods": "Cells were grown."}) for p in NEW[::2]] + NEW[1::2]
    groups = pubsift.evaluate(model, papers, by="full text").by["full text"]
    assert groups["present"].f1 == pubsift.evaluate(model, NEW[::2]).f1
    assert "35 papers came with a full text, but the model scores titles" in caplog.text


def test_the_smallest_of_many_groups_are_pooled(model):
    groups = pubsift.evaluate(model, NEW, by="pmid").by["pmid"]
    assert (len(groups), groups["(10 more)"].papers) == (61, 10)


def test_labels_or_models_that_do_not_fit_are_refused(model, topic_model, papers):
    for call, message in [
        (lambda: pubsift.evaluate(topic_model, NEW), "these labels name none"),
        (lambda: pubsift.evaluate(model, papers, topics="topics"), "the model has none"),
        (lambda: pubsift.evaluate(model, NEW, against=topic_model), "Only one of the two"),
        (lambda: pubsift.evaluate(topic_model, papers, topic="surveys"), "Did you mean 'survey'"),
        (lambda: pubsift.evaluate(topic_model, papers[:1]), "no topic can be measured"),
        (lambda: pubsift.evaluate(model, NEW, by="yaer"), "no judged paper has a value in 'yaer'"),
    ]:
        with pytest.raises(PubsiftError, match=message):
            call()


def test_columns_can_be_named_in_python(model):
    rows = [{"head": p.title, "body": p.abstract, "verdict": p.label} for p in NEW]
    options = {"title_column": "head", "abstract_column": "body", "label_column": "verdict"}
    assert pubsift.evaluate(model, rows, **options).f1 == pubsift.evaluate(model, NEW).f1


def test_the_command_reads_topics_from_a_pipe_and_writes_their_page(
    topic_model, papers, result, tmp_path, open_page
):
    hostile = "<b>$x^$"
    topic_model.save(tmp_path / "m.model")
    pubsift.write([replace(paper, journal=hostile) for paper in papers], tmp_path / "test.jsonl")
    options = ["--against", "m.model", "--by", "journal", "--json", "--report", "r.html"]
    text = (tmp_path / "test.jsonl").read_text()
    printed = json.loads(run("evaluate", "m.model", "-", *options, cwd=tmp_path, stdin=text).stdout)

    assert printed["macro"]["f1"] == printed["macro"]["against"]["f1"] == result.macro.f1
    assert printed["by"]["journal"][hostile]["f1"] == result.micro.f1
    assert printed["topics"]["survey"]["against"]["differences"]["recall"] == 0
    page = open_page(tmp_path / "r.html")
    assert f"{result.macro.f1:.3f}" in page.get_by_role("row", name="Macro").first.inner_text()
    assert page.get_by_role("rowheader", name=hostile).first.is_visible()
    page.locator("summary", has_text="survey").click()
    assert page.locator("details[open] img").count() == 3
    page.set_viewport_size({"width": 400, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
