from dataclasses import replace

import pytest
from helpers import invented

import pubsift


@pytest.fixture(scope="session")
def with_topics():
    def listed(papers):
        def topics(paper):
            own = ["Binding" if paper.label else "survey"]
            return own + ["language"] * ("tissue" in paper.title.lower())

        return [replace(p, label=None, extra={"topics": topics(p)}) for p in papers]

    return listed


@pytest.fixture(scope="session")
def topic_model(with_topics, tiny_vectors):
    """It is trained in ranked order. "language" is also the name of a paper's field."""
    papers = with_topics(invented(60, 60, noise=0.2))
    papers[0].extra["topics"].append("rare")
    return pubsift.train(
        papers,
        topics="topics",
        model="linear",
        vectors=tiny_vectors,
        ranked_order=True,
        name="Kinds",
        description="Sorts invented abstracts.",
    )


@pytest.fixture(scope="session")
def ranked_model(tiny_vectors):
    papers = invented(70, 70, seed=5, noise=0.1)
    return pubsift.train(papers, model="linear", vectors=tiny_vectors, ranked_order=True)
