from uuid import uuid4

import pytest
from helpers import invented, reviewing, unlabelled

from pubsift import Project


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("served") / "r.pubsift") as project:
        project.add(unlabelled(invented(20, 180)))
    with reviewing(project.path) as served:
        yield served.client


class Reader:
    def __init__(self, client):
        self.client, self.name = client, {"reviewer": uuid4().hex}

    def get(self, route, **query):
        return self.client.get(f"api/{route}", params=self.name | query).json()

    def page(self, **query):
        return [paper["number"] for paper in self.get("papers", **query)["items"]]

    def pick(self, papers, decision):
        body = {"papers": papers, "decision": decision, "chosen": "search"}
        self.client.post("api/judgements", params=self.name, json=body).raise_for_status()

    def counted(self):
        progress = self.get("progress")
        return progress["read"], progress["found_at"]


@pytest.mark.parametrize("first", ["relevant", "irrelevant"])
def test_a_page_judged_whole_counts_whole(client, first):
    reader = Reader(client)
    page = reader.page()
    steps = {"relevant": page[1:9:3], "irrelevant": [p for p in page if p not in page[1:9:3]]}
    reader.pick(steps.pop(first), first)
    assert reader.counted() == (0, [])
    ((second, papers),) = steps.items()
    reader.pick(papers, second)
    assert reader.counted() == (25, [23, 24, 25])


@pytest.mark.parametrize("query", [{"offset": 25}, {"q": "cells"}])
def test_a_later_page_or_a_search_does_not_count(client, query):
    reader = Reader(client)
    reader.page()
    reader.pick(reader.page(**query), "irrelevant")
    reader.pick(reader.page()[:1], "irrelevant")
    assert reader.counted() == (1, [])


def test_each_aim_shows_its_cost_and_can_be_chosen(client):
    reader = Reader(client)

    def aims():
        return {aim["label"]: aim for aim in reader.get("progress", aims=True)["aims"]}

    before = aims()
    assert [label for label, aim in before.items() if aim["current"]] == ["95% found"]
    assert before["95% found"]["unread"] in (9, 10) and before["at most 2 missed"]["unread"] > 70
    client.post("api/settings", json={"missed": 2})
    assert aims()["at most 2 missed"]["current"]
    assert reader.get("progress")["more"] == before["at most 2 missed"]["more"]
    assert client.post("api/settings", json={"missed": -1}).status_code == 400
    client.post("api/settings", json={"recall": 0.95})
    assert aims() == before
