import shutil
from dataclasses import replace

from helpers import invented, unlabelled

from pubsift import Project
from pubsift.review.importing import withdraw


def take_back(project, added, withdrawn=True):
    (number,) = added.imports
    return withdraw(project.review.store, number, withdrawn)


def test_labels_dropped_by_mistake_go_and_the_papers_stay(project):
    project.add(papers := unlabelled(invented(3, 3)))
    before = project.records()
    added = project.add(irrelevant=papers)
    assert project.next() is None
    assert "0 papers and 6 judgements" in take_back(project, added)
    assert project.records() == before and project.history() == []
    assert project.add(relevant=papers).judgements == 6


def test_a_withdrawn_search_takes_its_round_and_its_duplicates_along(project):
    project.add(papers := unlabelled(invented(3, 3)))
    project.judge(project.next(), "relevant")
    before = project.records(), project.status()
    later = [replace(papers[0], id="again"), *unlabelled(invented(2, 2, seed=1))]
    added = project.add(later)
    assert (added.round, len(project)) == (2, 10)
    take_back(project, added)
    assert (project.records(), project.status()) == before
    assert project.search(later[1].pmid) == [] and project.next().number <= 6
    again = project.add(later)
    assert (again.records, again.papers, again.round) == (5, 4, 2)


def test_a_judged_paper_stays_when_its_file_is_withdrawn(project):
    added = project.add(unlabelled(invented(2, 2)))
    project.judge(3, "relevant", note="keep")
    assert "Kept 1 record" in take_back(project, added)
    assert [record.extra["review_note"] for record in project.records()] == ["keep"]
    assert project.status().total.records == 1
    project.undo()
    assert len(project) == 0
    take_back(project, added, withdrawn=False)
    assert len(project) == 4


def test_a_paper_that_is_withdrawn_while_it_is_read_keeps_its_judgement(project):
    added = project.add(unlabelled(invented(2, 2)))
    paper = project.next()
    take_back(project, added)
    project.judge(paper, "relevant")
    assert [record.label for record in project.records()] == [1]


def test_a_paper_that_another_file_has_too_stays_and_is_merged_again(project):
    papers = unlabelled(invented(2, 2))
    first = project.add(papers)
    take_back(project, first)
    copies = [replace(paper, id=f"e{n}") for n, paper in enumerate(papers[:2])]
    assert project.add(copies).papers == 2
    project.judge(project.next(), "relevant")
    take_back(project, first, withdrawn=False)
    assert (len(project), project.status().total.included) == (4, 1)


def test_a_withdrawal_reaches_copies_and_they_do_not_bring_the_file_back(project, tmp_path):
    project.add(unlabelled(invented(2, 2)))
    added = project.add(irrelevant=invented(1, 1, seed=1))
    with Project(shutil.copy(project.path, tmp_path / "theirs.pubsift")) as theirs:
        take_back(project, added)
        project.add(theirs)
        theirs.add(project)
        assert len(project) == len(theirs) == 4


def test_a_colleagues_copy_is_withdrawn_here_only_and_can_come_again(project, tmp_path):
    project.add(unlabelled(invented(2, 2)))
    project.judge(1, "relevant")
    before = project.records()
    with Project(shutil.copy(project.path, tmp_path / "theirs.pubsift")) as theirs:
        theirs.add(invented(1, 1, seed=1))
        theirs.judge(1, "irrelevant")
        theirs.review.session().settle_duplicate(2, 3, True)
        own = theirs.records()
        take_back(project, project.add(theirs))
        assert project.records() == before
        assert theirs.add(project).known and theirs.records() == own
        project.add(theirs, reviewer="Bob")
    assert len(project) == 5 and project.records()[0].extra["review_by"] == "Bob"


def test_known_papers_open_no_round_and_are_none(project):
    project.add(relevant=invented(2, 0))
    assert project.add(unlabelled(invented(2, 2, seed=1))).round == 0
    project.judge(project.next(), "relevant")
    assert project.add(irrelevant=invented(0, 2, seed=2)).round == 0
    assert list(project.status().rounds) == [1]
