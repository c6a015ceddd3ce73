import os
import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import pytest
from helpers import SHARED, assert_refused, invented, json_lines, needs_shared, run
from server import Paper

import pubsift
from pubsift import PubsiftError, Record
from pubsift.api.fetching import background_sample
from pubsift.progress import Progress


def spread(number, days, first=10_000_000, **fields):
    start = date(2020, 1, 1)
    return [
        Paper(first + n, start + timedelta(n * days // number), **fields) for n in range(number)
    ]


def pmids(papers):
    return sorted(int(paper.pmid) for paper in papers)


def test_a_query_gives_its_papers_and_a_limit_the_newest(server):
    server.papers = [*spread(450, 10), Paper(5, topic="beetles")]
    papers = pubsift.fetch("cells")
    assert pmids(papers) == pmids(server.papers[:450])
    assert (papers[0].title, papers[0].year) == ("Paper 10000449", 2020)
    assert pmids(pubsift.fetch("cells", limit=3)) == pmids(server.papers[447:450])
    assert pubsift.fetch("nothing") == []


@pytest.mark.parametrize(
    ("understands", "days"), [("crdt term", 900), ("crdt parameter", 900), ("crdt term,uid", 1)]
)
def test_a_query_past_the_ceiling_is_cut_in_whichever_way_works(server, understands, days):
    server.papers, server.understands = spread(10_400, days), set(understands.split(","))
    assert pmids(pubsift.fetch("cells")) == pmids(server.papers)


@pytest.mark.parametrize(
    ("understands", "message"),
    [({"crdt term"}, "10,400 .* on 2020/01/01"), (set(), "limit by date")],
)
def test_a_query_that_cannot_be_cut_is_never_truncated(server, understands, message):
    server.papers, server.understands = spread(10_400, 1), understands
    with pytest.raises(PubsiftError, match=message):
        pubsift.fetch("cells")


FAULTS = [
    (429, '{"error":"API rate limit exceeded"}'),
    (500, "Internal error"),
    (200, '{"error":"API rate limit exceeded"}'),
    (200, "<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>"),
    (200, "<!DOCTYPE html><html><body>Bad gateway"),
    (200, "<PubmedArticleSet><PubmedArticle>"),
    (200, "<eSearchResult></eSearchResult>"),
    (200, ""),
    "hang up",
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_never_no_results(server, fault):
    server.papers, server.faults = spread(3, 1), dict.fromkeys([0, 1, 3, *range(5, 50)], fault)
    assert len(pubsift.fetch("cells")) == 3
    with pytest.raises(PubsiftError, match="PubMed"):
        pubsift.fetch("cells")


def test_the_wait_grows_between_tries(server, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    server.faults = dict.fromkeys(range(4), (503, "Busy"))
    pubsift.fetch("cells")
    assert [wait for wait in waits if wait] == pytest.approx([0.01, 0.02, 0.04, 0.08])


def test_the_command_keeps_to_ncbis_rate_and_says_who_it_is(server, tmp_path):
    server.papers = spread(900, 1)
    result = run(
        "fetch", "cells", "-o", tmp_path / "a.jsonl", env={"PUBSIFT_EMAIL": "a@example.org"}
    )
    times = [request[0] for request in server.requests]
    assert (result.returncode, len(times)) == (0, 6)
    assert times[-1] - times[1] > 4 / 3  # a lower bound, which a slow machine can't break
    assert {(asked["tool"], asked["email"]) for *_, asked in server.requests} == {
        ("pubsift", "a@example.org")
    }


def test_the_api_key_is_sent_but_never_shown(server, monkeypatch, caplog):
    monkeypatch.setenv("NCBI_API_KEY", "SECRET123")
    caplog.set_level("DEBUG")
    server.least_interval = 1000
    pubsift.fetch("cells")
    with pytest.raises(PubsiftError, match="429") as error:
        pubsift.fetch("cells")
    assert server.requests[0][3]["api_key"] == "SECRET123"
    assert "SECRET123" not in str(error.value) + caplog.text


def test_a_broken_fetch_resumes_without_asking_twice(server):
    server.papers, server.faults = spread(500, 1), dict.fromkeys(range(3, 9), "hang up")
    with pytest.raises(PubsiftError):
        pubsift.fetch("cells")
    server.requests, server.faults = [], {}
    assert len(pubsift.fetch("cells")) == 500
    assert len(server.fetched()) == 100
    pubsift.fetch("cells", refresh=True)
    assert len(server.fetched()) == 600


def test_pmids_that_did_not_come_back_are_listed_and_labels_stay(server, tmp_path):
    server.papers = spread(2, 1)
    (tmp_path / "ids.csv").write_text("PMID,label\n10000001,1\n404404,0\n10000000,0\n")
    result = run("fetch", "--pmids", "ids.csv", "-o", "out.jsonl", cwd=tmp_path)
    rows = json_lines(tmp_path / "out.jsonl")
    assert [(row["pmid"], row["label"]) for row in rows] == [("10000001", 1), ("10000000", 0)]
    assert (tmp_path / "out.missing.txt").read_text() == "404404\n"
    assert "404404" in result.stderr


def test_any_command_fetches_bare_pmids_once(server, model, tmp_path, caplog):
    server.papers = spread(2, 1)
    (tmp_path / "ids.csv").write_text(
        "id,pmid,title,label,mine\na,10000000,,0,x\nb,7,Given,1,\nc,404404,,,\n"
    )
    papers = pubsift.read(tmp_path / "ids.csv")
    assert [(p.id, p.title, p.label) for p in papers] == [
        ("a", "Paper 10000000", 0),
        ("b", "Given", 1),
        ("c", "", None),
    ]
    assert papers[0].extra == {"mine": "x"}
    assert "1 PMID did not come back" in caplog.text
    assert model.rank([{"pmid": 10000000}])[0].abstract == "An invented abstract."
    assert server.fetched() == ["10000000", "404404"]


def test_a_damaged_cache_costs_only_a_warning(server, caplog):
    server.papers = spread(2, 1)
    (Path(os.environ["PUBSIFT_CACHE"]) / "text-1.db").write_text("This is no database. " * 20)
    assert len(pubsift.fetch("cells")) == 2
    assert "can't use the cache" in caplog.text


def test_with_no_network_it_says_so_and_writes_nothing(tmp_path, model_file):
    assert_refused(
        run("fetch", "cells", "-o", "a.ris", cwd=tmp_path), "can't be reached", "network"
    )
    assert_refused(run("rank", model_file, "-", stdin="12345678\n"), "text of its PMIDs", "network")
    assert_refused(run("fetch", "-o", "a.ris", cwd=tmp_path), "query or --pmids", status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_background_is_random_matched_by_year_and_holds_nothing_judged(server):
    busy = spread(30_000, 366)
    quiet = spread(400, 1, first=20_000_000)
    for place, paper in enumerate(quiet):
        paper.added, paper.abstract = date(2005, 6, 1), "" if place % 4 == 0 else "Text."
    server.papers = [*quiet, *busy, Paper(3, date(2010, 1, 1))]
    judged = [
        Record(pmid=str(paper.pmid), title="A", label=1) for paper in [*quiet[:30], *busy[:90]]
    ]

    first, again, other = (
        background_sample("cells", judged, 200, s, Progress()) for s in (0, 0, 1)
    )

    assert Counter(paper.year for paper in first) == {2005: 50, 2020: 150}
    assert all(paper.abstract for paper in first)
    assert not {paper.pmid for paper in first} & {paper.pmid for paper in judged}
    assert first == again != other
    assert any(10_000_000 < pmid < 10_015_000 for pmid in pmids(first + other))  # past the ceiling


def test_a_curator_with_accepted_pmids_alone_gets_a_model(server, tmp_path):
    server.papers = [
        Paper(int(p.pmid), topic="accepted" if p.label else "cells", abstract=p.abstract)
        for p in invented(30, 200)
    ]
    (tmp_path / "mine.txt").write_text("\n".join(str(paper.pmid) for paper in server.papers[:30]))
    arguments = (
        "train --relevant mine.txt --background-query cells --background-size 90 -o my.model"
    )
    assert (
        "30 relevant, 0 irrelevant, 90 background" in run(*arguments.split(), cwd=tmp_path).stderr
    )
    assert pubsift.evaluate(tmp_path / "my.model", invented(20, 20, seed=1)).roc_auc > 0.9


def preprint(number):
    return {
        "id": f"PPR{number}",
        "source": "PPR",
        "title": "Ca&lt;sup&gt;2+&lt;/sup&gt; in cells",
        "abstractText": "<h4>Results</h4>It fell (p<0.05) in <i>E. coli</i> but rose >2-fold.",
        "bookOrReportDetails": {"publisher": "bioRxiv"},
    }


def test_europe_pmc_gives_preprints_page_by_page_and_resumes(server):
    server.preprints = [preprint(number) for number in range(2500)]
    server.faults = dict.fromkeys(range(2, 5), (200, '{"errCode": 500, "errMsg": "Timed out"}'))
    with pytest.raises(PubsiftError, match="Timed out"):
        pubsift.fetch("cells", source="europepmc")
    papers = pubsift.fetch("cells", source="europepmc")
    assert [paper.id for paper in papers] == [hit["id"] for hit in server.preprints]
    assert len(server.requests) == 6
    assert (papers[0].title, papers[0].journal, papers[0].pmid) == (
        "Ca2+ in cells",
        "bioRxiv",
        None,
    )
    assert papers[0].abstract == "Results: It fell (p<0.05) in E. coli but rose >2-fold."


def test_europe_pmc_takes_pmids_and_a_bare_version_is_no_empty_result(server):
    server.preprints = [{"id": "12345", "pmid": "12345", "source": "MED", "title": "A"}]
    assert [p.id for p in pubsift.fetch(pmids=[12345, 999], source="europepmc")] == ["12345"]
    server.faults = dict.fromkeys(range(50), (200, '{"version": "6.9"}'))
    with pytest.raises(PubsiftError, match="rejected a parameter"):
        pubsift.fetch("cells", source="europepmc")


def in_europe(number):
    return [
        {"id": str(n), "pmid": str(n), "source": "MED", "title": "A"} for n in range(1, number + 1)
    ]


@pytest.mark.parametrize(
    "fault",
    [(200, '{"version":"6.9"}'), (404, ""), (200, '{"errMsg":"Timed out"}'), (503, "Busy")],
    ids=str,
)
def test_2000_pmids_arrive_though_3_requests_in_10_fail(server, fault):
    server.preprints, rng = in_europe(2000), random.Random(0)
    server.faults = {n: fault for n in range(200) if rng.random() < 0.3 or n < 7}
    assert pmids(pubsift.fetch(pmids=range(1, 2001), source="europepmc")) == [*range(1, 2001)]


def test_a_search_of_europe_pmc_outlasts_a_run_of_passing_faults(server):
    server.preprints = in_europe(3)
    faults = [(200, '{"version":"6.9"}'), (404, "")] * 4 + [(400, "Bad request")]
    server.faults = dict(enumerate(faults))
    assert len(pubsift.fetch("cells", source="europepmc")) == 3


def test_a_broken_list_from_europe_pmc_goes_on_after_its_finished_batches(server):
    server.preprints, server.faults = in_europe(200), dict.fromkeys(range(3, 50), (404, ""))
    with pytest.raises(PubsiftError, match="what has been fetched is kept"):
        pubsift.fetch(pmids=range(1, 201), source="europepmc")
    server.requests, server.faults = [], {}
    assert len(pubsift.fetch(pmids=range(1, 201), source="europepmc")) == 200
    assert len(server.requests) == 1
    pubsift.fetch(pmids=range(1, 201), source="europepmc", refresh=True)
    assert len(server.requests) == 5


@needs_shared
def test_recorded_replies_are_understood(server, caplog):
    def replay(*names):
        server.requests = []
        server.faults = {
            n: (200, (SHARED / "services" / name).read_bytes()) for n, name in enumerate(names)
        }

    replay("esearch_phrase_not_found.xml")
    assert pubsift.fetch("abcXYZ") == []
    assert "PhraseNotFound: abcXYZ. It ran: (abcXYZ[All Fields])" in caplog.text
    replay("esearch_history.xml")
    pubsift.fetch("cancer", limit=100)
    assert (len(server.fetched()), server.fetched()[0]) == (100, "41297076")
    replay("efetch_two_records.xml")
    assert [bool(paper.abstract) for paper in pubsift.fetch(pmids=[12091962, 9997])] == [
        False,
        True,
    ]
    replay(*["epost_error.xml"] * 3)
    with pytest.raises(PubsiftError, match="Invalid db name"):
        pubsift.fetch("cancer")
    replay("europepmc_core.json", "europepmc_core.json")
    papers = pubsift.fetch("cancer", source="europepmc")
    assert (len(papers), papers[0].volume, papers[0].authors[0]) == (
        4,
        "404",
        "Schoenfeld, Jonathan D",
    )
    assert not any("<h4>" in paper.abstract for paper in papers)
    replay("europepmc_empty.json")
    assert pubsift.fetch("nothing", source="europepmc") == []
