"""Merging records and merging copies keep every judgement, each with its reviewer."""

import shutil
from dataclasses import replace

import pytest
from helpers import SHARED, invented, needs_shared, unlabelled

import pubsift
from pubsift import Project, PubsiftError, Record
from pubsift.review.team import rename

LONG = "A longer abstract, which is the one that the merged paper shows."


def exported(project, name="status"):
    return [record.extra.get(f"review_{name}", "") for record in project.records()]


def merge(project, a, b, same=True):
    project.review.session().settle_duplicate(a, b, same)


def settle(project, paper, decision):
    project.review.session("Chair").judge([paper], decision, "search", settles=True)


@pytest.fixture
def twins(project):
    project.add([Record(title="Aspirin", abstract="Short."), Record(title="Yeast", abstract=LONG)])
    return project


@pytest.fixture
def copied(tmp_path):
    opened = []

    def copy(project, name="theirs.pubsift"):
        opened.append(Project(shutil.copy(project.path, tmp_path / name)))
        return opened[-1]

    yield copy
    for project in opened:
        project.close()


@pytest.mark.parametrize("second", ["skip", "unread", "relevant"])
def test_merged_twins_keep_the_inclusion_and_both_notes(twins, second):
    twins.judge(1, "relevant", note="dose", tags=["a"])
    twins.judge(2, second, note="age", tags=["b"])
    merge(twins, 1, 2)
    assert exported(twins) == ["relevant"]
    assert sorted(exported(twins, "note")[0].split("\n")) == ["age", "dose"]
    assert sorted(exported(twins, "tags")[0].split("; ")) == ["a", "b"]
    merge(twins, 1, 2, same=False)
    assert (exported(twins), exported(twins, "note")) == (["relevant", second], ["dose", "age"])


def test_an_imported_inclusion_outlives_its_twins_skip(twins):
    twins.add(relevant=twins.paper(1).record)
    twins.judge(2, "skip")
    merge(twins, 1, 2)
    assert exported(twins) == ["relevant"] and twins.next() is None


def test_a_judgement_of_a_merged_paper_stays_with_the_abstract_that_was_shown(twins):
    merge(twins, 1, 2)
    assert twins.paper(1).record.abstract == LONG
    twins.judge(1, "relevant")
    merge(twins, 1, 2, same=False)
    assert exported(twins) == ["unread", "relevant"]


def test_twins_that_one_reviewer_judged_apart_are_not_merged(twins):
    twins.judge(1, "relevant")
    twins.judge(2, "irrelevant")
    with pytest.raises(PubsiftError, match="hide a judgement"):
        merge(twins, 1, 2)


def test_a_merge_that_a_colleague_undid_is_undone_here(twins, copied):
    merge(twins, 1, 2)
    theirs = copied(twins)
    merge(theirs, 1, 2, same=False)
    theirs.judge(1, "relevant", reviewer="B")
    theirs.judge(2, "irrelevant", reviewer="B")
    twins.add(theirs)
    assert exported(twins) == ["relevant", "irrelevant"]


def test_a_pair_that_one_copy_merged_and_the_other_kept_apart_stays_apart(twins, copied):
    twins.add(Record(title="Zebrafish"))
    theirs = copied(twins)
    merge(twins, 1, 3, same=False)
    merge(twins, 1, 2)
    merge(theirs, 1, 2, same=False)
    twins.add(theirs)
    assert len(twins) == 3
    merge(twins, 1, 2)
    theirs.add(twins)
    assert len(theirs) == 2


def test_two_copies_without_names_are_two_readers(project, copied):
    project.add(unlabelled(invented(15, 16)))
    theirs, me = copied(project), project.review.session().reviewer
    for paper in range(1, 31):
        project.judge(paper, int(paper <= 12))
        theirs.judge(paper, int(3 <= paper <= 15))
    assert project.add(theirs).judgements == 30
    (agreement,) = project.status().agreements
    assert (agreement.papers, agreement.agreed, round(agreement.kappa, 2)) == (30, 25, 0.66)
    assert agreement.reviewers == (me, f"{me} (theirs)")

    theirs.judge(1, "relevant")
    theirs.judge(31, "relevant")
    project.add(copied(theirs, "theirs (1).pubsift"))
    (agreement,) = project.status().agreements
    assert agreement.agreed == 26 and exported(project)[30] == "relevant"
    assert project.next().number == 31  # which only the colleague has read

    theirs.add(project)
    assert exported(theirs) == exported(project)
    assert [one.kappa for one in theirs.status().agreements] == [agreement.kappa]
    before = project.path.read_bytes()
    assert project.add(theirs).known and project.path.read_bytes() == before


def test_three_copies_of_a_begun_review_are_three_readers(twins, copied):
    twins.judge(1, "relevant")
    copies = [copied(twins, f"{name}.pubsift") for name in "bc"]
    for project in (twins, *copies):
        project.judge(2, "irrelevant")
    twins.add(copies)
    assert [(one.papers, one.agreed) for one in twins.status().agreements] == [(1, 1)] * 3


