"""Runs the whole path of a language model against a real server, on a dozen short papers.

    python benchmarks/language_model.py http://localhost:8080/v1 SmolLM2-135M-Instruct

It shows that the path works, and is far too small to measure a model: `pubsift ask --measure` does.
"""

import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from corpora import CORPORA

import pubsift

# Written for this run from the review's topic. They are not its own criteria.
PROTOCOL = {
    "question": "How well do triptans relieve acute migraine in adults?",
    "include": ["A study of a triptan for migraine", "A randomised trial"],
    "exclude": ["A review or a commentary"],
}
OF_EACH_KIND = 6


def short_papers():
    papers = pubsift.read(CORPORA / "screening/Triptans.csv.gz", label_column="label_included")
    papers = sorted((p for p in papers if len(p.abstract) > 300), key=lambda p: len(p.abstract))
    return [p for label in (1, 0) for p in [q for q in papers if q.label == label][:OF_EACH_KIND]]


def main(url, name, folder):
    papers, server = short_papers(), {"llm": url, "llm_model": name}
    unread = [replace(paper, label=None) for paper in papers]

    print("Files\n", pubsift.ask(PROTOCOL, papers[::2], parallel=OF_EACH_KIND, **server).summary)
    with pubsift.Project(folder / "triptans.pubsift") as project:
        project.add(unread)
        project.configure(protocol=PROTOCOL)
        print("A project\n", project.ask(parallel=OF_EACH_KIND, **server).summary)
        labels = {paper.title: paper.label for paper in papers}
        while paper := project.next():
            project.judge(paper, labels[paper.record.title])
        print("Methods\n", " ".join(project.status().language_model.sentences()))
        print("Second look\n", len(project.second_look()), "papers")

    asked = pubsift.ask(PROTOCOL, papers, measure=True, parallel=OF_EACH_KIND, **server)
    print("Measured\n", asked.summary)
    print(Counter(one["answer"] for record in asked for one in record.extra["answers"]))
    try:
        print("As a teacher\n", pubsift.train(teacher=asked, model="linear").summary)
    except pubsift.PubsiftError as error:
        print("As a teacher\n", error)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["PUBSIFT_CACHE"] = temporary
        main(*sys.argv[1:], Path(temporary))
