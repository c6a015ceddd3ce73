import itertools
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import SHARED, csv_rows, json_lines, needs_shared, run

import pubsift
from pubsift import Record

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
TITLE = "Early walking after hip repair in older men: a randomised trial"
PAPER = Record(
    id="a",
    title=TITLE,
    authors=["Müller, Anna", "Ito, T."],
    journal="The Journal of Invented Surgery",
    year=2019,
    volume="12",
    pages="101-109",
)


@pytest.fixture
def merge(tmp_path):
    def merged(*papers):
        pubsift.convert(papers, tmp_path / "out.jsonl", dedupe=True)
        return pubsift.read(tmp_path / "out.jsonl"), csv_rows(tmp_path / "out.duplicates.csv")

    return merged


@pytest.mark.parametrize(
    "change",
    [
        {"title": TITLE.upper() + ".", "authors": ["MULLER A", "ITO T"], "pages": "101-9"},
        {"title": TITLE.replace("randomised", "randomized"), "journal": "J Invent Surg"},
        {"title": f"[{TITLE}]. [Review] [45 refs] [German]", "authors": ["Muller A.Ito T."]},
        {"title": f"{TITLE}.[Erratum appears in J Invent Surg. 2020;13:5]"},
        {"title": f"RETRACTED: {TITLE}"},
        {"title": TITLE.partition(":")[0]},
        {"title": "[Mobilising soon after surgery on the hip]"},
        {"year": 2018, "authors": ["Anna Müller"]},
        {"volume": "", "pages": "", "journal": ""},
        {"pages": "01-Sep"},
        {"pages": "1-17", "volume": "", "year": 2018},
        {"pages": "1-9", "volume": ""},
        {"pages": "99-107"},
        {"pages": "1‐9", "volume": ""},  # with the hyphen that the Cochrane Library uses
        {"pages": "", "authors": ["Invented Hip Study Group"]},
        {"pages": "", "journal": "Zeitschrift für erfundene Chirurgie"},
        {"pages": "", "volume": "2019"},
        {"pages": "", "title": f"[{TITLE}] TO: Frühes Gehen nach einer Operation an der Hüfte"},
        {"title": TITLE[:-9]},
        {"title": f"{TITLE} [comment]"},
    ],
    ids=str,
)
def test_one_paper_as_another_database_has_it_is_merged(merge, change):
    papers, report = merge(PAPER, replace(PAPER, id="b", **change))
    assert len(papers) == 1
    assert [(row["decision"], row["id_1"], row["id_2"]) for row in report] == [("merged", "a", "b")]


@pytest.mark.parametrize(
    "change",
    [
        {"title": f"Erratum: {TITLE}"},
        {"title": f"Correction to: {TITLE}"},
        {"title": f"{TITLE} (vol 12, pg 101, 2019)"},
        {"title": f"Comment on '{TITLE}'"},
        {"title": f"{TITLE}: authors' reply"},
        {"title": f"{TITLE}. Part II"},
        {"title": f"{TITLE} II"},
        {"title": f"{TITLE} [part 2]"},
        {"title": TITLE.replace("men", "women")},
        {"title": TITLE.replace("hip", "knee")},
        {"publication_types": ["Published Erratum"]},
        {"journal": "Invented Congress Abstracts", "volume": "3", "pages": "S44"},
        {"year": 2024, "volume": "17"},
        {"pages": "S44"},
        {"pages": "412"},
        {"pages": "301-325"},
        {"pages": "", "issue": "Suppl 1"},
        {"pages": "", "volume": "", "journal": f"{PAPER.journal}. Conference: Hips 2019"},
        {"pages": "", "volume": "", "journal": "Workshop on Invented Surgery"},
        {"pages": "1-9", "volume": "", "year": 2015},
        {"pages": "1-9", "volume": "", "journal": "Made-up Orthopaedics"},
    ],
    ids=str,
)
def test_a_notice_a_sequel_or_another_report_is_not_merged(merge, change):
    assert len(merge(PAPER, replace(PAPER, id="b", **change))[0]) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [("oedema", "edema"), ("vs", "versus"), ("ITP", "immune thrombocytopenic purpura")],
)
def test_a_word_may_be_spelt_another_way(merge, one, other):
    assert len(merge(*(replace(PAPER, title=f"{TITLE} of {w} care") for w in (one, other)))[0]) == 1


@pytest.mark.parametrize(
    ("title", "pages"),
    [(TITLE, ["1-9", "1-9"]), (TITLE, ["11-19", "31-39"]), (TITLE, ["", ""]), ("Editorial", "33")],
)
def test_one_title_in_two_issues_of_a_volume_is_a_series(merge, title, pages):
    parts = (replace(PAPER, title=title, issue=str(n), pages=p) for n, p in enumerate(pages, 1))
    assert len(merge(*parts)[0]) == 2


@pytest.mark.parametrize("number", ["412", "e0412"])
def test_an_articles_number_stands_for_pages_that_count_from_one(merge, number):
    assert len(merge(replace(PAPER, pages="1-9"), replace(PAPER, pages=number))[0]) == 1


