"""Progress: the aims, what the stopping test counts, earlier rounds and the estimate."""

import re

from browsing import go, press, push, rows
from helpers import invented, unlabelled
from playwright.sync_api import expect


def test_each_aim_shows_its_cost_and_can_be_chosen(project, visit):
    project.add(unlabelled(invented(20, 80)))
    page = visit("#progress")
    aim = page.get_by_role("row", name="at most 2 missed")
    cost = int(aim.get_by_role("cell").first.inner_text())
    assert cost < int(page.get_by_role("row", name="95% found").locator("td").first.inner_text())
    aim.get_by_role("radio").check()
    expect(page.locator(".verdict")).to_contain_text(f"after {cost} more")
    page.reload()
    expect(aim.get_by_role("radio")).to_be_checked()
    page.get_by_label("90% found").check()
    expect(page.locator(".verdict")).to_contain_text("90% of the relevant")


def test_a_page_of_the_list_counts_whole_and_its_round_is_kept(project, visit):
    project.add(papers := unlabelled(invented(20, 40)))
    page = visit("#list")
    for place in (3, 7):
        page.locator("li input").nth(place).check()
    push(page, "Mark relevant")
    page.get_by_label("Select the other 23").check()
    push(page, "Mark irrelevant")
    assert len(rows(page)) == 25
    page.locator("li input").nth(5).check()
    push(page, "Mark the 1 ticked relevant, and the other 24 irrelevant")
    go(page, "Progress")
    expect(page.get_by_role("img", name="3 relevant among 50 read")).to_be_visible()

    project.add([*papers[:2], *unlabelled(invented(2, 2, seed=1))])
    go(page, "Screen")
    press(page, "r")
    go(page, "Progress")
    expect(page.get_by_role("img", name="1 relevant among 1 read")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Search round 1: 3 relevant among 50 read")


def test_the_estimate_is_called_one_and_stands_apart_from_the_number_found(project, visit):
    project.add(unlabelled(invented(100, 100)))
    session = project.review.session()
    for number in range(1, 81):
        decision = "relevant" if number % (2 + number // 20) == 0 else "irrelevant"
        session.judge([number], decision, chosen="model")
    page = visit("#progress")
    found = page.inner_text("[data-count=relevant]")
    expect(page.locator(".legend > span")).to_have_text(
        [f"{found} relevant found", re.compile(r"estimate of all: \d+ \(\d+ to \d+\)")]
    )
    expect(page.locator(".curve text")).to_have_text([found, "papers read", "200"])
