import json
from dataclasses import replace

import pytest
from helpers import SHARED, assert_refused, csv_rows, invented, needs_shared, run
from hypothesis import given
from hypothesis import strategies as st

import pubsift
from pubsift import PubsiftError, Record

PAPER = Record(
    title="A yeast Two-Hybrid screen",
    abstract="BRCA1 carried the R117H change. C++ (v2) phosphorylates nothing.",
    publication_types=["Journal Article", "Review"],
    mesh=["*Neoplasms/genetics/therapy", "Infant, Newborn"],
)


@pytest.mark.parametrize(
    ("condition", "matches"),
    [
        ("phrase two-hybrid", True),
        ('if phrase: "YEAST two hybrid"  # a comment', True),
        ("phrase phosphorylat*", True),
        ("phrase C++ (v2)", True),
        ("phrase hybri", False),
        ("phrase y.ast", False),
        ("phrase screen BRCA1", False),
        ("entity mutation", True),
        ("entity gene", True),
        ("entity brca1", True),
        ("entity carried", False),
        ("publication type review", True),
        ("Publication Type: Article", False),
        ("mesh Neoplasms", True),
        ("MeSH term neoplasms/therapy", True),
        ("mesh Infant, Newborn", True),
        ("mesh Infant", False),
        ("mesh Neoplasms/surgery", False),
    ],
)
def test_what_a_rule_matches(model, condition, matches):
    (paper,) = model.rank(PAPER, recall=1, rules=["", f"never keep {condition}"])
    assert paper.keep != matches
    assert paper.why.startswith("[rule, line 2: never keep") == matches


def test_rules_overrule_the_model_and_the_order_follows(model):
    papers = invented(20, 20, seed=1)
    best, *_, worst = plain = model.rank(papers, recall=0.8)
    assert best.keep and not worst.keep
    rules = [f"never keep phrase {best.title}", f"always keep phrase {worst.title}"]
    ruled = model.rank(papers, recall=0.8, rules=[*rules, f"never keep phrase {worst.title}"])
    assert (ruled[-1].id, ruled[-1].keep, ruled[-1].score) == (best.id, False, best.score)
    assert [p.id for p in ruled.kept] == [p.id for p in plain.kept[1:]] + [worst.id]
    assert ruled[: len(ruled.kept)] == ruled.kept
    assert "they keep 1 that the model skips, and skip 1 that it keeps" in ruled.summary
    assert "promise does not cover" in ruled.summary


def test_boosts_add_to_the_log_odds(model):
    def odds(*rules):
        score = model.rank(PAPER, rules=rules)[0].score
        return score / (1 - score)

    rules = "boost 2.5 phrase yeast", "boost -1.5 entity gene", "boost 9 phrase absent"
    assert odds(*rules) / odds() == pytest.approx(2.718282)
    assert "Nothing matched line 3" in model.rank(PAPER, rules=rules).summary


def test_evaluate_says_what_each_rule_gained_and_lost(model, model_file, tmp_path):
    """Only their MeSH term tells the last relevant papers from the irrelevant ones."""
    missed = [replace(p, label=1, mesh=["Rare"]) for p in invented(0, 5, seed=2)]
    papers = invented(20, 20, seed=1) + missed
    papers[0].publication_types = papers[25].publication_types = ["Letter"]
    pubsift.write(papers, tmp_path / "test.jsonl")
    (tmp_path / "my.rules").write_text(
        "always keep mesh Rare\r\nnever keep publication type Letter\r\n",
        encoding="utf-16",
        newline="",
    )
    arguments = "evaluate", model_file, "test.jsonl", "--rules", "my.rules"
    result = run(*arguments, "--json", cwd=tmp_path)
    always, never = json.loads(result.stdout)["rules"]
    assert [always[key] for key in ("line", "matched", "relevant_gained")] == [1, 5, 5]
    assert [never[key] for key in ("line", "matched", "relevant_lost", "irrelevant_lost")] == [
        2,
        2,
        1,
        0,
    ]
    assert never["average_precision_change"] < 0 < always["average_precision_change"]
    assert pubsift.evaluate(model, papers).recall == 20 / 25
    assert json.loads(result.stdout)["recall"] == 24 / 25
    assert "89% of these papers have no MeSH terms" in result.stderr
    assert "line 1: always keep mesh Rare" in str(
        pubsift.evaluate(model, papers, rules=tmp_path / "my.rules")
    )


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("alwys keep phrase a", "Did you mean 'always keep'"),
        ("never keep phrse a", "Did you mean 'phrase'"),
        ("boost phrase a", "boost takes a number"),
        ("boost nan phrase a", "boost takes a number"),
        ("boost 100 phrase a", "from -20 to 20"),
        ('always keep mesh ""', "is missing"),
        ("always keep phrase *", "is missing"),
    ],
)
def test_a_bad_rule_gets_its_line_number(model, rule, cause, tmp_path):
    (tmp_path / "my.rules").write_text(f"# mine\nboost 1 phrase a\n{rule}\n")
    with pytest.raises(PubsiftError, match=rf"my\.rules:3: .*{cause}"):
        model.rank(PAPER, rules=tmp_path / "my.rules")


