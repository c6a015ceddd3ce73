"""A whole systematic review, from the page alone."""

import re

import pytest
from articles import TEA, WOOL, as_jats, as_pdf, locked, pdf, scanned
from browsing import (
    PHONE,
    button,
    decisions,
    downloaded,
    drop,
    go,
    press,
    push,
    rows,
    settle,
    shown,
    write,
)
from helpers import csv_rows
from playwright.sync_api import expect

import pubsift
from pubsift import Record

TITLES = [
    "Sumatriptan against placebo for acute migraine in adults",
    "Quality of life a year after treatment with sumatriptan",
    "Rizatriptan for headache among children in rural schools",
    "Zolmitriptan as a nasal spray in emergency departments",
    "Diet and sleep of nurses who work at night",
    "Mapping the genome of a desert beetle",
]
PAPERS = [
    Record(
        title=title,
        abstract=f"{title} was studied. {'Registration: NCT01234567.' if n < 2 else ''}",
        doi=f"10.1000/paper{n + 1}",
    )
    for n, title in enumerate(TITLES)
]
PROTOCOL = """
question = "Do triptans relieve migraine?"
include = ["Participants were randomised"]
reasons = ["Wrong design", "Wrong population"]
"""
RANDOMISED = "All participants were randomised by sealed envelopes."


def follow(page, name):
    link = page.get_by_role("main").get_by_role("link", name=name).first
    address = link.get_attribute("href")
    link.press("Enter")
    page.wait_for_selector(f"nav [aria-current=page][href='{address.split('/')[0]}']")
    settle(page)


def vote(page, keys, times):
    for _ in range(times):
        press(page, *keys[shown(page)])


def count(page, stage, what):
    return page.locator(f"[data-stage={stage}] [data-count={what}]")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.body.clientWidth")


@pytest.fixture
def sought(project, tmp_path):
    """A project with a protocol, in which Ann has passed the first three abstracts."""
    project.add(PAPERS)
    (tmp_path / "protocol.toml").write_text(PROTOCOL)
    project.configure(protocol=tmp_path / "protocol.toml")
    for number in (1, 2, 3):
        project.judge(number, "relevant", reviewer="Ann", note="on the abstract")
    return project


