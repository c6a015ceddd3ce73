from datetime import date, timedelta

import pytest
from server import Paper

from pubsift.progress import Progress
from pubsift.sources import pubmed, searching

TODAY = date.today()


def ago(days):
    return TODAY - timedelta(days)


@pytest.mark.parametrize(
    ("understood", "expected"),
    [("mhda term", "1 2 3"), ("mhda parameter", "1 2 3"), ("neither", "1")],
)
def test_a_watch_finds_what_is_indexed_long_after_it_was_added(server, understood, expected):
    server.understands = {"crdt term", understood}
    server.papers = [
        Paper(1, ago(324), indexed=ago(2)),
        Paper(2, ago(700), indexed=ago(2)),
        Paper(3, ago(1200), indexed=ago(2)),  # before the watch began, when it did not match
        Paper(4, ago(1200), indexed=ago(1100)),
    ]
    with pubmed.connect() as client:
        found = searching.new_pmids(client, "cells", ago(1000), ago(7), TODAY, Progress())
    assert sorted(found) == expected.split()
