"""Set-up: what is typed there, and files that are added and withdrawn."""

from browsing import decisions, delayed, drop, go, press, push, settle, shown
from helpers import invented, unlabelled
from playwright.sync_api import expect

import pubsift


def test_a_typed_topic_is_kept_however_the_reader_leaves_it(project, visit, tmp_path):
    project.add(unlabelled(invented(2, 2)))
    page = visit("#setup")
    page.get_by_label("The topic").fill("mutant binding")
    page.get_by_text("Screen them").hover()
    page.mouse.down()
    settle(page)  # the topic is saved in mid-click
    page.mouse.up()
    expect(page.locator("article")).to_be_visible()
    assert project.status().topic == "mutant binding"

    go(page, "Set-up")
    pubsift.write(unlabelled(invented(1, 1, seed=1)), tmp_path / "more.ris")
    with delayed(page, "files"):
        drop(page, tmp_path / "more.ris")
        page.get_by_label("The topic").fill("during an upload")
        push(page, "Save the topic")
        assert project.status().topic == "during an upload"
        page.get_by_label("The topic").fill("left by the Back button")
    expect(page.locator("main")).to_contain_text("The project holds 6 papers")
    page.go_back()
    expect(page.locator("article")).to_be_visible()
    assert project.status().topic == "left by the Back button"


def test_a_file_dropped_by_mistake_is_withdrawn_and_put_back(project, visit, tmp_path):
    papers = unlabelled(invented(3, 3))
    project.add(papers)
    pubsift.write([*papers, *unlabelled(invented(1, 0, seed=1))], tmp_path / "wrong.ris")
    page = visit()
    page.on("dialog", lambda dialog: dialog.accept())
    judged = {shown(page): "irrelevant"}
    press(page, "i")
    go(page, "Set-up")
    page.get_by_label("The next files are").select_option("irrelevant")
    drop(page, tmp_path / "wrong.ris")
    file = page.locator("li", has_text="wrong.ris")
    expect(file).to_contain_text("as known irrelevant")
    assert len(decisions(project)) == 7

    go(page, "Screen")
    press(page, "u")
    expect(page.locator("article")).to_be_visible()
    assert (len(project), decisions(project)) == (6, judged)

    go(page, "Set-up")
    push(file, "Put back")
    assert len(decisions(project)) == 7
    push(file, "Withdraw")
    expect(page.locator("main")).to_contain_text("The project holds 6 papers")
    assert decisions(project) == judged


def test_the_encoder_shows_how_far_it_is_and_can_be_turned_off(project, visit, tiny_encoder):
    project.add(unlabelled(invented(2, 2)))
    project.configure(encoder=tiny_encoder)
    page = visit("#setup")
    expect(page.locator("main")).to_contain_text("The encoder has read every paper", timeout=90_000)

    def half_way(call):  # the tiny encoder is too quick to be caught at it
        call.fulfill(json=call.fetch().json() | {"encoding": {"done": 2, "total": 4}})

    page.route("**/api/state?*", half_way)
    page.reload()
    expect(page.get_by_label("Papers encoded")).to_have_attribute("value", "2")
    page.unroute_all(behavior="wait")
    expect(page.get_by_label("Papers encoded")).to_have_count(0)
    page.get_by_label("Sentence encoder").select_option("")
    expect(page.locator("main")).not_to_contain_text("The encoder has read")