def test_two_reviewers_go_from_a_protocol_to_prisma_one_of_them_on_a_phone(
    project, visit, tmp_path
):
    pubsift.write(PAPERS, tmp_path / "search.ris")
    ann = visit("?reviewer=Ann")
    drop(ann, tmp_path / "search.ris")
    expect(ann.locator("main")).to_contain_text("The project holds 6 papers")
    follow(ann, "write a protocol")
    ann.get_by_label("The question").fill("Do triptans relieve migraine?")
    ann.get_by_label("Criteria for").fill("Participants were randomised\n\nAdults")
    ann.get_by_label("Reasons to exclude").fill("Wrong design\nWrong population")
    ann.get_by_label("Votes that a paper needs").select_option("2")
    ann.get_by_label("Papers in the pilot").fill("2")
    go(ann, "Set-up", "Sources")  # with no press of Save
    ann.get_by_label("Name, such as").fill("Embase")
    ann.get_by_label("Searched on").fill("2026-01-31")
    ann.get_by_label("Search strategy").fill("triptan*.tw")

    # Ann reads every abstract, and none of her votes is final.
    go(ann, "Overview")
    follow(ann, "Read the pilot")
    expect(ann.locator(".criteria li")).to_have_text(["Participants were randomised", "Adults"])
    keys = {1: "r", 2: "r", 3: "m", 4: "r", 5: "2", 6: "i"}
    vote(ann, keys, 2)
    push(ann, "Go on screening")
    vote(ann, keys, 4)
    go(ann, "Overview")
    expect(count(ann, "abstract", "awaiting_vote")).to_have_text("6")
    assert [e.reason for e in project.history() if e.record == 5] == ["Wrong population"]

    bob = visit(**PHONE)
    bob.get_by_label("Your name").fill("Bob")
    press(bob, "Enter")
    follow(bob, "Read the pilot")
    keys = {1: "r", 2: "r", 3: "r", 4: "i", 5: "i", 6: "i"}
    vote(bob, keys, 2)
    push(bob, "Go on screening")
    vote(bob, keys, 4)
    follow(bob, "Settle the conflicts")
    expect(bob.locator("li h2")).to_have_text([TITLES[3]])
    push(bob.locator("li"), "Maybe")
    go(bob, "Overview")
    expect(bob.locator(".card", has_text="Pilot: 2 papers")).to_contain_text("Ann and Bob agreed")

    # A folder of full texts, of which one is in doubt and one is locked.
    (folder := tmp_path / "texts" / "deeper").mkdir(parents=True)
    (folder.parent / "a.pdf").write_bytes(as_pdf(TITLES[0]))
    (folder / "b.xml").write_bytes(as_jats(TITLES[1], PAPERS[1].doi))
    (folder / "c.xml").write_bytes(as_jats("A report under another title"))
    (folder / "d.pdf").write_bytes(locked())
    drop(ann, folder.parent)
    expect(ann.locator("main")).to_contain_text("4 files: 2 attached")
    expect(ann.locator("p.warning")).to_contain_text("d.pdf")
    ann.get_by_label("Look for its paper").fill("rizatriptan")
    push(ann, "Search")
    push(ann, "This one")
    assert [row["title"] for row in csv_rows(downloaded(ann, "librarian"))] == [TITLES[3]]

    follow(ann, "Read them")
    vote(ann, {1: "r", 2: "r", 3: "2", 4: "x"}, 4)
    go(bob, "Overview")
    follow(bob, "Read full texts")
    for _ in range(4):
        expect(bob.locator("article")).not_to_contain_text("Looking for")
        assert fits(bob) and "Wrong population" not in bob.inner_text("article")
        push(bob, {4: "Not retrieved"}.get(shown(bob), "Relevant"))
    follow(bob, "Settle the conflicts")
    assert rows(bob) == [3]
    push(bob.locator("li"), "Irrelevant")
    push(bob.get_by_role("dialog"), "Wrong population")
    expect(bob.locator("main")).to_contain_text("0 conflicts to settle")

    ann.reload()
    follow(ann, "Check the studies")
    push(ann, "One study")
    go(ann, "Report")
    expect(ann.locator("main")).not_to_contain_text("not finished")
    ann.wait_for_function("() => document.querySelector('.diagram img').naturalWidth > 0")
    prisma = ann.request.get(ann.url.partition("#")[0].partition("?")[0] + "api/prisma").json()
    assert (
        prisma["prisma"]
        | {
            "identified": 6,
            "excluded": 2,
            "sought": 4,
            "not_retrieved": 1,
            "reports_excluded": {"Wrong population": 1},
            "reports_included": 2,
            "studies_included": 1,
        }
        == prisma["prisma"]
    )
    assert "Embase" in downloaded(ann, "as SVG").read_text()
    assert downloaded(ann, "as PNG").read_bytes().startswith(b"\x89PNG")
    assert re.search(r"Embase.*2026-01-31.*triptan\*", downloaded(ann, "Search log").read_text())
    assert TITLES[2] in downloaded(ann, "Excluded reports").read_text()
    assert "Embase" in downloaded(ann, "Methods paragraph").read_text()
    assert sorted(row["title"] for row in csv_rows(downloaded(ann, "CSV"))) == sorted(TITLES[:2])

    for section in bob.locator("header nav a").all_inner_texts():
        go(bob, section)
        for screen in bob.locator("nav.within a").all_inner_texts():
            go(bob, section, screen)
            assert fits(bob), screen
        assert fits(bob), section
        expect(bob.locator("main")).not_to_contain_text("did not load")


