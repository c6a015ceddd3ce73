"""The page as a whole: from files to an export, its frame, and a phone."""

import time

import pytest
from browsing import (
    PHONE,
    button,
    delayed,
    downloaded,
    drop,
    failing,
    go,
    press,
    push,
    rows,
    settle,
    shown,
)
from helpers import csv_rows, invented, unlabelled
from playwright.sync_api import expect

import pubsift
from pubsift import Record

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> 😀'


def wait_for_the_order(page):
    for _ in range(600):
        if page.evaluate("async () => (await (await fetch('/api/next')).json()).chosen") == "model":
            return
        time.sleep(0.1)
    pytest.fail("the background learnt nothing")


def test_from_an_empty_project_to_an_export_with_no_terminal(visit, tmp_path):
    page, papers = visit(), invented(4, 6)
    (tmp_path / "bad.csv").write_text("just,some\nother,things")
    drop(page, tmp_path / "bad.csv")
    expect(page.locator("p.warning")).to_contain_text("bad.csv: ")
    pubsift.write(unlabelled(papers), tmp_path / "search.ris")
    drop(page, tmp_path / "search.ris")
    expect(page.locator("main")).to_contain_text("Added 10 new papers")
    page.get_by_text("Screen them").click()
    page.get_by_label("Your name").fill("Ann")
    press(page, "Enter")
    expect(page.get_by_text("Who is reading?")).to_have_count(0)

    for _ in papers:
        press(page, "r" if papers[shown(page) - 1].label else "i")
    expect(page.locator("main")).to_contain_text("Every paper is judged")
    go(page, "Progress")
    expect(page.locator("[data-count=relevant]")).to_have_text("4")
    expect(page.locator(".verdict")).to_have_text("No paper is left unread.")
    page.get_by_role("combobox", name="Papers", exact=True).select_option("relevant")
    exported = [(row["id"], row["review_by"]) for row in csv_rows(downloaded(page, "CSV"))]
    assert sorted(exported) == [(paper.id, "Ann") for paper in papers[:4]]
    assert "Records excluded (n = 6)" in downloaded(page, "PRISMA diagram").read_text()


def test_telling_and_own_words_are_shaded_and_markup_stays_text(project, visit):
    paper = Record(
        title=MARKUP, abstract=f"{MARKUP} A mutant complex in schools.", doi="10.1000/<i>"
    )
    project.add([paper, *invented(10, 10)])
    project.judge(1, "unread", note=MARKUP, tags=[MARKUP])
    page = visit("#setup")
    wait_for_the_order(page)
    page.get_by_label("Words for inclusion").fill("complex, (")
    page.get_by_label("Words for exclusion").fill("school*")
    push(page, "Save the words")
    for screen in ("History", "List", "Screen"):
        go(page, screen)
        expect(page).to_have_title(f"{screen} · r.pubsift · pubsift")
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
    expect(page.locator("article .include")).to_have_text("complex")
    expect(page.locator("article .exclude")).to_have_text("schools")
    assert page.get_attribute("article a", "href") == "https://doi.org/10.1000/%3Ci%3E"
    telling = page.locator("article mark.up", has_text="mutant")
    expect(telling).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    press(page, "h")
    expect(telling).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_a_reviewers_first_paper_comes_from_their_order(project, visit):
    project.add(papers := unlabelled(invented(2, 30)))
    project.configure(topic="mutant binding interaction complex")
    wait_for_the_order(visit("#setup"))  # of the usual reviewer, which is not Ann's
    page = visit("?reviewer=Ann")
    expect(page.locator("article")).to_contain_text("The likeliest unread paper.")
    assert page.inner_text("article h1") in (papers[0].title, papers[1].title)


def test_a_screen_that_was_left_keeps_no_key_and_holds_nothing_up(project, visit):
    project.add(unlabelled(invented(2, 2)))
    page = visit()
    go(page, "Progress")
    press(page, "r")
    assert project.history() == []

    page.route("**/api/history?*", lambda call: None)  # it never answers
    with page.expect_request("**/api/history?*"):
        page.get_by_role("navigation").get_by_text("History").press("Enter")
    go(page, "List")
    assert len(rows(page)) == 4
    expect(page.get_by_role("alert")).to_be_hidden()

    with failing(page, "next"):
        page.get_by_role("navigation").get_by_text("Screen").press("Enter")
        expect(page.locator("main")).to_contain_text("did not load")
    push(page, "Try again")
    expect(page.locator("article")).to_be_visible()


def test_actions_wait_their_turn(project, visit):
    project.add(unlabelled(invented(3, 3)))
    page = visit("#list")
    first_three = rows(page)[:3]
    with delayed(page, "judgements"):
        for place in range(3):
            button(page.locator("li").nth(place), "Relevant").press("Enter")
        page.get_by_role("navigation").get_by_text("History").press("Enter")
    expect(page.locator("main h1")).to_have_text("History")
    assert rows(page) == first_three[::-1]


def test_every_screen_fits_a_phone_and_follows_the_theme(project, visit):
    project.add([*invented(2, 2), Record(title="Long" * 40, abstract="word" * 200)])
    page = visit(viewport={"width": 320, "height": 700})
    for name in page.locator("nav a").all_inner_texts():
        go(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, name
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    push(page, "Light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 244, 241)")


def test_on_a_phone_the_fields_the_list_and_the_chart_are_usable(project, visit):
    project.add([Record(title=f"Paper {n}", abstract=f"Word{n} " * 400) for n in range(12)])
    page = visit("?reviewer=Ann", **PHONE)
    for name in ("Note", "Reason to exclude"):
        expect(page.get_by_label(name)).to_be_in_viewport(ratio=1)
    expect(button(page, "Irrelevant")).to_be_in_viewport(ratio=1)
    page.get_by_label("Reason to exclude").tap()
    page.keyboard.type("Rats")
    button(page, "Irrelevant").tap()
    expect(page.locator("#notice")).to_have_text("Saved as irrelevant: Rats.")
    settle(page)
    assert [entry.reason for entry in project.history()] == ["Rats"]

    go(page, "List")
    assert page.locator(".bulk").bounding_box()["height"] < 700 / 10
    go(page, "Progress")
    labels = [label.bounding_box() for label in page.locator(".curve text").all()]
    assert min(box["height"] for box in labels) >= 12
    assert all(0 <= box["x"] <= 360 - box["width"] for box in labels)
