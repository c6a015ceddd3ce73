"""What the tests of the review page do in the browser."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def settle(page):
    """Wait until the page has done all that it was asked, or has a question."""
    page.wait_for_selector("main:not([aria-busy]), dialog[open]", state="attached")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def write(page, key, text):
    """Type into the field that `key` opens, and leave it."""
    page.keyboard.press(key)
    page.keyboard.type(text)
    page.keyboard.press("Escape")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True).first


def push(scope, name):
    """Press a button by keyboard: two clicks at a test's speed would be a double click."""
    pushed = button(scope, name)
    expect(pushed).to_be_enabled()
    pushed.press("Enter")
    settle(pushed.page)


def go(page, *names):
    """Open a screen by its link. In a whole review, name its section first."""
    for bar, name in enumerate(names):
        link = page.get_by_role("navigation").nth(bar).get_by_text(name)
        link.press("Enter")
        expect(link).to_have_attribute("aria-current", re.compile("page|true"))
        page.wait_for_selector(f"nav [aria-current][href='{link.get_attribute('href')}']")
        settle(page)


def drop(page, *paths):
    """Drag files or folders from the disk onto the page."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 50, "y": 200, "data": data})


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).press("Enter")
    return download.value.path()


def shown(page):
    return int(page.get_attribute("article", "data-number"))


def rows(page):
    """Give the numbers of the papers in a list."""
    links = page.locator("li h2 a").evaluate_all("links => links.map(link => link.hash)")
    return [int(link.rpartition("/")[2]) for link in links]


@contextmanager
def delayed(page, route):
    """Keep the page's calls to a route waiting until the block ends, as a slow server would."""
    waiting, is_open = [], False
    page.route(
        f"**/api/{route}?*", lambda call: call.continue_() if is_open else waiting.append(call)
    )
    yield
    is_open = True
    for call in waiting:
        call.continue_()


@contextmanager
def failing(page, route):
    page.route(f"**/api/{route}?*", lambda call: call.abort())
    yield
    page.unroute(f"**/api/{route}?*")


def decisions(project):
    """Give the state of each paper that has one, by its number, as an export has it."""
    states = enumerate((record.extra["review_status"] for record in project.records()), start=1)
    return {number: state for number, state in states if state != "unread"}


def notes(project):
    found = enumerate((record.extra.get("review_note") for record in project.records()), start=1)
    return {number: note for number, note in found if note}
