from dataclasses import replace

from browsing import go, press, push, rows, shown
from chatting import PROTOCOL
from helpers import invented, unlabelled
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_language_model_from_its_set_up_to_the_second_look(chat, project, visit, monkeypatch):
    monkeypatch.setattr("pubsift.sources.service.is_loopback", lambda _: False)
    papers = unlabelled(invented(3, 3))
    project.add([replace(paper, title=f"{paper.title} {MARKUP}") for paper in papers])
    project.configure(protocol=PROTOCOL)
    said = {"include_1": "yes", "exclude_1": "no"}
    chat.reply = lambda _: {key: {"quote": MARKUP, "answer": said[key]} for key in said}

    page, asked = visit("#setup"), []
    page.get_by_label("The server's address").fill(chat.url)
    page.get_by_label("The model's name").fill("stand-in")
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    push(page, "Start")
    assert (f"6 papers will go to {chat.url}" in asked[0], chat.requests) == (True, [])
    page.once("dialog", lambda dialog: dialog.accept())
    push(page, "Start")
    expect(page.locator(".asking")).to_contain_text("It has answered 6 of 6 abstracts")

    go(page, "Abstracts")
    missed = shown(page)
    expect(page.locator(".answers")).to_contain_text("hidden until you have judged")
    press(page, "i")
    push(page, "Show them now")
    expect(page.locator(".answers q")).to_have_text([MARKUP] * 2)
    press(page, "r")
    assert [entry.assisted for entry in project.history()] == [False, True]

    go(page, "Abstracts", "Progress")
    expect(page.locator("main")).to_contain_text("Sensitivity 100% (95% interval 3% to 100%)")
    expect(page.locator("main")).to_contain_text("read in ranked order")
    page.get_by_text("Take a second look").press("Enter")
    expect(page.locator(".answers .badge")).to_have_text(["yes", "no"])
    assert rows(page) == [missed]
    push(page, "Relevant")
    last = project.history()[-1]
    assert (last.record, last.decision, last.assisted) == (missed, "relevant", True)
