"""The routes, turned to a topic."""

import json

import httpx
import pytest
from sorting import in_topics, judged, unsorted

import pubsift


@pytest.fixture
def client(project, link):
    project.add(unsorted(in_topics(6)))
    with httpx.Client(base_url=f"{link}api/", trust_env=False, timeout=60) as client:
        client.post("topics", json={"add": ["a/b & c", "Sleep"]}).raise_for_status()
        yield client


def test_a_topic_is_judged_once_listed_exported_and_undone(project, client):
    page = {"papers": [1, 2, 3], "decision": "irrelevant", "relevant": [2], "action": "once"}
    for _ in range(2):
        client.post("judgements", json=page | {"topic": "sleep"}).raise_for_status()
    assert judged(project) == {1: {"Sleep": 0}, 2: {"Sleep": 1}, 3: {"Sleep": 0}}
    assert len(project.history()) == 4  # with the abstract of paper 2
    assert client.get("papers", params={"topic": "sleep"}).json()["total"] == 3
    assert client.get("papers", params={"topic": "a/b & c"}).json()["total"] == 6
    assert client.get("papers/2").json()["topics"] == {"a/b & c": None, "Sleep": 1}
    line = json.loads(client.get("export", params={"topic": "sleep", "format": "jsonl"}).text)
    assert line["topics"] == ["Sleep"] and "review_score:Sleep" in line
    assert client.post("undo", json={"topic": "a/b & c"}).json()["undone"] == 0
    assert client.post("undo", json={"topic": "sleep"}).json()["undone"] == 3
    assert judged(project) == {}


def test_a_tab_that_is_behind_on_the_topics_loses_no_tick(project, client):
    first, second = (topic["stage"] for topic in client.get("state").json()["topics"])
    client.post("topics", json={"rename": {"sleep": "rest"}, "remove": [first], "add": ["new"]})
    said = {"papers": [1], "decision": "relevant", "topics": {first: 1, second: 1}}
    client.post("judgements", json=said).raise_for_status()
    client.post("topics", json={"add": ["a/b & c"]})
    assert judged(project) == {1: {"a/b & c": 1, "rest": 1}}


def test_a_wrong_change_or_topic_is_refused_and_changes_nothing(project, client):
    replies = [
        client.post("topics", json={"rename": {"sleep": "rest"}, "remove": ["none"]}),
        client.post("topics", json={"add": ["x" * 201]}),
        client.post("judgements", json={"papers": [1], "topics": ["sleep"], "queue": "other"}),
        client.get("next", params={"stage": "topic:other"}),
        client.get("papers", params={"sort": "cohort"}),
    ]
    assert [reply.status_code for reply in replies] == [400] * 5
    assert project.topics == ["a/b & c", "Sleep"] and project.history() == []


def test_a_dropped_files_topics_come_in_and_are_withdrawn_with_it(project, client, tmp_path):
    pubsift.write(in_topics(2), tmp_path / "old.csv")
    query = {"name": "old.csv", "topics_column": "kinds"}
    added = client.put("files", params=query, content=(tmp_path / "old.csv").read_bytes()).json()
    assert judged(project) == {1: {"Sleep": 0, "binding": 1}, 2: {"Sleep": 1, "binding": 0}}
    message = client.post(f"imports/{added['imports'][0]}", json={}).json()["message"]
    assert "2 judgements" in message and judged(project) == {}
