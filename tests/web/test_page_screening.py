"""Judging one paper at a time."""

import pytest
from browsing import (
    button,
    decisions,
    delayed,
    failing,
    go,
    notes,
    press,
    push,
    settle,
    shown,
    write,
)
from helpers import invented, unlabelled
from playwright.sync_api import expect


@pytest.fixture
def page(project, visit):
    project.add(unlabelled(invented(3, 3)))
    return visit()


def test_keys_judge_remark_and_undo(project, page):
    first = shown(page)
    for key, text in [("n", "is it risky?"), ("t", "RCT; urgent"), ("e", "Rats")]:
        write(page, key, text)
    page.reload()  # which must not cost what was typed
    assert shown(page) == first and project.history() == []
    press(page, "i")
    (entry,) = project.history()
    assert (entry.note, entry.tags, entry.reason) == ("is it risky?", ("RCT", "urgent"), "Rats")
    assert (entry.record, entry.chosen) == (first, "random")
    press(page, "s", "u", "u")
    assert shown(page) == first
    expect(page.get_by_label("Note")).to_have_value("is it risky?")
    press(page, "r")
    assert notes(project) == {first: "is it risky?"}


def test_undoing_decisions_keeps_each_note_and_undoing_a_note_restores_the_old_one(project, page):
    written = {}
    for text in ("one", "two"):
        written[shown(page)] = text
        write(page, "n", text)
        press(page, "i")
    press(page, "u", "u", "i", "i")
    assert notes(project) == written

    press(page, "u")
    paper = shown(page)
    push(page, "Save without deciding")
    page.get_by_label("Note").fill("a mistake")
    push(page, "Save without deciding")
    assert notes(project)[paper] == "a mistake"
    push(page, "Undo")
    expect(page.get_by_label("Note")).to_have_value("two")
    press(page, "r")
    assert notes(project) == written


def test_no_second_press_judges_a_paper_that_was_not_seen(project, page):
    first, box = shown(page), button(page, "Irrelevant").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 20)
    for clicks in (1, 2):  # the next paper has come by the second half of this double click
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        settle(page)
    press(page, "Space")  # to scroll, though the button was the last thing clicked
    assert decisions(project) == {first: "irrelevant"}

    second = shown(page)
    with delayed(page, "judgements"):
        for key in "iir":
            page.keyboard.press(key)
    settle(page)
    assert decisions(project) == {first: "irrelevant", second: "relevant"}
    assert len(project.history()) == 3 and shown(page) not in (first, second)


def test_a_decision_pressed_after_undo_is_for_the_paper_that_comes_back(project, page):
    first = shown(page)
    press(page, "i")
    with delayed(page, "undo"):
        for key in "ur":
            page.keyboard.press(key)
    settle(page)
    assert decisions(project) == {first: "relevant"}


def test_a_note_begun_before_the_next_paper_has_come_stays_whole(project, page):
    first = shown(page)
    write(page, "n", "first")
    with delayed(page, "judgements"):
        page.keyboard.type("in")
        page.keyboard.type("for the ")
    settle(page)
    page.keyboard.type("second")
    second = shown(page)
    press(page, "Escape", "r")
    assert notes(project) == {first: "first", second: "for the second"}


def test_the_page_says_not_saved_only_when_that_is_so(project, page):
    first = shown(page)
    write(page, "n", "keep me")
    with failing(page, "judgements"):
        press(page, "r")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert shown(page) == first and page.inner_text("#notice") == ""
    expect(page.get_by_label("Note")).to_have_value("keep me")

    with failing(page, "next"):
        press(page, "r", "i")
    expect(page.locator("main")).to_contain_text("Your judgements are saved")
    expect(page.locator("body")).not_to_contain_text("not saved")
    assert (decisions(project), notes(project)) == ({first: "relevant"}, {first: "keep me"})
    push(page, "Try again")
    assert shown(page) != first


def test_judging_from_a_papers_link_goes_on_to_the_next_paper(project, visit, link):
    project.add(unlabelled(invented(3, 3)))
    page = visit()
    page.goto("about:blank")
    page.goto(f"{link}#paper/2")
    assert shown(page) == 2
    press(page, "r")
    page.wait_for_url(f"{link}#screen")
    expect(page.locator("article")).not_to_have_attribute("data-number", "2")
    assert decisions(project) == {2: "relevant"}


def test_history_changes_a_judgement_in_place_and_says_what_a_second_press_does(project, page):
    papers = []
    for _ in range(3):
        papers.append(shown(page))
        press(page, "r")
    go(page, "History")
    expect(page.locator("main")).to_contain_text("second press of the one that stands makes the")
    oldest = page.locator("li").nth(2)
    push(oldest, "Irrelevant")
    expect(button(oldest, "Irrelevant")).to_be_focused()
    expect(page.locator("li").nth(3)).to_contain_text("changed since")
    assert decisions(project)[papers[0]] == "irrelevant"
    press(page, "Enter")
    expect(page.locator("#notice")).to_have_text("The paper is unread again.")
    assert decisions(project) == dict.fromkeys(papers[1:], "relevant")
