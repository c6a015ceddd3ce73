import re
import subprocess
import time
from dataclasses import replace
from datetime import date, timedelta

import pytest
from helpers import assert_refused, command, invented, run
from server import Paper

from pubsift import PubsiftError

TODAY = date.today()


def published(server, number, first=1, days_ago=0):
    """The even PMIDs are relevant."""
    for pmid in range(first, first + number):
        text = invented(1, 1, seed=pmid)[pmid % 2].abstract
        server.papers.append(Paper(pmid, TODAY - timedelta(days=days_ago), abstract=text))


def told(folder):
    pages = (path.read_text() for path in sorted(folder.glob("*.digest-*.html")))
    return [sorted(map(int, re.findall(r">PMID (\d+)<", page))) for page in pages]


def test_a_saved_query_brings_only_what_is_new_ranked_and_cut(project, server, open_page):
    project.add(invented(80, 80, seed=5))
    published(server, 3, first=100, days_ago=30)
    published(server, 10, days_ago=5)
    since = str(TODAY - timedelta(days=7))
    assert run("watch", project.path, "cells", "--since", since, "--recall", 0.9).returncode == 0
    assert server.requests == []
    assert "Queued 10 new papers" in run("watch", project.path).stderr
    page = open_page(project.path.with_suffix(".digest-0001.html"))
    kept = [int(text.split()[1]) for text in page.locator("article a").all_inner_texts()]
    assert len(kept) >= 3 and not any(pmid % 2 for pmid in kept)
    assert "aims at recall 0.9" in page.inner_text("main")

    assert project.update().digest is None
    published(server, 2, first=11)
    assert project.update().new == 2
    assert told(project.path.parent) == [list(range(1, 11)), [11, 12]]
    assert sorted(server.fetched(), key=int) == list(map(str, range(1, 13)))
    assert project.status().total.never_read == 12 and len(project.status().rounds) == 2
    assert int(project.next().record.pmid) % 2 == 0


@pytest.mark.parametrize("saved", [False, True])
def test_without_judgements_a_saved_model_cuts_and_else_nothing_does(project, server, model, saved):
    project.watch("cells")
    project.configure(model=model if saved else None)
    published(server, 6)
    result = project.update()
    assert ("Ranked by the saved model" if saved else "no cut-off") in result.digest.read_text()
    assert told(project.path.parent) == [[1, 2, 3, 4, 5, 6]]


def test_an_abstract_that_comes_later_is_fetched_then(project, server):
    project.watch("cells")
    server.papers = [Paper(1, TODAY, abstract="")]
    project.update()
    project.judge(1, "skip", note="no abstract")
    assert project.update().abstracts == 0
    server.papers[0] = replace(server.papers[0], abstract="Zebrafish at last.")
    assert project.update().abstracts == 1
    (record,) = project.records()
    assert (record.abstract, record.extra["review_note"]) == ("Zebrafish at last.", "no abstract")
    assert len(project.search("zebrafish")) == 1
    project.update()
    assert server.fetched() == ["1"] * 3


def test_a_paper_that_the_project_has_is_not_queued_again(project, server):
    published(server, 2)
    project.add({"pmid": "1", "title": "Paper 1", "label": 0})
    project.watch("cells")
    assert project.update().new == 1
    assert [record.label for record in project.records()] == [0, None]


@pytest.mark.parametrize("failing", [0, 1, 2], ids=["search", "first batch", "second batch"])
def test_a_failed_run_skips_and_doubles_nothing(project, server, failing):
    project.watch("cells")
    published(server, 250)
    server.faults = dict.fromkeys(range(failing, 50), (500, "down"))
    with pytest.raises(PubsiftError, match="HTTP 500"):
        project.update()
    server.faults = {}
    project.update()
    assert told(project.path.parent) == [list(range(1, 251))]
    assert project.status().total.records == 250


def test_a_run_that_is_killed_after_queueing_still_tells_of_its_papers(project, server):
    project.add(invented(300, 300, seed=5))  # so that there is a model to train meanwhile
    project.watch("cells")
    published(server, 20)
    with subprocess.Popen(command("watch", project.path), stderr=subprocess.DEVNULL) as process:
        while len(project) == 600 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    project.update()
    assert told(project.path.parent) == [list(range(1, 21))] and len(project) == 620


def test_queries_are_listed_removed_and_checked(project):
    assert_refused(run("watch", project.path), "watches nothing", status=2)
    project.watch("cells", since="2020/02")
    assert "cells\tsince 2020-02-01" in run("watch", project.path, "--list").stdout
    assert_refused(run("watch", project.path), "Watching 'cells' failed", "can't be reached")
    assert project.watches[0].succeeded is None
    for options in ({"since": "yesterday"}, {"since": "2999"}, {"recall": 95}):
        with pytest.raises(PubsiftError):
            project.watch("other", **options)
    assert run("watch", project.path, "cells", "--remove").returncode == 0
    assert project.watches == []


def test_the_digest_and_the_page_order_papers_alike(project, server):
    project.add(invented(30, 30, seed=5, noise=0.3))
    published(server, 14)
    project.watch("cells")
    in_digest = re.findall(r">PMID (\d+)<", project.update().digest.read_text())
    on_page = []
    while (paper := project.next()).record.pmid not in on_page:
        on_page.append(paper.record.pmid)
        project.judge(paper, "skip")
    assert len(on_page) == 14 and in_digest == on_page
