"""The protocol and the search log."""

import shutil
import tomllib

import pytest
from helpers import assert_refused, invented, reviewing, run, unlabelled
from hypothesis import given
from hypothesis import strategies as st

import pubsift
from pubsift import Project, PubsiftError
from pubsift.review.importing import withdraw
from pubsift.review.protocol import Protocol, checked

TOML = """
Question = "Does a mutant's binding change?"
include = ["An interaction in a complex", "Müller cells"]
exclude = "A survey"
reasons = ["Wrong design", "wrong  DESIGN", "Animals"]
votes = 2
"""


def test_the_command_sets_and_prints_it_and_keeps_its_changes(tmp_path):
    (file := tmp_path / "p.toml").write_text(TOML, encoding="utf-16", newline="\r\n")
    path = tmp_path / "r.pubsift"
    assert "A paper needs 2 votes." in run("protocol", path, file, "--reviewer", "Ann").stderr
    printed = run("protocol", path, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert tomllib.loads(printed) == {
        "question": "Does a mutant's binding change?",
        "include": ["An interaction in a complex", "Müller cells"],
        "exclude": ["A survey"],
        "reasons": ["Wrong design", "Animals"],
        "votes": 2,
    }
    file.write_text(printed.replace("Animals", "Rats").replace("votes = 2", ""), encoding="utf-8")
    with Project(path) as project:
        for _ in range(2):
            project.configure(protocol=file, reviewer="Bob")
        first, second = project.amendments()
        assert (first.reviewer, second.reviewer, project.protocol.votes) == ("Ann", "Bob", 2)
    assert second.text == (
        "Added to the reasons to exclude: Rats. Removed from the reasons to exclude: Animals."
    )


@given(st.text(), st.lists(st.text(), max_size=4))
def test_any_protocol_is_printed_as_a_file_that_gives_it_again(question, items):
    protocol = Protocol(**checked({"question": f"Q {question}", "include": items}))
    assert Protocol.parse(str(protocol), "p.toml") == protocol


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question = “Curly”", "line 1.*straight quotation marks"),
        ('include = ["Adults"]', "no question"),
        ('question = "Q"\nincludes = []', "Did you mean 'include'"),
        ('question = "Q"\nvotes = 0', "from 1 to 9"),
        ('question = "Q"\nvotes = true', "from 1 to 9"),
        ('question = "Q"\nreasons = [1]', "reasons takes text"),
        (None, "can't read it"),
    ],
)
def test_a_faulty_protocol_is_explained_and_changes_nothing(project, tmp_path, text, cause):
    if text:
        (tmp_path / "p.toml").write_text(text, encoding="utf-8")
    with pytest.raises(PubsiftError, match=rf"p\.toml: .*{cause}"):
        project.configure(protocol=tmp_path / "p.toml", votes=2)
    assert project.amendments() == []


def test_the_protocol_seeds_the_order(project):
    project.add(unlabelled(invented(3, 40)))
    assert project.next().chosen == "random"
    project.configure(protocol={"question": "Which?", "include": ["Mutant binding interaction"]})
    assert project.next().chosen == "model" and project.next().number <= 3


def test_copies_share_their_changes_to_the_protocol_and_the_search_log(project, tmp_path, caplog):
    project.add(unlabelled(invented(3, 3)), source="Embase")
    project.configure(protocol={"question": "Old?"})
    with Project(shutil.copy(project.path, tmp_path / "theirs.pubsift")) as theirs:
        project.configure(votes=2)
        theirs.configure(protocol={"question": "New?"})
        theirs.describe(1, date="2026-01-31")
        theirs.add(unlabelled(invented(1, 1, seed=1)), source="WHO", method="website")
        (number,) = project.add(theirs).imports
        theirs.add(project)
        assert project.protocol == theirs.protocol == Protocol("New?", votes=2)
        assert project.sources() == theirs.sources() and project.add(theirs).known
    assert "theirs.pubsift has changed the protocol" in caplog.text
    assert [(s.name, s.method, s.date) for s in project.sources()] == [
        ("Embase", "database", "2026-01-31"),
        ("WHO", "website", ""),
    ]
    withdraw(project.review.store, number)
    assert project.protocol == Protocol("Old?", votes=2)


def test_a_search_is_logged_as_it_is_added_and_can_be_described_later(project, tmp_path, new_file):
    (strategy := tmp_path / "s.txt").write_text("1 migraine/\n2 triptan*.tw.\n")
    search = ["--source", "Embase", "--date", "2026/1/31", "--strategy-file", strategy]
    assert run("add", project.path, new_file, *search).returncode == 0
    assert run("sources", project.path, 1, "--method", "Register").stdout == (
        "1. Embase (register, searched 2026-01-31): 50 records in new.jsonl\n"
        "     1 migraine/\n     2 triptan*.tw.\n"
    )
    assert "search log" not in str(project.add(new_file))
    assert "search log" in str(project.add(new_file, source="CENTRAL"))
    assert [(s.name, s.method) for s in project.sources()] == [("CENTRAL", "register")]
    refused = run("add", tmp_path / "other", new_file, "--method", "citations")
    assert_refused(refused, "Did you mean 'citation'", status=2)
    assert not (tmp_path / "other").exists()


def test_a_previous_versions_reports_are_included_for_as_long_as_they_are_called_so(project):
    project.add(unlabelled(invented(2, 0)), method="previous")
    project.add(unlabelled(invented(3, 0, seed=1)))
    for method, included in [("previous", 5), ("previous", 5), ("register", 2), ("previous", 5)]:
        project.describe(2, method=method)
        assert len(project.records("relevant")) == included


def test_the_page_sets_the_protocol_and_describes_sources(project, tmp_path):
    pubsift.write(unlabelled(invented(3, 3)), file := tmp_path / "a.ris")
    with reviewing(project.path, "--reviewer", "Ann") as served:
        client = served.client
        client.put("api/files?name=a.ris&source=Embase&reviewer=Bob", content=file.read_bytes())
        client.put("api/files?name=p.toml&reviewer=Bob", content=TOML).raise_for_status()
        reply = client.post("api/protocol", json={"votes": None, "pilot": 4}).json()
        assert [one["reviewer"] for one in reply["history"]] == ["Ann", "Bob"]
        state = client.get("api/state").json()
        assert (state["protocol"]["votes"], state["protocol"]["pilot"]) == (None, 4)
        assert state["reasons"] == ["Wrong design", "Animals"]
        for path, body in [
            ("protocol", {"question": "Lost?", "pilot": 7}),
            ("sources/1", {"date": "last week"}),
            ("sources/2", {}),
        ]:
            assert client.post(f"api/{path}", json=body).status_code == 400
        client.post("api/sources/1", json={"strategy": "x"})
        (source,) = client.get("api/sources").json()["items"]
        assert (source["name"], source["file"], source["strategy"]) == ("Embase", "a.ris", "x")
    assert project.protocol.question.startswith("Does")
