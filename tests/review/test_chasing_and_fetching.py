"""Citation searching and open-access texts, against the server on loopback."""

import json
import re

import pytest
from articles import HUMMING, TEA, WOOL, as_jats, as_pdf
from helpers import SHARED, csv_rows, needs_shared, run
from server import Paper

from pubsift import PubsiftError, Record
from pubsift.sources.downloads import download

TOPICS = "eels moths ferns otters lichen storks newts thyme wrens".split()


@pytest.fixture
def project(project):
    project.add([TEA, WOOL, HUMMING])
    for paper in (1, 2):
        project.judge(paper, "relevant")
    return project


def hit(paper, **more):
    return {"source": "MED", "id": paper.pmid, "pmid": paper.pmid, "title": paper.title} | more


def work(paper, **more):
    ids = {"pmid": paper.pmid and f"https://pubmed.ncbi.nlm.nih.gov/{paper.pmid}"}
    name = f"https://openalex.org/W{paper.pmid or re.sub('[^0-9]', '', paper.doi)}"
    doi = paper.doi and f"https://doi.org/{paper.doi}"
    return {"id": name, "ids": ids, "doi": doi, "display_name": paper.title} | more


def other(number):
    return Record(pmid=str(1000 + number), title=f"On the habits of {TOPICS[number]}")


def asked(server, part):
    return [terms for _, _, path, terms in server.requests if part in path]


def titles(project):
    return sorted(record.title for record in project.records()[3:])


def test_chase_queues_what_either_service_knows_once_and_drops_known_papers(
    project, server, monkeypatch
):
    monkeypatch.setattr("pubsift.sources.europepmc.PAGE", 2)
    monkeypatch.setattr("pubsift.sources.openalex.PAGE", 1)
    unmatched = {"title": HUMMING.title, "authorString": "Tessarine P.", "match": "N"}
    preprint = Record(doi="10.5555/pre.1", title="A preprint on storks")
    server.preprints = [hit(other(0), abstractText="Eels are long.")]
    server.works = [work(TEA), work(WOOL)]
    server.links = {
        f"/MED/{TEA.pmid}/references": [hit(other(0)), hit(WOOL), hit(other(1)), unmatched],
        f"/MED/{WOOL.pmid}/citations": [hit(other(2))],
        f"cited_by:W{TEA.pmid}": [work(other(0)), work(other(3))],
        f"cites:W{TEA.pmid}": [work(preprint, abstract_inverted_index={"fly": [1], "They": [0]})],
    }
    backward = project.chase(forward=False)
    assert (backward.found, backward.new, backward.is_finished) == (5, 3, True)
    assert titles(project) == sorted(other(n).title for n in (0, 1, 3))
    assert project.chase().new == 2
    abstracts = {record.title: record.abstract for record in project.records()}
    assert (abstracts[other(0).title], abstracts[preprint.title]) == ("Eels are long.", "They fly")
    assert [source.method for source in project.sources()] == ["database", "citation", "citation"]

    server.links[f"/MED/{TEA.pmid}/citations"] = [hit(other(4))]
    assert project.chase().new == 1
    assert project.chase().new == 0


def test_an_abstract_that_could_not_be_had_is_filled_in_by_the_next_run(project, server):
    server.links = {f"/MED/{TEA.pmid}/references": [hit(other(0))]}
    server.files = dict.fromkeys(["/search", "/efetch.fcgi"], (503, "Down"))
    assert "Chase again later" in str(project.chase())
    assert project.paper(4).record.abstract == ""
    server.files, server.papers = {}, [Paper(1000)]
    assert (project.chase().new, project.paper(4).record.abstract) == (0, "An invented abstract.")


def test_chase_starts_from_the_finally_included_once_there_are_any(project, server):
    project.judge(1, "relevant", stage="full_text")
    project.chase()
    assert (len(asked(server, f"/MED/{TEA.pmid}/")), asked(server, WOOL.pmid)) == (2, [])


