import socket
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date

import httpx
import pytest
from helpers import assert_refused, invented, reviewing, run, unlabelled
from server import Paper

from pubsift import Project

TOKEN = "a-token-for-this-test"


def judge(client, *papers, **more):
    return client.post("api/judgements", json={"papers": papers, "decision": "relevant", **more})


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("served") / "r.pubsift") as project:
        project.add(unlabelled(invented(5, 5)))
    with reviewing(project.path) as served:
        yield served.client


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid"},
        {"Host": "127.0.0.1.invalid"},
        {"Host": "rebound.invalid", "Origin": "http://rebound.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers):
    judgement = {"papers": [9], "decision": "relevant"}
    assert client.post("api/judgements", json=judgement, headers=headers).status_code == 403
    assert client.get("api/export", headers=headers).status_code == 403
    assert client.get("api/papers/9").json()["judgement"] is None


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("judgements", {"papers": [8, 99], "decision": "relevant"}),
        ("judgements", {"papers": [8, 2**70], "decision": "relevant"}),
        ("judgements", {"papers": [8], "decision": "undo"}),
        ("judgements", {"papers": [8], "decision": "relevant", "chosen": "import"}),
        ("judgements", {"papers": "8"}),
        ("duplicates", {"a": 8, "b": 99, "same": True}),
        ("settings", {"model": "../my.model"}),
        ("settings", {"recall": 95}),
        ("judgements", {"papers": [8], "decision": "irrelevant", "relevant": [7]}),
        ("imports/99", {}),
        ("reviewers", {"old": "Nobody", "new": "Ann"}),
    ],
)
def test_a_senseless_request_is_explained_and_changes_nothing(client, path, body):
    reply = client.post(f"api/{path}", json=body)
    assert reply.status_code in (400, 422) and reply.json()["detail"].endswith(".")
    assert client.get("api/papers/8").json()["judgement"] is None


def test_a_repeated_request_is_stored_once(client):
    for _ in range(2):
        judge(client, 1, action="once")
    assert client.get("api/history").json()["total"] == 1


