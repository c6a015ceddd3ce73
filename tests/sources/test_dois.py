import pytest
from helpers import assert_refused, json_lines, run
from server import Paper

import pubsift
from pubsift import Record

ODD = "10.5555/(SICI)1097-0258(19980430)17:8<857::AID-SIM777>3.0.CO;2-E"


@pytest.fixture
def papers(server):
    dois = ["10.5555/Inv.1", "10.5555/inv.12", ODD, "10.5555/inv.99"]
    server.papers = [Paper(10_000_001 + place, doi=doi) for place, doi in enumerate(dois)]
    server.preprints = [{"id": "PPR7", "source": "PPR", "doi": "10.5555/pre.7", "title": "Early"}]


def test_bare_dois_get_their_text_and_then_work_offline(server, papers, caplog):
    dois = ["10.5555/pre.7", "10.5555/INV.1", ODD, "10.5555/inv.9"]
    listed = [Record(doi=doi, label=place % 2) for place, doi in enumerate(dois)]
    found = pubsift.read(listed)
    assert [(paper.title, paper.pmid, paper.label) for paper in found] == [
        ("Early", None, 0),
        ("Paper 10000001", "10000001", 1),
        ("Paper 10000003", "10000003", 0),
        ("", None, 1),
    ]
    assert "1 DOI did not come back" in caplog.text
    server.faults = dict.fromkeys(range(100), "hang up")
    assert pubsift.read(listed[:3]) == found[:3]


@pytest.mark.parametrize("source", ["pubmed", "europepmc"])
def test_fetch_takes_dois_among_pmids_and_lists_the_missing(server, papers, tmp_path, source):
    server.preprints += [{"id": "10000002", "pmid": "10000002", "source": "MED", "title": "B"}]
    (tmp_path / "ids.txt").write_text(
        "https://doi.org/10.5555/pre.7\t1\n10000002\t0\n10.5555/none\t1\n40440440\t0\n"
    )
    run("fetch", "--pmids", "ids.txt", "--source", source, "-o", "out.jsonl", cwd=tmp_path)
    rows = json_lines(tmp_path / "out.jsonl")
    assert [(row["id"], row["label"]) for row in rows] == [("PPR7", 1), ("10000002", 0)]
    assert (tmp_path / "out.missing.txt").read_text() == "10.5555/none\n40440440\n"


def test_if_one_service_is_down_the_other_answers_and_the_gap_is_told(server, papers, caplog):
    server.faults = dict.fromkeys(range(6), (500, "down"))
    found = pubsift.read([Record(doi="10.5555/pre.7"), Record(doi="10.5555/inv.1")])
    assert [paper.title for paper in found] == ["Early", ""]
    assert "could not be looked up everywhere. PubMed answered HTTP 500" in caplog.text


def test_offline_a_list_is_refused_but_an_export_with_a_stray_doi_is_not(tmp_path):
    rows = "doi,title\n10.5555/inv.1,\n"
    assert_refused(run("convert", "-", "-o", "-", stdin=rows), "text of its DOIs", "network")
    result = run("convert", "-", "-o", "-", stdin=f"{rows}10.5555/inv.2,A title\n")
    assert (result.returncode, result.stdout.count("\n")) == (0, 2)
    assert "1 bare DOI got no text" in result.stderr
