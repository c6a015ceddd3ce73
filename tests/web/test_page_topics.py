"""Topics and study designs on the page."""

from browsing import button, decisions, delayed, go, press, push, rows, settle, shown
from playwright.sync_api import expect
from sorting import DESIGNS, WORDS, in_topics, judged, kinds_of, unsorted

NONE = dict.fromkeys(WORDS, 0)


def take_queue(page, name):
    page.get_by_label("Queue").select_option(label=name)
    expect(page.get_by_label("Queue")).not_to_be_focused()
    settle(page)


def test_topics_are_set_ticked_undone_and_read_in_their_own_queue(project, visit):
    project.add(unsorted(in_topics(30)))
    page = visit("#setup")
    page.get_by_label("New topics").fill("binding; sleep; food")
    push(page, "Add")
    page.get_by_label("Name of food").fill("diet")
    press(page, "Tab")
    expect(page.get_by_label("Name of diet")).to_be_visible()
    assert project.topics == list(WORDS)

    page.evaluate("location.hash = 'paper/2'")
    expect(page.locator("article")).to_have_attribute("data-number", "2")
    press(page, "2", "3", "3", "r")
    assert judged(project) == {2: NONE | {"sleep": 1}}

    go(page, "Screen")
    first = shown(page)
    with delayed(page, "next"):  # a tick that is typed ahead belongs to the next paper
        page.keyboard.type("1r3")
    settle(page)
    expect(page.get_by_role("checkbox", name="diet")).to_be_checked()
    assert judged(project)[first] == NONE | {"binding": 1}
    press(page, "3", "u")
    assert shown(page) == first and first not in judged(project)
    expect(page.get_by_role("checkbox", name="binding")).to_be_checked()
    press(page, "1")

    take_queue(page, "Topic: sleep")
    expect(button(page, "In the topic")).to_be_visible()
    read = []
    for key in "rix":
        read.append(shown(page))
        press(page, key)
    assert kinds_of(read[0]) == ["sleep"]
    assert [judged(project)[number] for number in read] == [{"sleep": 1}, {"sleep": 0}, NONE]
    assert decisions(project) == {2: "relevant", read[0]: "relevant", read[2]: "irrelevant"}
    press(page, "u")
    assert shown(page) == read[2]
    press(page, "i")
    assert [one.read for one in project.status().topics["sleep"].stopping.values()] == [3]

    go(page, "History")
    push(page.locator("li").first, "In the topic")
    assert judged(project)[read[2]] == {"sleep": 1}
    go(page, "Progress")
    expect(page.locator("table.topics tr", has_text="sleep").locator("td").first).to_have_text("3")


def test_a_conflict_over_a_topic_is_found_and_settled(project, visit):
    project.add(unsorted(in_topics(3)))
    project.configure(topics=WORDS)
    project.judge(1, "relevant", topics=["diet"], reviewer="Ann")
    project.judge(1, "relevant", topics=[], reviewer="Bob")
    page = visit("?reviewer=Cy#conflicts")
    push(page, "diet (1 conflict)")
    push(page, "In the topic")
    assert judged(project) == {1: NONE | {"diet": 1}}


def test_the_list_and_the_queue_are_filtered_and_sorted_by_design(project, visit):
    project.add(DESIGNS.values())
    page = visit("#setup")
    expect(page.locator("main")).not_to_contain_text("scored so far")
    go(page, "List")
    expect(page.locator("li", has_text="A rare tumour")).to_contain_text("Case report")
    page.get_by_label("Order").select_option("animal")
    settle(page)
    assert rows(page)[0] == 2 and len(rows(page)) == 3
    page.get_by_label("Study design").select_option("case-report")
    settle(page)
    assert rows(page) == [3]

    go(page, "Screen")
    page.get_by_label("Study design").select_option("case-report")
    expect(page.locator("article")).to_contain_text("It came through your filter")
    press(page, "i")
    expect(page.locator("main")).to_contain_text("No unread paper passes the filter")
    assert decisions(project) == {3: "irrelevant"}