def test_a_token_guards_everything(project):
    with reviewing(project.path, "--token", TOKEN) as served:
        client = served.client
        for path in ("", "app.js", "api/state", "?token=wrong", f"api/state?token={TOKEN}"):
            assert client.get(path).status_code == 401
        assert client.get("api/state", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        assert TOKEN not in str(client.get(served.link, follow_redirects=True).url)
        assert client.get("api/state").is_success


def test_any_address_but_loopback_gets_a_token():
    from pubsift.web.server import Listening

    with Listening("0.0.0.0", 0, None) as open_to_all, Listening("localhost", 0, None) as own:
        assert len(open_to_all.link(None).partition("?token=")[2]) >= 32
        assert "token" not in own.link(None)


def test_a_busy_port_is_named_and_no_project_is_made(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("review", tmp_path / "r", "--port", taken.getsockname()[1], "--no-browser")
    assert_refused(result, "another program", "--port")
    assert list(tmp_path.iterdir()) == []


def test_kills_lose_no_acknowledged_judgement(project):
    """`benchmarks/projects.py` does this a hundred times."""
    project.add(unlabelled(invented(20, 20)))
    acknowledged = []

    def write(client, enough):
        with suppress(httpx.TransportError):
            while True:
                acknowledged.append(judge(client, *range(1, 41)).json()["action"])
                if len(acknowledged) % 5 == 0:
                    enough.set()

    for _ in range(3):
        with reviewing(project.path) as served, ThreadPoolExecutor() as pool:
            enough = threading.Event()
            for _ in range(2):
                pool.submit(write, served.client, enough)
            assert enough.wait(60)
            served.process.kill()
    with closing(sqlite3.connect(project.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = dict(database.execute("SELECT action, count(*) FROM judgements GROUP BY action"))
    assert set(acknowledged) <= stored.keys() and set(stored.values()) == {40}


def test_two_tabs_and_a_watch_lose_nothing(project, server):
    project.add(unlabelled(invented(50, 50)))
    project.watch("cells")
    server.papers = [Paper(pmid, date.today()) for pmid in range(1, 201)]
    with reviewing(project.path) as served, ThreadPoolExecutor(2) as tabs:
        replies = tabs.map(lambda paper: judge(served.client, paper), range(1, 101))
        assert project.update().new == 200
        assert all(reply.is_success for reply in replies)
        assert served.client.get("api/state").json()["counts"]["unread"] == 200
        assert served.client.get("api/next").json()["paper"]["number"] > 100
    assert project.status().total.included == 100 and served.process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a running process's files")
def test_a_full_disk_is_an_error_and_never_a_false_saved(project):
    import resource

    project.add(unlabelled(invented(5, 5)))
    with reviewing(project.path) as served:
        limit = project.path.stat().st_size, resource.RLIM_INFINITY
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, limit)
        reply = judge(served.client, 1, note="long " * 5000)
        assert reply.status_code == 507 and "not saved" in reply.json()["detail"]
        assert served.client.get("api/papers/1").json()["judgement"] is None
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, limit[1:] * 2)
        assert judge(served.client, 2, note="long " * 5000).is_success
    assert [entry.record for entry in project.history()] == [2]


def test_a_token_may_have_any_letters(project):
    token = "пароль-для-проекта; 密码"
    with reviewing(project.path, "--token", token) as served:
        client = served.client
        assert client.get("api/state").status_code == 401
        bearer = {"Authorization": f"Bearer {token}".encode()}
        assert client.get("api/state", headers=bearer).is_success
        assert client.get(served.link, follow_redirects=True).is_success
        assert client.get("api/state").is_success


def test_a_team_is_counted_searched_renamed_and_spared_a_wrong_file(project):
    papers = unlabelled(invented(3, 3))
    project.add([*papers, replace(papers[5], id="twin")])
    with reviewing(project.path, "--reviewer", "Ann") as served:
        client = served.client

        def get(path, **query):
            return client.get(f"api/{path}", params=query).raise_for_status().json()

        page = {"papers": [2, 1, 3], "decision": "irrelevant", "relevant": [1], "chosen": "model"}
        client.post("api/judgements", json=page | {"reason": "Rats"})
        client.post("api/judgements?reviewer=Bob", json={"papers": [2], "decision": "relevant"})
        progress = get("progress")
        assert (progress["read"], progress["found_at"]) == (3, [2])
        totals = [progress["team"][name] for name in ("included", "excluded", "conflicts")]
        assert totals == [1, 1, 1]
        listed = get("papers", q=f"rats OR PMID {papers[3].pmid}")
        assert (listed["total"], listed["elsewhere"]) == (1, 2)
        assert [get("duplicates", show="merged", q=q)["total"] for q in ("twin", "no")] == [1, 0]

        wrong = f"pmid,title\n{papers[3].pmid},{papers[3].title}\n7,Another paper\n"
        (number,) = client.put("api/files?name=a.csv&kind=irrelevant", content=wrong).json()[
            "imports"
        ]
        assert get("state")["counts"]["irrelevant"] == 4
        for _ in range(2):
            client.post(f"api/imports/{number}", json={"withdrawn": True}).raise_for_status()
        newest = get("imports")["items"][0]
        assert [newest[name] for name in ("name", "judgements", "withdrawn")] == ["a.csv", 2, True]
        assert (get("state")["counts"]["irrelevant"], get("state")["papers"]) == (2, 6)

        assert client.post("api/reviewers", json={"old": "ann", "new": "bob"}).json()["joined"]
        state = get("state")
        assert (state["reviewer"], state["readers"]) == ("Bob", [{"name": "Bob", "judged": 3}])
        (conflict,) = get("conflicts")["items"]
        assert [vote["reviewer"] for vote in conflict["votes"]] == ["Bob", "Bob"]