def test_a_spent_budget_is_told_and_the_next_run_asks_only_for_the_rest(project, server):
    server.works = [work(TEA), work(WOOL)]
    server.links = {f"cites:W{TEA.pmid}": [work(other(0))], f"cites:W{WOOL.pmid}": [work(other(1))]}
    server.budget = 1
    result = run("chase", project.path, "--forward")
    assert (result.returncode, titles(project)) == (1, [other(0).title])
    assert "OpenAlex answers no more today: its daily budget is spent" in result.stderr
    assert "about 2 hours" in result.stderr

    server.budget, server.requests = 1, []
    assert project.chase(backward=False).is_finished
    assert titles(project) == [other(0).title, other(1).title]
    assert asked(server, "/MED/") == []


def test_a_service_that_is_down_is_never_taken_for_no_citations(project, server):
    server.faults = dict.fromkeys(range(500), (503, "Service unavailable"))
    chased = project.chase()
    assert not chased.is_finished
    assert "HTTP 503" in str(chased)
    assert "Not found" not in str(chased)


def test_chase_needs_an_included_paper_and_names_those_that_it_cannot_look_up(project, server):
    project.judge(3, "relevant")
    assert f"by hand: {HUMMING.title!r}" in str(project.chase())
    for paper in (1, 2, 3):
        project.judge(paper, "irrelevant")
    with pytest.raises(PubsiftError, match="no paper is included"):
        project.chase()


@pytest.mark.parametrize("step", ["chase", "fetch"])
def test_a_retraction_that_a_service_knows_of_is_pointed_out_and_kept(project, server, step):
    server.preprints = [hit(TEA, pubTypeList={"pubType": ["Retracted Publication"]})]
    server.works = [work(WOOL, is_retracted=True)]
    result = project.chase() if step == "chase" else project.full_texts.fetch()
    assert "Retracted, and among the included: 2 papers" in str(result)
    project.judge(1, "irrelevant", stage="full_text", reason="Retracted")
    assert project.full_texts.retracted() == [2]


def test_the_key_for_openalex_is_sent_only_to_it_and_never_shown(project, server, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "a-secret-key")
    server.works = [work(TEA, best_oa_location={"pdf_url": f"{server.address}/a.pdf"})]
    server.files[f"/works/pmid:{WOOL.pmid}"] = 401, "a-secret-key is not valid"
    said = str(project.full_texts.fetch())
    assert "*** is not valid" in said
    assert {path for path, key in server.keys if key} == {
        f"/works/pmid:{p.pmid}" for p in (TEA, WOOL)
    }


def test_fetch_goes_from_europe_pmc_to_openalex_to_unpaywall(project, server, monkeypatch):
    monkeypatch.setenv("PUBSIFT_EMAIL", "me@example.org")
    third = Record(doi="10.5555/a<b>#c", title="The migration of eels in shallow lakes")
    project.add([third])
    project.judge(4, "relevant")
    server.preprints = [
        hit(TEA, pmcid="PMC1", isOpenAccess="Y"),
        hit(WOOL, pmcid="PMC2", isOpenAccess="N", inEPMC="Y"),
    ]
    dead, live = ({"is_oa": True, "pdf_url": f"{server.address}/{n}.pdf"} for n in ("dead", "wool"))
    server.works = [work(WOOL, best_oa_location=dead, locations=[dead, live])]
    copies = {"is_oa": True, "oa_locations": [{"url_for_pdf": f"{server.address}/eels.pdf"}]}
    server.files = {
        "/PMC1/fullTextXML": as_jats(TEA.title),
        "/wool.pdf": as_pdf(WOOL.title),
        "/v2/10.5555/a%3Cb%3E%23c": json.dumps(copies),
        "/eels.pdf": as_pdf(third.title),
    }
    fetched = project.full_texts.fetch()
    assert (fetched.fetched, fetched.missing, fetched.notes) == (3, 0, ())
    origins = {one.paper: one.origin for one in project.full_texts.documents()}
    assert origins == {1: "Europe PMC", 2: "OpenAlex", 4: "Unpaywall"}
    assert (asked(server, "PMC2"), asked(server, "/v2/")) == ([], [{"email": "me@example.org"}])
    server.requests.clear()
    assert project.full_texts.fetch().fetched == 0
    assert {path for _, _, path, _ in server.requests} <= {"/search"}  # for retractions


