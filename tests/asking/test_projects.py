import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from chatting import PROTOCOL
from fastapi.testclient import TestClient
from helpers import FILLER, TELLING, invented, unlabelled

from pubsift import Project, PubsiftError, ask
from pubsift.web.routes import application

RELEVANT, IRRELEVANT = range(1, 9), range(9, 31)


@pytest.fixture(autouse=True)
def papers(project, monkeypatch):
    monkeypatch.setattr("pubsift.review.asking.worker._WATCH", 0.02)
    project.add(unlabelled(invented(8, 22)))
    project.configure(protocol=PROTOCOL)


def client_of(project, host="127.0.0.1"):
    return TestClient(application(project), "http://localhost/api", client=(host, 1))


def state_once(client, **wanted):
    for _ in range(3000):
        if wanted.items() <= (state := client.get("asking").json()).items():
            return state
        time.sleep(0.02)
    raise AssertionError(state)


def test_it_asks_about_the_likeliest_first_and_now_and_then_a_judged_one(chat, project):
    for paper in (1, 2, 3, 9, 10, 11):
        project.judge(paper, int(paper in RELEVANT))
    project.ask(limit=5, **chat.options)
    answered = {paper for paper in range(1, 31) if project.answers(paper, unhide=True)}
    assert answered & {1, 2, 3, 9, 10, 11} == {3}
    assert len(answered & {4, 5, 6, 7, 8}) == 4


def test_files_and_projects_share_their_answers(chat, project):
    assert ask(PROTOCOL, invented(8, 22), limit=12, **chat.options).asked == 12
    assert project.ask(**chat.options).asked == 18
    assert project.status().language_model.uses[0].papers == 30
    assert ask(PROTOCOL, project, **chat.options).asked == 0


def test_nothing_is_asked_twice_in_a_project_or_its_copy(chat, project, tmp_path, monkeypatch):
    shutil.copy(project.path, tmp_path / "copy.pubsift")
    assert project.ask(**chat.options).asked == 30
    monkeypatch.setenv("PUBSIFT_CACHE", str(tmp_path / "empty"))
    project.configure(protocol=PROTOCOL | {"include": ["Of mice"]})
    assert project.answers(1, unhide=True) == []
    project.configure(protocol=PROTOCOL)
    assert project.ask(**chat.options).answered == 30
    with Project(tmp_path / "copy.pubsift") as copy:
        copy.add(project)
        assert copy.ask(**chat.options).answered == 30
        copy.judge(1, 1)
        assert copy.status().language_model.accuracy["abstract"].papers == 1
    assert len(chat.requests) == 30


def test_it_never_votes_and_the_stopping_test_counts_only_people(chat, project):
    project.judge(project.next(), "relevant")
    before = project.status()
    project.ask(**chat.options)
    assert replace(project.status(), language_model=None) == before
    assert len(project.history()) == 1


def test_a_project_without_criteria_is_refused(chat, tmp_path):
    with Project(tmp_path / "new.pubsift") as new, pytest.raises(PubsiftError, match="no protocol"):
        new.ask(**chat.options)


def test_answers_are_hidden_until_the_vote_and_the_record_notes_which(chat, project):
    project.ask(**chat.options)
    assert project.answers(1, reviewer="Ann") == []
    project.judge(1, "skip", reviewer="Ann")
    assert project.answers(1, reviewer="Ann") == []
    project.judge(1, "irrelevant", reviewer="Ann")
    assert [one.answer for one in project.answers(1, reviewer="Ann")] == ["yes", "no"]
    assert project.answers(1, reviewer="Bob") == []
    project.judge(1, "irrelevant", reviewer="Ann", note="Still so.")
    assert "No reviewer saw its answers" in project.status().methods

    project.undo("Ann"), project.undo("Ann")
    project.judge(1, "relevant", reviewer="Ann")
    project.judge(1, "relevant", reviewer="Bob")
    assert project.answers(2, reviewer="Bob", unhide=True)
    project.judge(2, "relevant", reviewer="Bob")
    votes = [entry.assisted for entry in project.history() if not entry.undoes]
    assert votes == [False, False, False, True, False, True]
    assert [one.extra.get("review_assisted") for one in project.records()[:3]] == [
        "Ann",
        "Bob",
        None,
    ]
    assert "had seen its answers before 2 of their 3 votes" in project.status().methods


