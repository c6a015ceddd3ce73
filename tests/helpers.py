"""Invented papers, and a way to run the command line."""

import csv
import gzip
import hashlib
import io
import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from pubsift import Record

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="../shared, with real data, is absent"
)

FILLER = (
    "cells were grown in the medium and samples of tissue were taken for analysis with a "
    "standard method from each group during the study that we report here"
).split()
TELLING = {1: "mutant binding interaction complex".split(), 0: "survey nurses diet school".split()}


def invented(relevant, irrelevant, seed=0, noise=0.0):
    """Papers in which one sentence gives the label away, except in the share `noise`."""
    rng = random.Random(seed)

    def sentence(extra=()):
        words = [*rng.choices(FILLER, k=rng.randint(5, 9)), *extra]
        rng.shuffle(words)
        return " ".join(words).capitalize() + "."

    papers = []
    for place, label in enumerate([1] * relevant + [0] * irrelevant):
        shown = rng.randint(0, 1) if rng.random() < noise else label
        sentences = [sentence(), sentence(), sentence(rng.sample(TELLING[shown], 2))]
        rng.shuffle(sentences)
        pmid = str(90_000_000 + 100_000 * seed + place)
        papers.append(
            Record(pmid=pmid, title=sentence(), abstract=" ".join(sentences), label=label)
        )
    return papers


def unlabelled(papers):
    return [replace(paper, label=None) for paper in papers]


def bulk_file(papers=(), deleted=()):
    """The bytes of one of PubMed's files. A PMID such as "7.2" is version 2 of 7."""

    def tagged(pmid):
        number, _, version = str(pmid).partition(".")
        return f'<PMID Version="{version or 1}">{number}</PMID>'

    articles = [
        f"<PubmedArticle><MedlineCitation>{tagged(paper.pmid)}<Article><ArticleTitle>{paper.title}"
        f"</ArticleTitle><Abstract><AbstractText>{paper.abstract}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
        for paper in papers
    ]
    deletions = f"<DeleteCitation>{''.join(map(tagged, deleted))}</DeleteCitation>" * bool(deleted)
    text = f"<PubmedArticleSet>\n{''.join(articles)}{deletions}</PubmedArticleSet>"
    return gzip.compress(text.encode(), 1, mtime=0)


def md5_file(name, content):
    return f"MD5({name})= {hashlib.md5(content).hexdigest()}\n".encode()


def command(*arguments):
    return [sys.executable, "-m", "pubsift", *map(str, arguments)]


def run(*arguments, cwd=None, env=None, stdin=None):
    return subprocess.run(
        command(*arguments),
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        timeout=300,
    )


@contextmanager
def reviewing(project, *options):
    """Run `pubsift review`, and give its process, the link that it printed, and a client."""
    arguments = command("review", project, "--port", 0, "--no-browser", *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            address = link.partition("?")[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.get("")  # which waits until it serves
                yield SimpleNamespace(process=process, link=link, client=client)
        finally:
            process.terminate()


def assert_refused(result, *phrases, status=1):
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    assert result.stderr.count("Error:") == 1
    for phrase in phrases:
        assert phrase in result.stderr


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def csv_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