@pytest.mark.parametrize(
    "reply",
    [
        as_jats(TEA.title, has_body=False),
        b"<html><body>Are you a robot?</body></html>",
        b"",
        as_pdf(TEA.title)[:200],
        as_pdf(HUMMING.title),
        (403, "Forbidden"),
    ],
    ids=["withheld", "page", "empty", "cut", "another paper", "403"],
)
def test_what_is_not_the_papers_full_text_leaves_it_on_the_list(project, server, reply):
    server.preprints = [hit(TEA, pmcid="PMC1", isOpenAccess="Y")]
    server.works = [work(TEA, best_oa_location={"pdf_url": f"{server.address}/a.pdf"})]
    server.files = {"/PMC1/fullTextXML": reply, "/a.pdf": reply}
    assert "gave no full text" in str(project.full_texts.fetch())
    assert project.full_texts.documents() == []
    assert project.full_texts.missing()[0].links["Open copy"] == f"{server.address}/a.pdf"


def test_the_command_lists_the_missing_reports_with_links(project, server, tmp_path):
    server.works = [work(TEA, open_access={"oa_url": "javascript:alert(1)"})]
    project.judge(2, "irrelevant", stage="full_text", reason="Wrong design")
    result = run("fulltext", project.path, "--fetch")
    assert (result.returncode, result.stdout.count("\n")) == (0, 1)
    assert result.stdout.startswith(f"1\t{TEA.title}\thttps://doi.org/{TEA.doi}\t")
    project.full_texts.missing(tmp_path / "wanted.csv")
    (row,) = csv_rows(tmp_path / "wanted.csv")
    assert (row["pmid"], row["url"]) == (TEA.pmid, f"https://doi.org/{TEA.doi}")


def test_with_no_network_fetch_says_so_and_is_not_finished(project, monkeypatch):
    monkeypatch.setattr("pubsift.sources.service.FIRST_WAIT", 0)
    fetched = project.full_texts.fetch()
    assert not fetched.is_finished
    assert "Europe PMC can't be reached" in str(fetched)


def test_a_link_from_a_public_service_may_not_lead_to_this_machine(server, monkeypatch):
    server.files["/a.pdf"] = b"%PDF-"
    assert download(f"{server.address}/a.pdf", named_by=server.address) == b"%PDF-"
    with pytest.raises(PubsiftError, match="private network"):
        download(f"{server.address}/a.pdf", named_by="https://service.invalid")
    assert len(server.requests) == 1
    monkeypatch.setattr("pubsift.formats.streams.limits.DOCUMENT_BYTES", 4)
    with pytest.raises(PubsiftError, match="too large"):
        download(f"{server.address}/a.pdf", named_by=server.address)


@needs_shared
def test_recorded_replies_are_understood(project, server, monkeypatch):
    def recorded(name):
        return (SHARED / "services" / name).read_bytes()

    monkeypatch.setenv("PUBSIFT_EMAIL", "me@example.org")
    server.preprints = [hit(TEA, pmcid="PMC1", isOpenAccess="Y")]
    server.files = {
        f"/MED/{TEA.pmid}/references": recorded("europepmc_references.json"),
        f"/MED/{TEA.pmid}/citations": recorded("europepmc_citations.json"),
        f"/works/pmid:{WOOL.pmid}": recorded("openalex_work.json"),
        "/works": recorded("openalex_works_page.json"),
        f"/v2/{WOOL.doi}": recorded("unpaywall_open.json"),
        "/PMC1/fullTextXML": recorded("pmc_efetch_open_access.xml"),
    }
    assert project.chase().new == 11
    found = {record.pmid: record for record in project.records()}
    cited = found["24860505"]
    assert (cited.authors[-1], cited.year, cited.journal) == ("Babitt JL", 2014, "Front Pharmacol")
    assert sum(len(record.abstract) > 200 for record in project.records()) == 1
    assert project.full_texts.fetch().fetched == 1
    (missing,) = project.full_texts.missing()
    assert missing.links["Open copy"] == "https://doi.org/10.1016/j.xgen.2025.100814"
