"""List and Duplicates."""

from dataclasses import replace

from browsing import button, decisions, go, press, push, rows, settle, shown
from helpers import invented, unlabelled
from playwright.sync_api import expect

from pubsift import Record


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    push(page, "Search")


def tick(page, *places):
    for place in places:
        page.locator("li input").nth(place).check()


def test_the_list_judges_in_bulk(project, visit):
    project.add([*unlabelled(invented(15, 15)), Record(title="Zebrafish fins")])
    page = visit("#list")
    page.get_by_label("Select the 25 shown").check()
    push(page, "Mark irrelevant")
    expect(page.locator("li")).to_have_count(6)
    assert {entry.chosen for entry in project.history()} == {"random"}
    push(page, "Undo")
    expect(page.locator("li")).to_have_count(25)
    press(page, "/")
    page.keyboard.type("zebra")
    press(page, "Enter")
    push(page.locator("li"), "Relevant")
    expect(page.locator("main")).to_contain_text("No papers")
    assert (project.history()[-1].chosen, decisions(project)) == ("search", {31: "relevant"})


def test_a_rows_button_or_an_opened_paper_loses_no_tick_reason_or_page(project, visit):
    project.add(unlabelled(invented(20, 20)))
    page = visit("#list")
    push(page, "Next")
    papers = rows(page)
    tick(page, 0, 1)
    page.get_by_label("Reason to exclude").fill("Rats")
    button(page.locator("li").nth(2), "Relevant").dblclick()
    settle(page)
    opened = page.locator("li h2 a").last
    opened.press("Enter")
    assert shown(page) == papers[-1]
    press(page, "r")
    expect(opened).to_be_focused()
    expect(opened).to_be_in_viewport()
    assert rows(page) == papers
    push(page, "Mark irrelevant")
    assert {entry.record: (entry.decision, entry.reason) for entry in project.history()} == {
        papers[0]: ("irrelevant", "Rats"),
        papers[1]: ("irrelevant", "Rats"),
        papers[2]: ("relevant", ""),
        papers[-1]: ("relevant", ""),
    }


def test_search_takes_operators_and_says_what_it_hides(project, visit):
    titles = ["Celecoxib in rats", "Rofecoxib in adults", "Celecoxib in adults", "Diet"]
    project.add([Record(title=title, pmid=str(900 + n)) for n, title in enumerate(titles)])
    project.judge(4, "unread", note="ask the author about it")
    project.judge(3, "relevant")
    page = visit("#list")
    for text, found in [
        ("celecoxib NOT adults", [1]),
        ("PMID 901", [2]),
        ('"the author"', [4]),
        ("celecoxib OR rofecoxib", [1, 2]),
    ]:
        search(page, text)
        assert sorted(rows(page)) == found
    expect(page.locator("main")).to_contain_text("1 more paper matches")
    push(page, "Show all matches")
    assert sorted(rows(page)) == [1, 2, 3]


def test_duplicates_are_settled_searched_and_parted(project, visit):
    paper, other = unlabelled(invented(2, 0))
    other = replace(other, title="Zebrafish fins grow back within a month")
    twins = [replace(paper, id="2", pmid="2"), replace(paper, id="copy")]
    project.add([paper, *twins, other, replace(other, id="again")])
    project.judge(2, "relevant")
    page = visit("#duplicates")
    push(page, "One paper: merge")
    expect(page.locator("main")).to_contain_text("no such pair")
    assert [(len(r.sources), r.label) for r in project.records()] == [(3, 1), (2, None)]

    page.get_by_label("Show").select_option("merged")
    expect(page.get_by_text("Undo the merge")).to_have_count(3)
    search(page, "NOT zebrafish")
    for left in (1, 0):
        push(page, "Undo the merge")
        expect(page.get_by_text("Undo the merge")).to_have_count(left)
    assert [record.label for record in project.records()] == [None, 1, None, None]
    project.add(unlabelled(invented(1, 1, seed=1)))
    assert len(project) == 6  # a later search does not merge them again
    go(page, "List")
    assert len(rows(page)) == 5


def test_excluding_the_rest_spares_what_was_included_in_another_tab(project, visit):
    project.add(unlabelled(invented(2, 2)))
    page = visit("#list")
    first, second, *others = rows(page)
    project.judge(second, "relevant")
    tick(page, 0)
    push(page, "Mark the 1 ticked relevant, and the other 3 irrelevant")
    included = dict.fromkeys([first, second], "relevant")
    assert decisions(project) == included | dict.fromkeys(others, "irrelevant")
    push(page, "Undo")
    assert decisions(project) == {second: "relevant"}