def test_whoever_screens_abstracts_alone_is_shown_nothing_of_the_rest(project, visit):
    project.add(PAPERS)
    page = visit("?reviewer=Ann")
    press(page, "r", "m", "x", "1")
    assert len(decisions(project)) == 1
    page.reload()
    expect(page.locator(".decide button")).to_have_text(
        ["RelevantR", "IrrelevantI", "SkipS", "UndoU"]
    )
    expect(page.locator("nav a")).to_have_text(
        ["Screen", "List", "History", "Duplicates", "Conflicts", "Progress", "Set-up"]
    )
    expect(page.locator(".criteria")).to_have_count(0)

    go(page, "Progress")
    follow(page, "full texts")
    follow(page, "Read them")
    press(page, "i")  # with no protocol, any reason will do
    page.keyboard.type("Rats, 1 of them")
    press(page, "Enter")
    expect(page.locator("#notice")).to_have_text("Saved as irrelevant: Rats, 1 of them.")


def test_a_criterions_passage_is_one_click_away_and_leads_on_to_its_page(sought, visit, tmp_path):
    markup = "<script>document.title = 1</script>"
    filler = [f"Many have looked for relief, and {n} have found it." for n in range(50)]
    (tmp_path / "any.pdf").write_bytes(pdf([markup, "", *filler], [("Methods", 12), RANDOMISED]))
    page = visit("?reviewer=Ann#read/1", **PHONE)
    expect(page.locator("article")).to_contain_text("no full text yet")
    drop(page, tmp_path / "any.pdf")
    expect(page.locator(".full-text")).to_contain_text(markup)
    push(page, "PDF")
    page.get_by_text("Protocol", exact=True).tap()
    push(page.locator(".criteria li"), RANDOMISED)
    expect(page.locator("mark.found")).to_have_text(RANDOMISED)
    expect(page.locator("mark.found")).to_be_in_viewport()
    expect(page.locator(".criteria li")).to_be_hidden()
    push(page, "Page 2 of the PDF")
    expect(page.get_by_alt_text("Page 2 of")).to_be_in_viewport()
    page.wait_for_function("() => [...document.images].at(-1).naturalWidth > 0")

    page.locator("summary", has_text="Files").press("Enter")
    push(page, "Not this paper")
    (tmp_path / "scan.pdf").write_bytes(scanned())
    expect(page.locator("article")).to_contain_text("no full text yet")
    page.locator("input[type=file]").set_input_files(tmp_path / "scan.pdf")
    expect(page.locator("article p.warning")).to_contain_text("scan")
    expect(page.get_by_alt_text("Page 1 of scan.pdf")).to_be_visible()
    go(page, "Full texts", "Files")
    push(page.locator("li", has_text="any.pdf"), "Remove the file")
    expect(page.get_by_text("Which paper is this?")).to_have_count(0)


def test_an_exclusion_waits_for_its_reason_and_each_stage_keeps_its_own_notes_and_undo(
    sought, visit
):
    page = visit("?reviewer=Ann#screen")
    abstract = shown(page)
    press(page, "i")
    go(page, "Full texts")
    paper = shown(page)
    expect(page.get_by_label("Note")).to_have_value("")
    write(page, "n", "on the full text")
    write(page, "e", "Not a listed one")
    press(page, "i", "r", "Escape")
    expect(page.get_by_label("Note")).to_have_value("on the full text")
    expect(page.locator("[data-count=unread]")).to_have_text("3")
    press(page, "i", "1")
    expect(page.locator("#notice")).to_have_text("Saved as irrelevant: Wrong design.")

    go(page, "Abstracts")
    press(page, "u")
    assert shown(page) == abstract
    go(page, "Full texts", "History")
    assert rows(page) == [paper]
    expect(page.locator("li")).to_contain_text("Reason: Wrong design · on the full text")
    push(page.locator("li"), "Not retrieved")
    go(page, "Full texts", "List")
    page.get_by_label("Select the 2 shown").check()
    push(page, "Mark irrelevant")
    press(page, "2")
    expect(page.locator("main")).to_contain_text("No papers")
    go(page, "Overview")
    expect(count(page, "full_text", "excluded")).to_have_text("2")
    expect(count(page, "full_text", "not_retrieved")).to_have_text("1")


