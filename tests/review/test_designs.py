"""The ready-made model's study designs in a project."""

import shutil
from pathlib import Path

import pytest
from sorting import DESIGNS, in_topics, unsorted

import pubsift
from pubsift import Project, PubsiftError, Record


@pytest.fixture
def mixed(project):
    project.add([*unsorted(in_topics(4)), *DESIGNS.values(), Record(title="A trial in rats")])
    return project


def test_scores_and_filters_are_those_of_the_model_and_are_no_votes(mixed):
    model, records = pubsift.load("study-design"), mixed.records(scores=True)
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
    assert not [name for name in mixed.records(scores=True)[4].extra if "design" in name]
    with pytest.raises(PubsiftError, match="turned off"):
        mixed.records(sort="rct")


def test_scoring_designs_leaves_a_project_of_format_1_as_it_is(tmp_path):
    old = Path(__file__).parents[1] / "fixtures" / "review-1.pubsift"
    with Project(shutil.copy(old, tmp_path)) as project:
        project.review.designs.catch_up()
        assert "review_design_score:rct" in project.records(scores=True)[0].extra
    assert project.path.read_bytes() == old.read_bytes()
