"""Several readers: their names, their copies, and their conflicts."""

from browsing import decisions, drop, go, press, push, settle
from helpers import invented, reviewing, unlabelled
from playwright.sync_api import expect

import pubsift


def test_the_page_asks_who_is_reading_and_remembers_it_after_a_restart(project, visit):
    project.add(unlabelled(invented(2, 2)))
    page = visit()
    page.get_by_label("Your name").fill("Zoë; O'Neil")
    press(page, "Enter")
    expect(page.get_by_text("Who is reading?")).to_have_count(0)
    press(page, "r")
    assert [entry.reviewer for entry in project.history()] == ["Zoë; O'Neil"]

    with reviewing(project.path) as restarted:  # on another port
        tab = page.context.new_page()
        tab.goto(restarted.link)
        expect(tab.locator("#reviewer")).to_have_text("Zoë; O'Neil")
        expect(tab.locator("[data-count=relevant]")).to_have_text("1")

    elsewhere = visit()
    press(elsewhere, "i")  # nothing is judged until it is known by whom
    push(elsewhere, "Zoë; O'Neil (1 judged)")
    expect(elsewhere.locator("[data-count=relevant]")).to_have_text("1")
    assert len(project.history()) == 1


def test_names_are_given_to_earlier_work_changed_and_joined(project, visit):
    project.add(unlabelled(invented(2, 2)))
    project.judge(1, "relevant")
    page = visit()
    page.get_by_label("Your name").fill("Ann")
    page.get_by_label("are mine").check()
    push(page, "Start")
    expect(page.locator("#reviewer")).to_have_text("Ann")
    project.judge(2, "relevant", reviewer="Anne")

    go(page, "Set-up")
    page.get_by_text("Change or join names").click()
    page.get_by_label("Is to be called").fill("anne")
    page.once("dialog", lambda dialog: dialog.dismiss())
    push(page, "Change")
    assert set(project.status().stopping) == {"Ann", "Anne"}
    page.once("dialog", lambda dialog: dialog.accept())
    push(page, "Change")
    assert len(project.status().stopping) == 1
    page.reload()
    settle(page)
    go(page, "Progress")
    expect(page.locator("[data-count=relevant]")).to_have_text("2")


def test_a_copy_is_another_reader_unless_it_is_said_to_be_ones_own(project, visit, tmp_path):
    project.add(unlabelled(invented(2, 2)))
    for name, number in [("theirs", 2), ("laptop", 3)]:
        with pubsift.Project(tmp_path / f"{name}.pubsift") as copy:
            copy.add(project)
            copy.judge(number, "relevant")
    project.judge(1, "relevant")
    page = visit("#setup")
    drop(page, tmp_path / "theirs.pubsift")
    expect(page.locator("li", has_text="theirs.pubsift")).to_be_visible()
    page.get_by_text("one person's judgements").click()
    own_name = page.inner_text("#reviewer")
    page.get_by_label("Whose they are").fill(own_name)
    drop(page, tmp_path / "laptop.pubsift")
    expect(page.locator("li", has_text="laptop.pubsift")).to_be_visible()
    go(page, "Abstracts", "Progress")
    push(page, f"{own_name} (2 judged)")
    expect(page.locator("[data-count=relevant]")).to_have_text("2")
    expect(page.locator("[data-count=included]")).to_have_text("3")
    expect(page.locator("[data-count=never_read]")).to_have_text("1")


def test_reviewers_are_blind_until_they_settle_their_conflicts(project, visit):
    project.add([*unlabelled(invented(2, 1)), *invented(1, 0, seed=1)])
    for number, (a, b) in enumerate([(1, 1), (1, 0), (0, 0)], start=1):
        project.judge(number, a, reviewer="A", note="secret", tags=["secret"])
        if number < 3:
            project.judge(number, b, reviewer="B")
    page = visit("?reviewer=A#paper/4")  # whose label came with the file
    page.get_by_label("Note").fill("secret")
    push(page, "Save without deciding")

    go(page, "Set-up")
    page.get_by_label("Name", exact=True).fill("b")
    push(page, "Screen under this name")
    expect(page.locator("[data-count=unread]")).to_have_text("1")
    expect(page.locator("#reviewer")).to_have_text("B")
    for path in ("state", "next", "papers/3", "history", "papers?show=all", "papers?q=secret"):
        asked = f"/api/{path}{'&' if '?' in path else '?'}reviewer=B"
        assert "secret" not in page.evaluate("async a => (await fetch(a)).text()", asked)
    page.evaluate("location.hash = 'paper/4'")
    expect(page.locator("article")).to_have_attribute("data-number", "4")
    expect(page.get_by_label("Note")).to_have_value("")

    project.judge(3, 0, reviewer="B")
    go(page, "Abstracts", "Conflicts")
    expect(page.locator("main")).to_contain_text("Cohen's kappa 0.40")
    push(page.locator("li"), "Relevant")
    expect(page.locator("main")).to_contain_text("0 conflicts to settle")
    assert project.status().total.included == 3 and "kappa 0.40" in project.status().methods


def test_a_settlement_that_the_reviewers_have_overtaken_is_shown(project, visit):
    project.add(unlabelled(invented(1, 1)))
    project.judge(1, "relevant", reviewer="A")
    project.judge(1, "irrelevant", reviewer="B")
    page = visit("?reviewer=A#conflicts")
    push(page.locator("li"), "Irrelevant")
    project.judge(1, "relevant", reviewer="B")
    go(page, "Abstracts", "Progress")
    page.get_by_text("1 outdated settlement").click()
    expect(page.locator("li")).to_contain_text("since agreed that the paper is relevant")
    push(page, "Drop the settlement")
    expect(page.locator("main")).to_contain_text("No conflicts")
    assert decisions(project) == {1: "relevant"}