def test_two_people_edit_the_protocol_and_each_change_is_on_record(sought, visit):
    ann, bob = visit("?reviewer=Ann#protocol"), visit("?reviewer=Bob#protocol")
    ann.get_by_label("Criteria against").fill("Animals")
    push(ann, "Save the protocol")
    bob.get_by_label("Reasons to exclude").fill("Wrong design\nwrong DESIGN\nNo outcome")
    push(bob, "Save the protocol")
    expect(bob.locator(".card", has_text="Changes").last).to_contain_text(
        re.compile("No outcome.*Bob.*Animals.*Ann")
    )
    assert "Animals" in downloaded(bob, "Download the protocol").read_text()
    go(bob, "Abstracts")
    expect(bob.locator(".reasons button")).to_have_text(["1Wrong design", "2No outcome"])

    ann.get_by_label("Criteria for").fill("Adults")
    push(ann, "Save the protocol")
    press(bob, "i")
    bob.wait_for_selector("[data-count=irrelevant]:text('1')")
    press(bob, "i")
    expect(bob.locator(".criteria li")).to_have_text(["Adults", "Animals"])


def test_reports_are_made_one_study_and_parted_again(sought, visit):
    page = visit("?reviewer=Ann#studies")
    push(page, "Two studies")
    for place in (0, 2):
        page.locator("li input").nth(place).check()
    push(page, "Make the ticked one study")
    expect(page.locator("main")).to_contain_text("3 reports of 2 studies")
    push(page, "Take out")
    expect(page.locator("main")).to_contain_text("3 reports of 3 studies")
    expect(button(page, "One study")).to_have_count(0)


def test_texts_are_fetched_citations_chased_and_a_retraction_pointed_out(project, server, visit):
    def hit(pmid, title, **more):
        return {"source": "MED", "id": pmid, "pmid": pmid, "title": title} | more

    project.add(relevant=[TEA, WOOL])
    retracted = {"pubType": ["Retracted Publication"]}
    server.preprints = [
        hit(TEA.pmid, TEA.title, pmcid="PMC1", isOpenAccess="Y"),
        hit(WOOL.pmid, WOOL.title, pubTypeList=retracted),
    ]
    server.files = {"/PMC1/fullTextXML": as_jats(TEA.title)}
    server.links = {f"/MED/{TEA.pmid}/references": [hit("1001", "On the habits of eels")]}
    page = visit("?reviewer=Ann#files")
    assert server.requests == []
    push(page, "Fetch full texts")
    expect(page.locator("main")).to_contain_text("With a full text: 1")
    expect(page.locator("li")).to_contain_text([WOOL.title])
    go(page, "Overview")
    expect(page.locator(".card", has_text="1 retracted paper")).to_contain_text(WOOL.title)

    follow(page, "Chase citations")
    push(page, "Chase citations")
    expect(page.get_by_label("Method").last).to_have_value("citation")
    follow(page, "new papers")
    expect(page.locator("article h1")).to_have_text("On the habits of eels")


def test_a_dropped_file_is_taken_for_what_it_is_where_it_is_dropped(sought, visit, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "a.xml").write_bytes(as_jats(TITLES[0], PAPERS[0].doi))
    (tmp_path / "download").write_bytes(as_pdf(TITLES[1]))
    pubsift.write([TEA], tmp_path / "later.ris")
    page = visit("?reviewer=Ann")
    for attached, name in enumerate(["texts", "download"], start=1):
        drop(page, tmp_path / name)
        expect(page.locator("main")).to_contain_text(f"With a full text: {attached}")
    drop(page, tmp_path / "later.ris")
    expect(page.locator("main")).to_contain_text("The project holds 7 papers")
