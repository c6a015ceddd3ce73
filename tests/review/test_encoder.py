import logging
import random
import shutil
import time
from dataclasses import replace

import pytest
from helpers import TELLING, assert_refused, invented, reviewing, run, unlabelled

import pubsift
from pubsift import Record


def synonyms():
    """No two papers share a word. Only the encoder, which drops accents, knows any of them."""
    words = [*TELLING[1], *TELLING[0], *"cells grown medium tissue method group study here".split()]
    accents = str.maketrans("aeiou", "áéíóú")
    papers = [Record(title=w.translate(accents)) for w in words]
    papers = [replace(paper, label=int(place < 4)) for place, paper in enumerate(papers)]
    return papers[:1] + random.Random(0).sample(papers[1:], 15)


def test_an_encoder_finds_papers_by_their_meaning(tiny_encoder):
    assert pubsift.simulate(synonyms(), known=[0], encoder=tiny_encoder).loss == 0
    assert pubsift.simulate(synonyms(), known=[0]).loss > 0


def test_the_page_reads_on_while_it_encodes_and_the_vectors_stay(project, tiny_encoder, tmp_path):
    papers, folder = synonyms(), shutil.copytree(tiny_encoder, tmp_path / "encoder")
    project.add(papers[:1] + unlabelled(papers[1:]))
    with reviewing(project.path) as served:
        state = served.client.post("api/settings", json={"encoder": str(folder)}).json()
        assert state["encoders"][-1] == {"name": state["encoder"], "label": "encoder"}
        shown = served.client.get("api/next").json()
        assert shown["paper"] and shown["encoding"] == {"done": 0, "total": 16}
        deadline = time.monotonic() + 300
        while shown["encoding"] and time.monotonic() < deadline:
            time.sleep(0.5)
            shown = served.client.get("api/next").json()
        assert (shown["encoding"], shown["fault"]) == (None, "")

    shutil.rmtree(folder)  # so what follows can only come from the project's own vectors
    for _ in range(3):
        project.judge(paper := project.next(), "skip")
        assert papers[paper.number - 1].label
    assert "the sentence encoder encoder," in project.status().methods


def test_screening_goes_on_without_an_encoder_that_fails(project, tmp_path, caplog):
    project.add(unlabelled(invented(2, 2)))
    project.configure(encoder=tmp_path)
    with caplog.at_level(logging.WARNING):
        assert project.next() and project.next()
    assert caplog.text.count("can't load this encoder") == 1


def test_a_folder_that_is_not_there_is_refused(project, new_file, tmp_path):
    with pytest.raises(pubsift.PubsiftError, match="no such folder"):
        project.configure(encoder=tmp_path / "absent")
    assert_refused(run("simulate", new_file, "--encoder", "./absent"), "no such folder", status=2)
