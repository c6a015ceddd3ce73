import pytest
from helpers import TELLING, invented

import pubsift
from pubsift import Record

ATTACK = "<script>document.title='ran'</script><img src=x onerror=alert(1)> & \"mutant\" binding"


@pytest.fixture
def explained(model, tmp_path, open_page):
    papers = [*invented(6, 6, seed=1), Record(id=ATTACK, doi='10.1000/"><b>', title=ATTACK)]
    ranking = model.explain(papers, tmp_path / "why.html", recall=0.8)
    return ranking, open_page(tmp_path / "why.html")


def test_the_page_shows_each_papers_text_unchanged_and_runs_none_of_it(explained):
    ranking, page = explained
    assert page.locator("article h2").all_text_contents() == [p.title for p in ranking]
    assert [t.strip() for t in page.locator("article p").all_text_contents()] == [
        paper.abstract for paper in ranking
    ]
    assert page.locator("script, img").count() == 0
    assert page.title().startswith("Why")


def test_telling_words_are_shaded_in_two_colours_and_the_reason_is_bold(explained):
    ranking, page = explained
    up, down = (page.locator(f"article mark.{side}.d4") for side in ("up", "down"))
    assert {word.lower() for word in up.all_text_contents()} <= set(TELLING[1])
    assert {word.lower() for word in down.all_text_contents()} <= set(TELLING[0])
    colour = "mark => getComputedStyle(mark).backgroundColor"
    assert len({up.first.evaluate(colour), down.first.evaluate(colour), "rgba(0, 0, 0, 0)"}) == 3
    assert page.locator("article .why").all_text_contents() == [paper.why for paper in ranking]


def test_the_filter_shows_kept_skipped_or_unsure_papers(explained):
    ranking, page = explained
    kept = len(ranking.kept)
    for label, number in [("Keep", kept), ("Skip", 13 - kept), ("Unsure", 1), ("All", 13)]:
        page.get_by_role("radio", name=label).check()
        assert page.locator("article:visible").count() == number


def test_a_page_of_only_the_best_says_so(model, tmp_path, open_page):
    model.explain(invented(6, 6, seed=1), tmp_path / "why.html", top=3)
    page = open_page(tmp_path / "why.html")
    assert page.locator("article").count() == 3
    assert "shows the best 3 papers" in page.inner_text("main")


def test_the_report_has_the_measures_and_three_plots_and_fits_a_phone(model, tmp_path, open_page):
    result = pubsift.evaluate(model, invented(30, 50, 1, 0.2), report=tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    row = page.get_by_role("row", name="Average precision")
    assert f"{result.average_precision:.4f}" in row.inner_text()
    drawn = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 100)")
    assert drawn == [True] * 3
    page.set_viewport_size({"width": 400, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
