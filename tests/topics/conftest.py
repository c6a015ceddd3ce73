import pytest
from sorting import in_topics

import pubsift


@pytest.fixture(scope="session")
def sorter(tiny_vectors):
    return pubsift.train(in_topics(240), topics="kinds", model="linear", vectors=tiny_vectors)
