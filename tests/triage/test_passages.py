"""A body's best passages, and rules that name a section."""

from dataclasses import replace

import pytest
from bodies import abstracts_of, with_bodies
from helpers import SHARED, invented, needs_shared

import pubsift
from pubsift import Record

BINDING = "The mutant complex lost its binding and interaction with the other."
PLAIN = "Samples of tissue were taken for analysis with a standard method."
PAPER = Record(
    id="a",
    title="Cells were grown",
    abstract="We report changes in results here.",
    body={
        "Introduction": PLAIN,
        "Materials and methods > Yeast work": f"{PLAIN} We ran a two-hybrid screen.",
        "Results and discussion": f"{PLAIN} The R117H variant was kept.",
        "Figure 2": BINDING,
        "Data availability": "See the repository.",
    },
)


def test_a_model_of_abstracts_points_out_passages_and_keeps_its_scores(model):
    papers = [PAPER, *with_bodies(5, 5, seed=1)]
    whole, cut = model.rank(papers), model.rank(abstracts_of(papers))
    assert [(r.id, r.score, r.keep) for r in whole] == [(r.id, r.score, r.keep) for r in cut]
    assert set(cut.summary.splitlines()) < set(whole.summary.splitlines())
    assert "not trained on full texts" in whole.summary
    ours, bare = (next(r for r in ranking if r.id == "a") for ranking in (whole, cut))
    assert ours.why == f"{bare.why} [Caption: Figure 2] {BINDING}"
    score = pytest.approx(model.score(Record(abstract=BINDING))[0], rel=1e-3)
    assert ours.passages == [
        {"section": "caption", "heading": "Figure 2", "text": BINDING, "score": score}
    ]


def test_a_score_that_ignores_a_body_says_so(model, caplog):
    model.score(PAPER)
    assert "not the full text of 1 paper" in caplog.text


@pytest.mark.parametrize("name", ["jsonl", "xml", "csv", "ris"])
def test_a_ranking_with_passages_can_be_ranked_again(model, tmp_path, name):
    first = model.rank(PAPER)
    pubsift.write(first, tmp_path / f"ranked.{name}")
    (again,) = model.rank(tmp_path / f"ranked.{name}")
    assert (again.title, again.score) == (PAPER.title, first[0].score)
    assert again.passages == (first[0].passages if name in ("jsonl", "xml") else [])
    assert not any("passages" in field for field in again.extra)


@pytest.mark.parametrize(
    ("rule", "matches"),
    [
        ("phrase two-hybrid in methods", True),
        ("phrase two hybrid in the Methods section", True),
        ("phrase yeast in methods", True),
        ("phrase two-hybrid in results", False),
        ("phrase two-hybrid in full text", True),
        ("phrase two-hybrid", False),
        ("phrase mutant complex in captions", True),
        ("phrase variant in discussion", True),
        ("phrase cells in title", True),
        ("phrase cells in abstract", False),
        ('phrase "repository" in data availability', True),
        ('phrase "two-hybrid in methods"', False),
        ("phrase changes in results", True),
        ("phrase tissue in body", False),
        ("entity mutation in results", True),
        ("entity mutation in methods", False),
    ],
)
def test_a_rule_can_name_a_section(model, rule, matches):
    (ranked,) = model.rank(PAPER, rules=[f"always keep {rule}"])
    assert ranked.why.startswith(f"[rule, line 1: always keep {rule}]") == matches


def test_a_rule_that_needs_a_section_says_how_many_papers_lack_it(model):
    ranking = model.rank([PAPER, *invented(1, 1)], rules=["", "never keep phrase a in methods"])
    (warning,) = ranking.warnings
    assert "2 of 3 papers came with no section 'methods'" in warning
    assert "(line 2)" in warning


def test_the_page_shows_each_passage_under_its_section(model, tmp_path, open_page):
    marked = replace(PAPER, body={"Methods <b>x</b>": BINDING})
    model.explain(marked, tmp_path / "a.html", rules=["boost 1 phrase mutant in methods"])
    page = open_page(tmp_path / "a.html")
    assert page.locator(".excerpt b").inner_text() == "Methods <b>x</b>"
    assert "binding" in page.locator(".excerpt mark.up").all_inner_texts()
    assert page.locator(".rules").inner_text() == "[rule, line 1: boost 1 phrase mutant in methods]"


@needs_shared
def test_real_articles_get_passages_that_stand_in_their_sections(model):
    for record in model.rank(sorted((SHARED / "corpora" / "fulltext").glob("10.1371*"))):
        assert record.passages
        for passage in record.passages:
            place = passage["section"], passage["heading"]
            texts = [
                section.text.replace("\n", " ") for section in record.body if section[:2] == place
            ]
            assert any(passage["text"] in text for text in texts)
