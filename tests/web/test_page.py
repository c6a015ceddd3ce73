import time
from dataclasses import replace

import pytest
from helpers import csv_rows, invented, reviewing, unlabelled
from playwright.sync_api import expect

import pubsift
from pubsift import Record

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> 😀'
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.fixture
def served(project):
    with reviewing(project.path) as running:
        yield running


@pytest.fixture
def visit(browser, served):
    """Opens a tab, and fails the test on a script's error or a request to anywhere else."""
    context, faults = browser.new_context(), []
    context.on("request", lambda r: r.url.startswith(served.link) or faults.append(r.url))
    context.on("weberror", lambda error: faults.append(error.error))

    def tab(place=""):
        page = context.new_page()
        page.goto(served.link + place)
        page.wait_for_selector("main h1, main h2")
        return page

    yield tab
    context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("body:not([aria-busy])")


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def wait_for_the_order(served):
    for _ in range(600):
        if served.client.get("api/next").json()["chosen"] == "model":
            return
        time.sleep(0.1)
    pytest.fail("the background learnt nothing")


def shown(page):
    return int(page.get_attribute("article", "data-number"))


def test_from_an_empty_project_to_an_export_with_no_terminal(visit, new_file, tmp_path):
    page, papers = visit(), pubsift.read(new_file)
    page.evaluate(DROP, ["bad.csv", "just,some\nother,things"])
    expect(page.locator("p.warning")).to_contain_text("bad.csv: no known format")
    pubsift.write(unlabelled(papers), tmp_path / "search.ris")
    page.evaluate(DROP, ["search.ris", (tmp_path / "search.ris").read_text()])
    expect(page.locator("main")).to_contain_text("Added 50 new papers")
    page.get_by_label("The topic").fill("mutant binding")
    click(page, "Save the topic")
    expect(page.locator("#notice")).to_have_text("Saved.")
    page.get_by_text("Screen them").click()

    relevant = []
    for _ in range(50):
        paper = papers[shown(page) - 1]
        relevant += [paper.id] * paper.label
        press(page, "r" if paper.label else "i")
    expect(page.locator("main")).to_contain_text("Every paper is judged")
    page.get_by_role("navigation").get_by_text("Progress").click()
    expect(page.locator("[data-count=relevant]")).to_have_text("20")
    expect(page.locator(".verdict")).to_have_text("No paper is left unread.")
    page.get_by_label("Papers").select_option("relevant")
    with page.expect_download() as download:
        page.get_by_text("CSV").click()
    assert sorted(row["id"] for row in csv_rows(download.value.path())) == sorted(relevant)
    with page.expect_download() as download:
        page.get_by_text("PRISMA diagram").click()
    assert "Records excluded (n = 30)" in download.value.path().read_text()


def test_keys_judge_remark_and_undo(project, visit):
    project.add(unlabelled(invented(3, 3)))
    page = visit()
    first = shown(page)
    for key, text in [("n", "is it risky?"), ("t", "RCT; urgent"), ("e", "Rats")]:
        press(page, key)
        page.keyboard.type(text)
        press(page, "Escape")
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
    assert [record.extra["review_note"] for record in project.records("judged")] == ["is it risky?"]