COCHRANE = {"journal": "Cochrane Database Syst Rev", "volume": "", "pages": "CD999011"}
ABSTRACT = {"volume": "154", "pages": "S1178", "doi": "10.5555/sup.1"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ABSTRACT, ABSTRACT | {"title": f"Rye bread and headache {TITLE[31:]}"}),
        (ABSTRACT, ABSTRACT | {"journal": "Made-up Neurology", "volume": "92", "pages": ""}),
        (COCHRANE | {"issue": "12"}, COCHRANE | {"issue": "8", "year": 2020}),
        (COCHRANE, COCHRANE | {"year": 2023}),
    ],
    ids=["a supplement's DOI", "two meetings", "next year's version", "a later version"],
)
def test_two_reports_stay_apart_even_with_a_record_that_fits_both(merge, one, other):
    papers = replace(PAPER, **one), replace(PAPER, id="b", **other)
    assert len(merge(*papers)[0]) == 2
    vague = Record(id="c", title=TITLE, authors=PAPER.authors, year=PAPER.year)
    for order in itertools.permutations([*papers, vague]):
        assert len(merge(*order)[0]) == 2


@needs_shared
def test_the_pairs_that_were_once_merged_wrongly_stay_apart(merge):
    folder = SHARED / "faults/reading"
    rows = [line.split("\t") for line in (folder / "DEDUPE.tsv").read_text().splitlines()[1:]]
    assert [len(merge(folder / row[0])[0]) for row in rows] == [2, 2, 2, 2]


def test_numbered_parts_differ_but_not_their_spellings(merge):
    parts = [replace(PAPER, title=f"{TITLE}, part {number}") for number in ("I", "II", "2", "one")]
    assert len(merge(*parts)[0]) == 2


def test_a_recurring_title_needs_more_than_its_words(merge):
    columns = [Record(title="Editorial", year=2019, volume="12", pages="1", issue=n) for n in "12"]
    assert len(merge(*columns, Record(title="Editorial"), Record(title="Editorial"))[0]) == 4


def test_identifiers_join_and_part_records_in_any_order(merge):
    papers = [
        replace(PAPER, id="a", pmid="111111"),
        replace(PAPER, id="b"),
        replace(PAPER, id="c", pmid="222222", doi="10.1000/X"),
        Record(id="d", doi="10.1000/x", title=TITLE[:40]),
    ]
    for order in itertools.permutations(papers):
        merged, report = merge(*order)
        assert sorted(paper.pmid for paper in merged) == ["111111", "222222"]
        assert [row["decision"] for row in report] == ["doubtful", "merged", "merged"]


def test_abstracts_that_share_their_supplements_doi_stay_apart(merge):
    other = Record(title="Beetles of upland meadows", authors=["Roe, R."], doi="10.1000/supplement")
    assert len(merge(replace(PAPER, doi=other.doi), other)[0]) == 2


def test_a_merged_record_has_the_fullest_fields_and_all_its_sources(tmp_path):
    one = replace(PAPER, abstract="Short.", keywords=["Hip"], label=0, extra={"shelf": "B2"})
    other = replace(
        PAPER,
        id="111111",
        pmid="111111",
        abstract="The longer one.",
        keywords=["hip", "gait"],
        volume="",
    )
    pubsift.write([one, Record(title="Unrelated")], tmp_path / "embase.ris")
    pubsift.write([other], tmp_path / "pubmed.csv")

    result = run("convert", "embase.ris", "pubmed.csv", "--dedupe", "-o", "all.jsonl", cwd=tmp_path)

    merged, _ = json_lines(tmp_path / "all.jsonl")
    assert (merged["id"], merged["abstract"], merged["volume"]) == (
        "111111",
        "The longer one.",
        "12",
    )
    assert (merged["label"], merged["shelf"], merged["keywords"]) == (0, "B2", ["hip", "gait"])
    assert merged["sources"] == ["embase.ris#a", "pubmed.csv#111111"]
    assert "1 duplicate" in result.stderr
    assert csv_rows(tmp_path / "all.duplicates.csv")[0]["kept_id"] == "111111"


def test_conflicting_labels_are_reported_and_neither_wins(merge, caplog):
    (paper,), (row,) = merge(replace(PAPER, label=1), replace(PAPER, id="b", label=0))
    assert (paper.label, row["label_1"], row["label_2"]) == (None, "1", "0")
    assert "Conflicting labels on 1 merged paper" in caplog.text


def test_many_copies_become_one(merge):
    (paper,), report = merge(*(replace(PAPER, id=str(n)) for n in range(300)))
    assert (len(paper.sources), len(report)) == (300, 299)


@needs_shared
@pytest.mark.parametrize(
    ("name", "change", "least"),
    [
        ("respiratory", None, 0.99),
        ("diabetes", None, 0.995),
        ("respiratory", "online first", 0.95),
        ("diabetes", "no pages", 0.99),
    ],
)
def test_the_real_sets_are_merged_without_losing_a_paper(name, change, least, monkeypatch):
    monkeypatch.setenv("PUBSIFT_CORPORA", str(SHARED / "corpora"))
    monkeypatch.syspath_prepend(str(BENCHMARKS))
    from duplicates import CHANGES, accuracy

    sensitivity, specificity, _ = accuracy(name, CHANGES.get(change))
    assert sensitivity >= least
    assert specificity == 1


def test_a_record_with_no_year_or_place_is_not_taken_for_a_meetings_abstract(merge):
    vague = replace(PAPER, id="b", year=None, volume="", pages="")
    papers, report = merge(replace(PAPER, pages="A20"), vague)
    assert (len(papers), report[0]["decision"]) == (2, "doubtful")