def test_the_methods_name_the_model_the_prompt_and_the_date(chat, project):
    assert "language model" not in project.status().methods
    project.ask(**chat.options)
    for paper, label in {1: 1, 2: 1, 9: 1, 10: 0}.items():
        project.judge(paper, label)
    methods = project.status().methods
    assert "The language model stand-in was asked" in methods
    assert (
        f"30 records on {datetime.now(UTC).date()}, with pubsift’s prompt “criteria-1”" in methods
    )
    assert "sensitivity of 67% (95% interval 9% to 99.16%) and a specificity of 100%" in methods


def test_the_second_look_has_the_excluded_papers_that_a_machine_believes_in(chat, project):
    for paper in range(1, 31):
        project.judge(paper, int(paper in RELEVANT and paper != 4), reviewer="Ann")
    assert project.second_look("Ann")[0].number == 4  # by the learnt order alone
    project.ask(**chat.options)
    first = client_of(project).get("second-look?reviewer=Ann").json()["items"][0]
    assert first["paper"]["number"] == 4
    assert "every criterion met. The learnt order puts it above" in first["why"]
    assert project.second_look("Bob") == []


def test_a_full_text_is_read_by_its_best_passages(chat, project, tmp_path):
    filler = "".join(f"<p>{' '.join(FILLER * 3)}.</p>" for _ in range(60))
    telling, pmid = "This was a survey of people in Oslo.", project.paper(9).record.pmid
    (tmp_path / "9.xml").write_text(
        f'<article><front><article-meta><article-id pub-id-type="pmid">{pmid}'
        f"</article-id></article-meta></front><body><sec><title>Methods</title>{filler}"
        f"<p>{telling}</p></sec></body></article>"
    )
    project.full_texts.add(tmp_path / "9.xml")
    project.judge(9, "maybe")
    said = {"include_1": {"quote": "", "answer": "unclear"}}
    chat.reply = lambda _: said | {"exclude_1": {"quote": telling, "answer": "yes"}}
    project.ask(limit=1, **chat.options)

    (sent,) = chat.papers
    assert (f"Methods: {telling}" in sent, len(sent) < 8200) == (True, True)
    assert project.answers(9, stage="full_text") == []
    project.judge(9, "irrelevant", stage="full_text", reason="A survey")
    assert project.answers(9, stage="full_text")[1].quote == telling
    assert project.status().language_model.accuracy["full_text"].specificity.hits == 1


def test_in_the_background_it_follows_the_project_and_resumes(chat, project):
    client, start = client_of(project), {"url": chat.url, "model": "stand-in"}
    client.post("asking", json=start), client.post("asking", json=start)
    state_once(client, answered=30)
    project.add(unlabelled(invented(1, 1, seed=1)))
    state_once(client, answered=32, is_busy=False, is_on=True)
    project.close()

    with Project(project.path) as again:
        again.add(unlabelled(invented(1, 0, seed=2)))
        state_once(client := client_of(again), answered=33)
        assert client.post("asking/pause").json()["is_on"] is False
    with Project(project.path) as again:
        assert client_of(again).get("asking").json()["is_on"] is False
    assert len(chat.requests) == 33
    assert not set(TELLING[1]).isdisjoint(chat.papers[0].lower().split())


def test_another_machine_gets_only_what_was_agreed_to(chat, project, monkeypatch):
    monkeypatch.setattr("pubsift.sources.service.is_loopback", lambda _: False)
    client, start = client_of(project), {"url": chat.url, "model": "stand-in"}
    notice = client.post("asking", json=start).json()["notice"]
    assert (f"30 papers will go to {chat.url}" in notice, chat.requests) == (True, [])
    client.post("asking", json=start | {"agreed": notice})
    state_once(client, answered=30, is_on=False)

    project.add(unlabelled(invented(1, 1, seed=1)))
    assert "2 papers" in client.post("asking", json=start | {"agreed": notice}).json()["notice"]
    project.close()
    with Project(project.path) as again:
        assert client_of(again).get("asking").json()["is_on"] is False
    assert len(chat.requests) == 30


def test_a_colleague_on_another_machine_can_not_name_an_address(chat, project):
    reply = client_of(project, "colleague").post("asking", json={"url": chat.url, "model": "m"})
    assert (reply.status_code, chat.requests) == (400, [])


def test_a_servers_fault_is_shown_and_judging_goes_on(chat, project):
    chat.reply = lambda _: (404, '{"error": {"message": "model not found"}}')
    client = client_of(project)
    client.post("asking", json={"url": chat.url, "model": "m"})
    assert "model not found" in state_once(client, is_on=False)["fault"]
    assert client.post("judgements", json={"papers": [1], "decision": "relevant"}).is_success
