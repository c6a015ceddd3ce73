import shutil

from helpers import invented, unlabelled

from pubsift import Project


def screen(project, number, reviewer=None):
    for _ in range(number):
        paper = project.next(reviewer)
        project.judge(paper, int(int(paper.record.pmid) % 1000 < 5), reviewer=reviewer)


def test_a_rounds_result_is_kept_when_the_next_begins(project):
    project.add(unlabelled(invented(5, 55)), relevant=invented(1, 0, seed=3))
    project.configure(missed=4)
    screen(project, 45)
    result = project.status().stopping
    assert all(one.may_stop for one in result.values())

    assert "is kept" in str(project.add(unlabelled(invented(2, 8, seed=1))))
    project.configure(recall=0.9)
    screen(project, 3)
    status = project.status()
    assert status.earlier_stopping == {1: result}
    assert "In search round 1, the" in status.methods and "rejected 5 or more" in status.methods
    assert "In search round 2, the" in status.methods and "below 90%" in status.methods


def test_known_papers_are_no_round(project):
    project.add(relevant=invented(2, 0, seed=3))
    assert "search round" not in project.status().methods
    project.add(unlabelled(invented(5, 15)))
    screen(project, 4)
    project.add(relevant=invented(2, 0, seed=4))
    status = project.status()
    assert "in 1 search round," in status.methods and not status.earlier_stopping
    assert [one.read for one in status.stopping.values()] == [4]


def test_a_colleagues_result_arrives_after_the_round_is_over(project, tmp_path):
    project.add(unlabelled(invented(5, 15)))
    with Project(shutil.copy(project.path, tmp_path / "copy.pubsift")) as copy:
        screen(copy, 7, "B")
    screen(project, 4, "A")
    project.add(unlabelled(invented(2, 2, seed=1)))
    project.add(copy.path)
    results = project.status().earlier_stopping[1]
    assert {name: result.read for name, result in results.items()} == {"A": 4, "B": 7}
