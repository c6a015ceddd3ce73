from dataclasses import replace
from pathlib import Path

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


def test_mentions_rules_and_warnings_are_shown(model, tmp_path, open_page):
    paper = Record(title="The mutant Arg117 to His of CFTR stops <i>binding</i>")
    rules = ["boost 1 entity mutation", "never keep mesh <img src=x>", "boost 1 phrase <i>binding"]
    model.explain(paper, tmp_path / "why.html", rules=rules)
    page = open_page(tmp_path / "why.html")
    assert page.locator("article h2").text_content() == paper.title
    assert page.locator("article .mutation").all_text_contents() == ["Arg117 to His"]
    assert page.locator("article .gene").all_text_contents() == ["CFTR"]
    shown = f"[rule, line 1: {rules[0]}] [rule, line 3: {rules[2]}]"
    assert page.locator("article .rules").text_content() == shown
    assert "have no MeSH terms" in page.locator("section .warning").last.text_content()

    pubsift.evaluate(model, invented(9, 9, seed=1), rules=rules, report=tmp_path / "report.html")
    rows = open_page(tmp_path / "report.html").locator("#rules tbody th").all_text_contents()
    assert rows == [f"line {line}: {rule}" for line, rule in enumerate(rules, start=1)]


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


@pytest.mark.parametrize("name", ["capsule", "attention-cnn"])
def test_self_attention_is_drawn_for_one_head_at_a_time(name, tmp_path, open_page):
    model = pubsift.load(Path(__file__).parents[1] / "fixtures" / f"{name}-1.model")
    papers = [
        *invented(2, 1, seed=1),
        Record(abstract="mutant " * 150),
        Record(title="?", id="empty"),
    ]
    ranking = model.explain(papers, tmp_path / "why.html")
    page = open_page(tmp_path / "why.html")
    assert page.locator("details").count() == 4

    paper = next(paper for paper in ranking if paper.pmid)
    view = page.locator(f"#rank-{paper.rank} details")
    view.locator("summary").click()
    drawings = []
    for head in ("1", "2"):
        view.get_by_role("radio", name=head, exact=True).check()
        drawn = view.locator("svg:visible")
        assert drawn.get_attribute("aria-label") == f"Attention of head {head}"
        assert drawn.locator("text").all_text_contents()[::2] == paper.why.rstrip(".").split()
        drawings.append(drawn.inner_html())
    assert drawings[0] != drawings[1]
    for row in view.locator("tbody tr").all():
        shares = list(map(int, row.locator("td").all_text_contents()))
        assert (len(shares), sum(shares)) == (4, pytest.approx(100, abs=2))


def test_a_model_without_self_attention_draws_none(explained):
    assert explained[1].locator("details").count() == 0


def test_the_report_shows_errors_their_words_and_doubtful_labels(tiny_vectors, tmp_path, open_page):
    def flipped(papers, places):
        return [replace(p, label=1 - p.label) if n in places else p for n, p in enumerate(papers)]

    training, test = (
        flipped(invented(100, 100), {3, 150}),
        flipped(invented(20, 20, seed=1), {0, 1, 39}),
    )
    model = pubsift.train(training, model="linear", vectors=tiny_vectors)
    pubsift.evaluate(model, test, report=tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")

    assert page.locator("#confusion tbody td").all_text_contents() == ["18", "1", "2", "19"]
    for part, places, words in [
        ("false-positives", [0, 1], TELLING[1]),
        ("false-negatives", [39], TELLING[0]),
    ]:
        assert set(page.locator(f"#{part} article h2").all_text_contents()) == {
            test[n].title for n in places
        }
        for line in page.locator(f"#{part} .misled").all_text_contents():
            assert line.removeprefix("Misled by: ").split(",")[0] in words
    assert set(page.locator("#doubtful-labels tbody th").all_text_contents()) == {
        training[3].id,
        training[150].id,
    }
