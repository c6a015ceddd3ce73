"""The ready-made model's study designs in a project."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from sorting import DESIGNS, in_topics, unsorted

import pubsift
from pubsift import Project, PubsiftError, Record


@pytest.fixture
def mixed(project):
    project.add([*unsorted(in_topics(4)), *DESIGNS.values(), Record(title="A trial in rats")])
    return project


def in_order(papers):
    return [paper.record for paper in sorted(papers, key=lambda paper: paper.number)]


def test_an_export_that_asks_for_no_design_has_none_even_if_they_are_stored(mixed):
    mixed.judge(1, "relevant")
    mixed.judge(2, "irrelevant")
    mixed.review.designs.catch_up()
    fields = {name for record in mixed.records(scores=True) for name in record.extra}
    assert "review_score" in fields and not [name for name in fields if "design" in name]


def test_scoring_in_the_background_waits_for_a_reader_and_loses_no_score(mixed, monkeypatch):
    now, designs = [0.0], mixed.review.designs
    monkeypatch.setattr("pubsift.review.designs.time", SimpleNamespace(monotonic=lambda: now[0]))
    mixed.judge(1, "relevant")
    designs.score_in_background()
    assert designs.progress == (0, 8)
    now[0] += 1
    designs.score_in_background()
    assert designs.progress is None
    assert len(mixed.review.store.scores.of("study-design", "rct")) == 8


def test_scores_and_filters_are_those_of_the_model_and_are_no_votes(mixed):
    model, records = pubsift.load("study-design"), in_order(mixed.papers(sort="rct", scores=True))
    ranked = {record.id: record for record in model.rank(mixed.records(), recall=0.95).records}
    for design in DESIGNS:
        own = [record.extra[f"review_design_score:{design}"] for record in records]
        assert own == pytest.approx([ranked[r.id].scores[design] for r in records], abs=1e-4)
        kept = [record.id for record in records if design in ranked[record.id].kept_for]
        assert [record.id for record in mixed.records(design=design)] == kept
        assert mixed.records(sort=design)[0].id in (DESIGNS[design].id, records[-1].id)
    assert [record.extra["review_design"] for record in records[4:7]] == list(DESIGNS)
    assert mixed.history() == []


def test_a_filtered_queue_stays_out_of_the_stopping_test_and_takes_in_new_papers(project):
    project.add(DESIGNS["animal"])
    assert project.next(design="case-report") is None
    project.add(DESIGNS["case-report"])
    paper = project.next(design="Case report")
    project.judge(paper, "irrelevant")
    assert (paper.number, paper.chosen) == (2, "search")
    assert [(one.read, one.papers) for one in project.status().stopping.values()] == [(0, 1)]
    assert project.review.store.scores.of("study-design", "rct").keys() == {1, 2}


def test_an_unknown_design_is_refused_and_designs_can_be_turned_off(mixed):
    with pytest.raises(PubsiftError, match="Use one of: rct"):
        mixed.next(design="cohort")
    mixed.configure(designs=False)
    with pytest.raises(PubsiftError, match="turned off"):
        mixed.records(sort="rct")


def test_scoring_designs_leaves_a_project_of_format_1_as_it_is(tmp_path):
    old = Path(__file__).parents[1] / "fixtures" / "review-1.pubsift"
    with Project(shutil.copy(old, tmp_path)) as project:
        project.review.designs.catch_up()
        assert "review_design_score:rct" in project.records(sort="rct", scores=True)[0].extra
    assert project.path.read_bytes() == old.read_bytes()
