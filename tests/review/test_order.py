import json
import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import SHARED, assert_refused, invented, needs_shared, run, unlabelled
from scipy import sparse
from sklearn.svm import LinearSVC

import pubsift
from pubsift.review.order.svm import fit_svm


def mixed(relevant, irrelevant, **options):
    papers = invented(relevant, irrelevant, **options)
    return random.Random(0).sample(papers, len(papers))


def read(project, papers, number, reviewer=None):
    order = []
    for _ in range(number):
        paper = project.next(reviewer)
        order.append(paper.number - 1)
        project.judge(paper, papers[order[-1]].label, reviewer=reviewer)
    return order


@pytest.mark.parametrize("start", ["topic", "model", "paper"])
def test_each_kind_of_start_leads_to_relevant_papers(project, model_file, start):
    papers = mixed(10, 190)
    project.add(unlabelled(papers))
    assert project.next().chosen == "random"
    if start == "paper":
        project.add(relevant=invented(2, 0, seed=1))
    else:
        project.configure(**{start: model_file if start == "model" else "A mutant's binding"})
    assert project.next().chosen == "model"
    assert sum(papers[place].label for place in read(project, papers, 12)) >= 8


def test_judgements_overrule_a_model_that_is_wrong(project, model):
    papers = [replace(paper, label=1 - paper.label) for paper in mixed(150, 50)]
    project.add(unlabelled(papers), relevant=invented(0, 3, seed=1))
    project.configure(model=model)
    assert sum(papers[place].label for place in read(project, papers, 60)) >= 40


def test_skipped_papers_come_back_last(project):
    project.add(unlabelled(invented(1, 2)))
    project.judge(first := project.next(), "skip")
    for _ in range(2):
        paper = project.next()
        assert paper.number != first.number
        project.judge(paper, 0)
    assert project.next().number == first.number
    project.judge(first, 1)
    assert project.next() is None


def test_a_missing_abstract_gives_no_lift(project):
    """Not even where the relevant papers so far had none, and the abstracts only count against."""
    papers = [replace(p, title="A trial") for p in invented(3, 80)]
    project.add([replace(paper, abstract="") for paper in papers[:3]] + papers[3:23])
    project.add(unlabelled(papers[23:63]))
    project.add([replace(paper, abstract="", label=None) for paper in papers[63:]])
    first = []
    for _ in range(20):
        first.append(paper := project.next())
        project.judge(paper, "skip")
    assert all(paper.record.abstract for paper in first)


def test_a_reviewers_order_owes_nothing_to_another(project, tmp_path):
    papers = mixed(10, 50, noise=0.3)
    with pubsift.Project(tmp_path / "alone.pubsift") as alone:
        for one in (project, alone):
            one.add(unlabelled(papers))
        read(project, [replace(paper, label=1 - paper.label) for paper in papers], 30, "B")
        assert read(project, papers, 25, "A") == read(alone, papers, 25, "A")
        assert project.status().stopping["A"] == alone.status().stopping["A"]


def test_a_topic_opens_with_a_study_of_it_and_not_with_a_review(project):
    sentence = "Zebrafish fins regrow after injury."
    papers = unlabelled(invented(0, 40))
    papers[5] = replace(papers[5], title="Zebrafish fins: a systematic review", abstract=sentence)
    papers[9] = replace(papers[9], title="Zebrafish fins", abstract=f"{sentence} 12 of 30 did.")
    project.add(papers)
    project.configure(topic="Regrowth of the zebrafish fin: a systematic review")
    assert read(project, invented(0, 40), 2) == [9, 5]


def test_index_terms_count_where_papers_have_them():
    papers = [replace(p, mesh=["Mice" if p.label else "Humans"]) for p in mixed(15, 85, noise=1)]
    assert pubsift.simulate(papers).loss < 0.1
    assert pubsift.simulate([replace(paper, mesh=[]) for paper in papers]).loss > 0.2


def test_the_svm_has_liblinears_weights():
    rng = np.random.default_rng(0)
    blocks = [sparse.random(80, 200, 0.05, "csr", np.float32, 0), rng.random((80, 5), np.float32)]
    labels, costs = blocks[1][:, 0] > 0.7, rng.random(80, np.float32)
    expected = LinearSVC(tol=1e-6).fit(sparse.hstack(blocks), labels, costs).coef_[0]
    assert np.concatenate(fit_svm(blocks, labels, costs)) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("abstract", ["", "Die Zellen wurden mit der Methode geprüft."])
def test_papers_that_are_hard_to_rank_are_sampled_in_a_dry_spell(project, abstract):
    hard = [replace(paper, abstract=abstract) for paper in invented(0, 30, seed=1)]
    papers = mixed(10, 90) + hard
    project.add(unlabelled(papers), relevant=invented(1, 0, seed=2))
    project.configure(missed=3)
    drawn = []
    while not next(iter(project.status().stopping.values())).may_stop:
        project.judge(paper := project.next(), papers[paper.number - 1].label)
        drawn += [paper.number] if paper.chosen == "random" else []
    unread = [record.abstract == abstract for record in project.records("unread")]
    assert drawn and min(drawn) > 100
    assert len(unread) > 40 and sum(unread) / 30 == pytest.approx(len(unread) / 120, abs=0.06)


@pytest.mark.parametrize("bare", [0, 25])
def test_a_replay_reads_in_the_order_of_a_project(project, bare):
    papers = mixed(10, 50, noise=0.3) + [replace(p, abstract="") for p in invented(0, bare, seed=1)]
    result = pubsift.simulate(papers)
    assert [papers[place].label for place in result.order[:2]] == [1, 0]
    project.add(
        [p if n in result.order[:2] else replace(p, label=None) for n, p in enumerate(papers)]
    )
    assert read(project, papers, result.stopped_at - 3) == result.order[2 : result.stopped_at - 1]
    assert [test.may_stop for test in project.status().stopping.values()] == [False]
    read(project, papers, 1)
    assert [test.may_stop for test in project.status().stopping.values()] == [True]


def test_a_replay_sees_no_label_before_it_picks_the_paper():
    papers = mixed(15, 65, noise=0.3)
    order = pubsift.simulate(papers, seed=3).order
    hidden = [p if n in order[:20] else replace(p, label=1 - p.label) for n, p in enumerate(papers)]
    other = pubsift.simulate(hidden, seed=3, known=order[:2]).order
    assert other[:21] == order[:21] and other != order


def test_simulate_prints_json_and_draws_a_plot(tmp_path, new_file, open_page):
    done = run("simulate", new_file, "--json", "--seed", 1, "--report", tmp_path / "replay.html")
    result = json.loads(done.stdout)
    assert sorted(result["order"]) == list(range(50))
    assert result["loss"] < 0.3 and result == pubsift.simulate(new_file, seed=1).to_dict()
    page = open_page(tmp_path / "replay.html")
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0
    pubsift.write(invented(0, 5), new_file)
    assert_refused(run("simulate", new_file), "both relevant and irrelevant")


def test_simulate_takes_the_other_aim(new_file):
    usual, other = (
        json.loads(run("simulate", new_file, "--json", *aim).stdout)
        for aim in ([], ["--missed", 5])
    )
    assert other["missed"] == 5 and other["stopped_at"] < usual["stopped_at"]
    assert_refused(run("simulate", new_file, "--missed", -1), "whole number", status=2)


@needs_shared
def test_a_real_review_is_screened_far_better_than_at_random():
    result = pubsift.simulate(SHARED / "corpora" / "screening" / "NSAIDS.csv.gz")
    assert result.loss < 0.1 and result.wss95 > 0.6 and result.recall_at_stop >= 0.95