def test_telling_and_own_words_are_shaded_and_markup_stays_text(project, served, visit):
    paper = Record(
        title=MARKUP, abstract=f"{MARKUP} A mutant complex in schools.", doi="10.1000/<i>"
    )
    project.add([paper, *invented(10, 10)])
    project.judge(1, "unread", note=MARKUP, tags=[MARKUP])
    wait_for_the_order(served)
    page = visit("#setup")
    page.get_by_label("Words for inclusion").fill("complex, (")
    page.get_by_label("Words for exclusion").fill("school*")
    click(page, "Save the words")
    expect(page.locator("#notice")).to_have_text("Saved.")
    for view in ("history", "list", "screen"):
        page.get_by_role("navigation").get_by_text(view).click()
        expect(page).to_have_title(f"{view.capitalize()} · r.pubsift · pubsift")
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
    expect(page.locator("article .include")).to_have_text("complex")
    expect(page.locator("article .exclude")).to_have_text("schools")
    assert page.get_attribute("article a", "href") == "https://doi.org/10.1000/%3Ci%3E"
    telling = page.locator("article mark.up", has_text="mutant")
    expect(telling).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    press(page, "h")
    expect(telling).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_the_list_judges_in_bulk_and_the_history_changes_a_judgement(project, visit):
    project.add([*unlabelled(invented(15, 15)), Record(title="Zebrafish fins")])
    page = visit("#list")
    page.get_by_label("Select the 25 shown").check()
    click(page, "Mark irrelevant")
    expect(page.locator("li")).to_have_count(6)
    assert {entry.chosen for entry in project.history()} == {"random"}
    click(page, "Undo")
    expect(page.locator("li")).to_have_count(25)
    press(page, "/")
    page.keyboard.type("zebra")
    press(page, "Enter")
    expect(page.locator("li")).to_have_count(1)
    click(page.locator("li"), "Relevant")
    expect(page.locator("main")).to_contain_text("No papers")
    assert project.history()[-1].chosen == "search"

    page.get_by_role("navigation").get_by_text("History").click()
    click(page.locator("li").first, "Irrelevant")
    expect(page.locator("li").nth(1)).to_contain_text("changed since")
    assert [(r.title, r.label) for r in project.records("judged")] == [("Zebrafish fins", 0)]


def test_duplicates_are_settled_and_a_merge_is_undone(project, visit):
    (paper,) = unlabelled(invented(1, 0))
    project.add([paper, replace(paper, id="2", pmid="2"), replace(paper, id="copy")])
    project.judge(2, "relevant")
    page = visit("#duplicates")
    click(page, "One paper: merge")
    expect(page.locator("main")).to_contain_text("no such pair")
    assert [(len(record.sources), record.label) for record in project.records()] == [(3, 1)]
    page.get_by_label("Show").select_option("merged")
    for left in (1, 0):
        click(page, "Undo the merge")
        expect(page.get_by_text("Undo the merge")).to_have_count(left)
    assert [record.label for record in project.records()] == [None, 1, None]
    project.add(unlabelled(invented(1, 1, seed=1)))
    assert len(project) == 5  # a later search does not merge them again

    project.judge(1, "irrelevant")
    page.get_by_label("Show").select_option("apart")
    click(page, "One paper: merge")
    expect(page.get_by_role("alert")).to_contain_text("would hide a judgement")


def test_reviewers_are_blind_until_they_settle_their_conflicts(project, visit):
    project.add(unlabelled(invented(2, 2)))
    for number, (a, b) in enumerate([(1, 1), (1, 0), (0, 0)], start=1):
        project.judge(number, a, reviewer="A", note="secret", tags=["secret"])
        if number < 3:
            project.judge(number, b, reviewer="B")
    page = visit("#setup")
    page.get_by_label("Name").fill("b")
    click(page, "Screen under this name")
    expect(page.locator("[data-count=unread]")).to_have_text("2")
    expect(page.locator("#reviewer")).to_have_text("B")
    for path in ("state", "next", "papers/3", "history", "papers?show=all", "papers?q=secret"):
        asked = f"/api/{path}{'&' if '?' in path else '?'}reviewer=B"
        assert "secret" not in page.evaluate("async a => (await fetch(a)).text()", asked)

    project.judge(3, 0, reviewer="B")
    page.get_by_role("navigation").get_by_text("Conflicts").click()
    expect(page.locator("main")).to_contain_text("Cohen's kappa 0.40")
    click(page.locator("li"), "Relevant")
    expect(page.locator("main")).to_contain_text("0 conflicts to settle")
    assert project.status().total.included == 2 and "kappa 0.40" in project.status().methods


def test_a_judgement_that_was_not_saved_says_so_and_stays_on_the_page(project, served, visit):
    project.add(unlabelled(invented(2, 2)))
    page = visit()
    first = shown(page)
    served.process.kill()
    served.process.wait()
    press(page, "r")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert shown(page) == first and page.inner_text("#notice") == ""


def test_every_view_fits_a_phone_and_follows_the_theme(project, visit):
    project.add([*invented(2, 2), Record(title="Long" * 40, abstract="word" * 200)])
    page = visit()
    page.set_viewport_size({"width": 340, "height": 700})
    for link in page.locator("nav a").all():
        link.press("Enter")
        expect(link).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    click(page, "Light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 244, 241)")