def test_a_copy_can_be_said_to_be_my_own(twins, copied):
    laptop, me = copied(twins, "laptop.pubsift"), twins.review.session().reviewer
    laptop.judge(1, "relevant")
    twins.add(laptop, reviewer=me)
    laptop.judge(2, "irrelevant")
    twins.add(laptop)
    assert exported(twins, "by") == [me, me] and twins.next() is None


def test_a_judgement_from_before_the_copy_that_is_changed_there_is_named(twins, copied, caplog):
    twins.judge(1, "relevant")
    theirs = copied(twins)
    theirs.judge(1, "irrelevant")
    twins.add(theirs)
    assert exported(twins)[0] == "irrelevant" and "has changed 1 judgement" in caplog.text


def test_one_name_with_two_answers_is_a_conflict_until_they_judge_again(twins, copied):
    laptop = copied(twins)
    twins.judge(1, "relevant", reviewer="Ann", note="here")
    laptop.judge(1, "irrelevant", reviewer="ann", note="there")
    twins.add(laptop)
    assert exported(twins)[0] == "conflict" and list(twins.status().stopping) == ["Ann"]
    twins.review.session("Ann").judge([1], None, "search", tags=["only a tag"])
    assert exported(twins)[0] == "conflict"
    twins.judge(1, "irrelevant", reviewer="Ann")
    assert exported(twins)[0] == "irrelevant"
    assert sorted(exported(twins, "note")[0].split("\n")) == ["here", "there"]


def test_settlements_that_differ_reopen_the_conflict_and_invent_nobody(twins, copied):
    twins.judge(1, "relevant", reviewer="A")
    twins.judge(1, "irrelevant", reviewer="B")
    theirs = copied(twins)
    settle(twins, 1, "relevant")
    settle(theirs, 1, "irrelevant")
    twins.add(theirs)
    assert exported(twins)[0] == "conflict" and list(twins.status().stopping) == ["A", "B"]
    settle(twins, 1, "relevant")
    theirs.add(twins)
    assert exported(twins)[0] == exported(theirs)[0] == "relevant"


def test_a_settlement_gives_way_when_the_reviewers_agree_on_the_opposite(twins):
    twins.judge(1, "relevant", reviewer="A")
    twins.judge(1, "irrelevant", reviewer="B")
    settle(twins, 1, "irrelevant")
    twins.judge(1, "relevant", reviewer="A", note="still think so")
    assert exported(twins)[0] == "irrelevant"
    twins.judge(1, "relevant", reviewer="B")
    assert exported(twins)[0] == "relevant"
    settle(twins, 1, "irrelevant")  # now in view of that agreement
    assert exported(twins)[0] == "irrelevant"


def test_a_note_on_an_imported_paper_is_its_writers_own_and_no_vote(project):
    project.add(invented(1, 1))
    ann, bob = map(project.review.session, ("Ann", "Bob"))
    ann.judge([1], None, "search", note="mine")
    assert (ann.judgement(1).note, ann.judgement(1).decision) == ("mine", "relevant")
    assert bob.judgement(1).note == ""
    project.judge(1, "irrelevant", reviewer="Bob")
    assert (exported(project)[0], exported(project, "note")[0]) == ("irrelevant", "mine")


def test_a_rename_reaches_later_work_in_a_copy_and_frees_the_old_name(twins, copied):
    twins.judge(1, "relevant", reviewer="bob")
    theirs = copied(twins)
    assert rename(twins.review.store, "Bob", "Robert") == ("Robert", False)
    theirs.judge(2, "relevant", reviewer="bob")
    twins.add(theirs)
    theirs.add(twins)
    assert exported(twins, "by") == exported(theirs, "by") == ["Robert", "Robert"]
    assert twins.next("bob") is not None


@pytest.mark.parametrize("ending", ["csv", "xlsx", "ris", "bib", "jsonl", "xml"])
def test_an_export_with_repeated_ids_is_known_again(project, tmp_path, ending):
    for titles in (["Aspirin in stroke", "Sleep"], ["Yeast kinases", "Migraine"]):
        project.add([Record(id=str(n), title=title) for n, title in enumerate(titles, start=1)])
    project.export(path := tmp_path / f"out.{ending}")
    assert project.add(path).known and len(project) == 4
    with Project(tmp_path / "other.pubsift") as other:
        other.add(project.paper(1).record)
        assert [other.add(path).papers, other.add(path).papers, len(other)] == [3, 0, 4]


def test_editorials_of_different_issues_stay_apart_in_one_file_or_several(project):
    first = Record(title="Editorial", journal="Nursing Today", year=2020, volume="12", pages="1")
    for issues in ("1", "2", "345", "2"):
        project.add([replace(first, issue=issue) for issue in issues])
    assert [record.issue for record in project.records()] == list("12345")


@needs_shared
def test_add_merges_just_what_dedupe_merges(tmp_path):
    for place, names in enumerate((["issues.ris"], ["x.csv", "y.csv"])):
        files = [SHARED / "faults" / "other" / name for name in names]
        with Project(tmp_path / f"{place}.pubsift") as project:
            written = pubsift.convert(files, tmp_path / f"{place}.jsonl", dedupe=True)
            assert project.add(files).papers == written.papers == 3 + place