@given(
    st.sampled_from(["", "boost ", "boost 1 phrase ", "never keep ", "never keep mesh "]), st.text()
)
def test_any_line_is_a_rule_or_a_clear_fault(model, start, rest):
    try:
        assert len(model.rank(PAPER, rules=[start + rest])) == 1
    except PubsiftError as error:
        assert "A rule reads like" in str(error)


def test_rank_takes_a_rules_file_and_never_overwrites_it(model_file, new_file, tmp_path):
    (tmp_path / "rules.csv").write_text("always keep phrase nurses\n")
    arguments = "rank", model_file, new_file, "--rules"
    run(*arguments, "rules.csv", "--best-f1", "-o", "out.csv", cwd=tmp_path)
    matched = [row for row in csv_rows(tmp_path / "out.csv") if "nurses" in row["abstract"].lower()]
    assert matched and all(
        row["keep"].lower() == "true" and "line 1" in row["why"] for row in matched
    )
    assert run(*arguments, "rules.csv", "-o", "rules.csv", cwd=tmp_path).returncode
    assert (tmp_path / "rules.csv").read_text() == "always keep phrase nurses\n"
    assert_refused(run(*arguments, "absent.rules", cwd=tmp_path), "absent.rules", "Check the path")


@pytest.mark.parametrize(("relevant", "irrelevant"), [(50, 50), (0, 200), (12, 0), (1, 1), (0, 0)])
def test_papers_like_the_training_ones_raise_no_warning(model, relevant, irrelevant):
    assert model.rank(invented(relevant, irrelevant, seed=1, noise=0.2)).warnings == []


def test_papers_on_another_subject_raise_one(model_file, caplog):
    others = [
        replace(paper, title="Nurses", abstract=f"{paper.title} Samples of tissue were taken.")
        for paper in invented(20, 20, seed=1)
    ]
    (warning,) = pubsift.load(model_file).rank(others).warnings
    assert "unlike those that the model was trained on" in warning
    assert warning in caplog.text


def test_a_field_that_the_model_uses_and_the_papers_lack_raises_one(model, tiny_vectors):
    (warning,) = model.rank([replace(p, abstract="") for p in invented(20, 20, seed=1)]).warnings
    assert "100% of these papers have no abstract" in warning

    annotated = [replace(p, extra={"pubtator": ["0\t5\tcells\tGene"]}) for p in invented(20, 20)]
    for entities in (False, True):
        options = {"model": "linear", "settings": {"entities": entities}, "vectors": tiny_vectors}
        warnings = pubsift.train(annotated, **options).rank(invented(5, 5, seed=1)).warnings
        assert ["no PubTator annotations" in line for line in warnings] == [True] * entities


@needs_shared
def test_ppi_warns_on_a_drug_review_and_not_on_its_own_test_set():
    model = pubsift.load("ppi")
    assert model.rank(pubsift.read(SHARED / "corpora/bc3act/test.jsonl.gz")[::30]).warnings == []
    (warning,) = model.rank(pubsift.read(SHARED / "corpora/screening/NSAIDS.csv.gz")[:60]).warnings
    assert "unlike" in warning
