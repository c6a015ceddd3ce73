import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest
from fastapi.openapi.models import OpenAPI
from fastapi.testclient import TestClient
from helpers import command, invented, json_lines
from hypothesis import given, settings
from hypothesis import strategies as st
from server import Paper

import pubsift
from pubsift.api.card import card_of
from pubsift.api.scoring import Scorer
from pubsift.web.serving.routes import application
from pubsift.web.serving.running import serve
from pubsift.web.serving.schema import ScoreReply

PAPERS = [
    {"id": f"own-{place}", "title": paper.title, "abstract": paper.abstract, "batch": 7}
    for place, paper in enumerate(invented(10, 10, seed=1, noise=0.3))
]
RULE = "never keep phrase complex"
TOKEN = "a token of my own"


@contextmanager
def serving(model, *options):
    """Run `pubsift serve`, with the services at a port of ours where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        env = os.environ | {f"PUBSIFT_{name}_URL": nowhere for name in ("EUTILS", "EUROPEPMC")}
        arguments = command("serve", model, "--port", 0, *options)
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=env) as process:
            try:
                address = process.stdout.readline().strip().partition("?")[0]
                with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                    yield client
            finally:
                process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def live(model_file, tmp_path_factory):
    (rules := tmp_path_factory.mktemp("rules") / "rules.txt").write_text(RULE)
    with serving(model_file, "--recall", 0.8, "--rules", rules) as client:
        yield client


def in_process(model, **options):
    return TestClient(application(Scorer(model, **options)))


@pytest.fixture(scope="module")
def client(model):
    return in_process(model)


def scored(client, papers):
    reply = client.post("/score", json={"papers": papers})
    assert reply.status_code == 200, reply.text
    ScoreReply.model_validate(reply.json())
    return reply.json()["papers"]


def as_rank_writes(ranking, folder):
    pubsift.write(ranking, folder / "ranked.jsonl")
    return sorted(json_lines(folder / "ranked.jsonl"), key=lambda paper: int(paper["id"][4:]))


def test_the_answers_are_those_of_rank_in_the_order_of_the_request(live, model, tmp_path):
    expected = as_rank_writes(model.rank(PAPERS, recall=0.8, rules=[RULE]), tmp_path)
    assert scored(live, PAPERS) == expected
    assert any(RULE in paper["why"] for paper in expected) and expected[0]["batch"] == 7
    assert scored(live, expected) == expected
    assert scored(live, []) == []


def test_twenty_clients_at_once_get_what_each_would_get_alone(live):
    requests = [[*PAPERS[start : start + 3], "0"] for start in range(20)]
    alone = [scored(live, papers) for papers in requests]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda papers: scored(live, papers), requests * 2)) == alone * 2


def test_a_pile_that_is_unlike_the_training_papers_gets_a_warning(client):
    titles = [{"title": paper["title"]} for paper in PAPERS]
    assert "no abstract" in client.post("/score", json={"papers": titles}).json()["warnings"][0]


def test_a_model_with_topics_answers_for_each_or_for_the_one_chosen(tiny_vectors, tmp_path):
    judged = [
        replace(paper, label=None, extra={"kinds": "binding" if paper.label else "diet"})
        for paper in invented(30, 30)
    ]
    model = pubsift.train(judged, topics="kinds", model="linear", vectors=tiny_vectors)
    answers = scored(in_process(model), PAPERS)
    assert answers == as_rank_writes(model.rank(PAPERS), tmp_path)
    assert {tuple(answer["kept_for"]) for answer in answers} >= {("binding",), ("diet",)}
    assert in_process(model).get("/info").json()["topics"] == ["binding", "diet"]
    alone = [answer["score"] for answer in scored(in_process(model, topic="diet"), PAPERS)]
    assert alone == pytest.approx([answer["scores"]["diet"] for answer in answers], abs=1e-6)


def test_pmids_are_fetched_and_one_that_fails_spoils_no_other(client, server, model):
    server.papers = [Paper(1, abstract="A mutant binding complex."), Paper(2, doi="10.1234/ab")]
    given = [1, "PMID: 2", {"pmid": 1, "id": "mine"}, "404", 10**12, "A diet survey.", "10.1234/ab"]
    answers = scored(client, given)
    assert [a["title"] for a in answers] == [*(f"Paper {n}" for n in "121"), "", "", "", "Paper 2"]
    assert answers[0]["score"] == pytest.approx(model.score({"pmid": "1"})[0], abs=1e-6)
    assert answers[2]["id"] == "mine" and answers[5]["abstract"] == "A diet survey."
    assert sorted(filter(None, (a["rank"] for a in answers))) == [1, 2, 3, 4, 5]
    for answer, cause in zip(answers[3:5], ["PMID 404, which is unknown", "no PMID"], strict=True):
        assert cause in answer["error"] and (answer["score"], answer["retry"]) == (None, False)

    server.faults = dict.fromkeys(range(100), (500, "down"))
    cached, failed, text = scored(client, [1, 3, "A diet survey."])
    assert cached["score"] and text["score"]
    assert "HTTP 500" in failed["error"] and failed["retry"] and failed["keep"] is None


def test_a_body_gets_its_passages_and_the_reply_says_what_it_counts_for(client, model, tmp_path):
    body = {"Methods": "A mutant binding complex was grown.", "Results": "The cells were taken."}
    papers = [PAPERS[0] | {"body": body}, {"id": "own-1", "body": body["Methods"]}]
    answers = scored(client, papers)
    assert answers == as_rank_writes(model.rank(papers), tmp_path)
    assert answers[0]["passages"][0]["section"] == "methods" and answers[1]["passages"]
    warnings = client.post("/score", json={"papers": papers[:1]}).json()["warnings"]
    assert "not trained on full texts" in warnings[-1]


def test_a_string_is_never_a_path(client, new_file):
    (answer,) = scored(client, [str(new_file)])
    assert (answer["title"], answer["abstract"]) == ("", str(new_file))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"papers": ["\xff"]}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'["1"]', 422, 'no list named "papers"'),
        (b'{"papers": "1"}', 422, 'no list named "papers"'),
        (b'{"papers": [], "recall": 0.5}', 422, "'recall'"),
        (b'{"papers": ["a", null]}', 422, "papers[1] is no paper"),
        (b'{"papers": [true]}', 422, "papers[0] is no paper"),
        (b'{"papers": [{"heading": "a"}]}', 422, "papers[0] has no title"),
        (b'{"papers": [{"title": {"a": 1}}]}', 422, "papers[0]: the title is an object"),
        (b'{"papers": [{"title": "a", "body": 5}]}', 422, "the body can't be read"),
        (json.dumps({"papers": ["a"] * 1001}), 413, "at most 1,000"),
        (json.dumps({"papers": ["a " * 60_000]}), 413, "100,000 characters"),
        (json.dumps({"papers": ["a", dict.fromkeys(range(201))]}), 413, "papers[1] has 201 fields"),
        (json.dumps({"papers": [{"body": [{}] * 10_001}] * 2}), 413, "20,002 sections"),
    ],
    ids=range(15),
)
def test_a_bad_request_is_refused_with_its_cause(client, body, status, cause):
    reply = client.post("/score", content=body)
    assert reply.status_code == status and cause in reply.json()["detail"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
NAMES = "id pmid doi abstract label authors year mesh rank score keep url body annotations".split()


@settings(max_examples=25)
@given(st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=5))
def test_no_value_of_any_field_breaks_the_server(client, fields):
    reply = client.post("/score", content=json.dumps({"papers": [{"title": "Cells"} | fields]}))
    assert reply.status_code in (200, 422)
    json.loads(reply.text, parse_constant=pytest.fail)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_oversized_body_is_refused_before_its_end(live, is_chunked):
    chunks = [b" " * 100_000] * 60
    reply = live.post("/score", content=iter(chunks) if is_chunked else b"".join(chunks))
    assert reply.status_code == 413 and "5,000,000 bytes" in reply.json()["detail"]

    head = "Transfer-Encoding: chunked" if is_chunked else "Content-Length: 9000000000"
    with socket.create_connection(("127.0.0.1", live.base_url.port), timeout=30) as unfinished:
        unfinished.sendall(f"POST /score HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n".encode())
        for chunk in chunks if is_chunked else []:
            unfinished.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        assert unfinished.recv(12) == b"HTTP/1.1 413"


def test_a_plain_client_is_served_and_other_sites_are_not(live):
    body, as_curl = '{"papers": ["Cells"]}', {"Content-Type": "application/x-www-form-urlencoded"}
    assert live.post("/score", content=body, headers=as_curl).status_code == 200
    for header in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        reply = live.post("/score", content=body, headers=header)
        assert reply.status_code == 403 and reply.json()["detail"]
    for path, status in [("/docs", 404), ("/redoc", 404), ("/score", 405)]:
        reply = live.get(path)
        assert reply.status_code == status and "POST /score" in reply.json()["detail"]


def test_a_token_is_asked_of_every_route(model_file):
    with serving(model_file, "--token", TOKEN) as client:
        for reply in (client.get("/info"), client.post("/score", json={"papers": ["Cells"]})):
            assert reply.status_code == 401 and "Bearer" in reply.json()["detail"]
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert scored(client, ["Cells"]) and client.get("/openapi.json").json()["security"]


def test_info_and_openapi_describe_the_server(live, model_file):
    info = live.get("/info").json()
    limits = {"bytes": 5_000_000, "papers": 1000, "characters": 100_000}
    assert info.pop("request_limits") == limits | {"fields": 200, "sections": 20_000}
    assert info.pop("settings").items() >= {"recall": 0.8, "rules": [RULE]}.items()
    assert info == json.loads(json.dumps(card_of(pubsift.load(model_file)).to_dict()))

    reply = live.get("/openapi.json")
    document = OpenAPI.model_validate(reply.json())
    assert set(document.paths) == {"/info", "/score"}
    named = {part.partition('"')[0] for part in reply.text.split("#/components/schemas/")[1:]}
    assert "ScoreRequest" in named and named <= set(document.components.schemas)


def test_a_busy_port_and_wrong_options_are_refused_at_the_start(live, model):
    with pytest.raises(pubsift.PubsiftError, match="another program is using it"):
        serve(model, port=live.base_url.port)
    with pytest.raises(pubsift.PubsiftError, match="has no topics"):
        serve(model, port=0, topic="diet")
