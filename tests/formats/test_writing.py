import json
import math
import re

import bibtexparser
import pytest
import rispy
from bioc import biocjson, biocxml
from helpers import csv_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import pubsift
from pubsift import Record
from pubsift.formats.cleaning.values import clean
from pubsift.formats.writing import WRITERS

tricky = (
    st.sampled_from([*"\"',;\t=+-@<>&{}\\%#$_~^| aé変", "--", " and ", "ER  - "]) | st.characters()
)
texts = st.lists(tricky, max_size=20).map("".join).map(clean)
names = texts.map(lambda text: clean(f"x{text}x".replace(";", "")))
records = st.builds(
    Record,
    id=st.sampled_from(["", "7", "123456", "a b", "=x"]),
    pmid=st.none() | st.integers(1, 99_999_999).map(str),
    doi=st.sampled_from([None, "10.1000/a_b<1>;2-X"]),
    title=names,
    abstract=texts,
    label=st.sampled_from([None, 0, 1]),
    authors=st.lists(names | st.just("Food and Drug Administration"), max_size=3),
    journal=st.just("") | names,
    year=st.none() | st.integers(1800, 2100),
    volume=st.sampled_from(["", "12", "59 Suppl 1"]),
    issue=st.sampled_from(["", "5-6"]),
    pages=st.sampled_from(["", "e12", "101-9", "S1-S4, 17"]),
    pmcid=st.sampled_from(["", "PMC123"]),
    keywords=st.lists(names, max_size=3),
    mesh=st.lists(st.sampled_from(["Humans", "Lymphoma, B-Cell/*genetics"]), max_size=2),
    publication_types=st.sampled_from([[], ["Review"]]),
    language=st.sampled_from(["", "eng"]),
    retracted=st.booleans(),
    sources=st.sampled_from([[], ["a.ris#1", "b.csv#2"]]),
    extra=st.dictionaries(st.sampled_from(["My note", "x", "notes", "issn"]), names),
)
PAPER = Record(
    pmid="123456",
    doi="10.1000/a_b",
    title="β-cells & 50% of mutant_1 binding",
    abstract="Mutant binding was seen.",
    authors=["Mäder, P.", "Li, Q."],
    journal="Cells",
    year=2020,
    pages="10-19",
    mesh=["Humans"],
    extra={"Shelf": "B2"},
)
on_disk = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize("extension", [*sorted({*WRITERS} - {"pmids"}), "csv.gz"])
@on_disk
@given(papers=st.lists(records, min_size=1, max_size=3))
def test_what_is_written_reads_back_the_same(tmp_path, extension, papers):
    pubsift.write(papers, tmp_path / f"out.{extension}")
    assert pubsift.read(tmp_path / f"out.{extension}") == papers


@pytest.mark.parametrize("extension", ["bib", "ris", "csv"])
def test_a_keyword_keeps_the_mark_that_stands_for_a_comma(tmp_path, extension):
    paper = Record(title="A", keywords=["a\u201ab, c", "d\u00a6,e", "f\u00a6\u201ag"])
    pubsift.write([paper], tmp_path / f"out.{extension}")
    assert pubsift.read(tmp_path / f"out.{extension}") == [paper]


@on_disk
@given(pmids=st.lists(st.integers(1, 99_999_999).map(str), min_size=1))
def test_a_list_of_pmids_reads_back_the_same(tmp_path, pmids):
    pubsift.write([Record(pmid=pmid) for pmid in pmids], tmp_path / "out.txt")
    assert [paper.pmid for paper in pubsift.read(tmp_path / "out.txt", fetch=False)] == pmids


def test_papers_without_a_pmid_are_not_left_out_of_a_list_in_silence(tmp_path, caplog):
    pubsift.write([PAPER, Record(title="A")], tmp_path / "out.txt")
    assert "for want of a PMID: 1 paper" in caplog.text
    with pytest.raises(pubsift.PubsiftError, match="None of the papers"):
        pubsift.write([Record(title="A")], tmp_path / "out.txt")


@pytest.fixture
def ranked(model, tmp_path):
    def write(extension):
        ranking = model.rank([PAPER, PAPER], recall=1)
        pubsift.write(ranking, tmp_path / f"out.{extension}")
        return tmp_path / f"out.{extension}", f"score {ranking[0].score:.4f}, keep"

    return write


def test_rispy_reads_our_ris_with_the_verdict_as_a_tag_and_a_note(ranked):
    path, verdict = ranked("ris")
    entry, _ = rispy.loads(path.read_text(encoding="utf-8"))
    assert (entry["title"], entry["authors"], entry["doi"]) == (
        PAPER.title,
        PAPER.authors,
        PAPER.doi,
    )
    assert (entry["start_page"], entry["end_page"], entry["accession_number"]) == (
        "10",
        "19",
        "123456",
    )
    assert entry["keywords"] == ["MeSH: Humans", "pubsift: keep"]
    assert verdict in entry["notes"][0]


def test_bibtexparser_reads_our_bibtex_with_a_key_for_each_entry(ranked):
    path, verdict = ranked("bib")
    decode = [bibtexparser.middlewares.LatexDecodingMiddleware()]
    library = bibtexparser.parse_file(str(path), append_middleware=decode)
    assert [entry.key for entry in library.entries] == ["123456", "123456-2"]
    assert library.entries[0]["title"] == PAPER.title
    assert library.entries[0]["author"] == "Mäder, P. and Li, Q."
    assert verdict in library.entries[0]["note"]


@pytest.mark.parametrize(("extension", "parser"), [("xml", biocxml), ("json", biocjson)])
def test_the_bioc_library_reads_our_bioc(ranked, extension, parser):
    document, _ = parser.loads(ranked(extension)[0].read_text(encoding="utf-8")).documents
    assert [passage.text for passage in document.passages] == [PAPER.title, PAPER.abstract]
    assert (document.id, document.infons["relevant"]) == ("123456", "yes")


def test_calamine_reads_our_xlsx_with_formulas_as_text(model, tmp_path):
    pubsift.write(model.rank([Record(title="=1+1", year=2020)], recall=1), tmp_path / "out.xlsx")
    names, row = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    cells = dict(zip(names, row, strict=True))
    assert (cells["title"], cells["year"], cells["rank"], cells["keep"]) == ("=1+1", 2020, 1, True)


@pytest.mark.parametrize("extension", ["ris", "bib"])
def test_ranking_a_ranked_library_again_leaves_one_verdict(model, ranked, tmp_path, extension):
    path, _ = ranked(extension)
    pubsift.write(model.rank(path, recall=1), tmp_path / f"again.{extension}")
    assert (tmp_path / f"again.{extension}").read_bytes() == path.read_bytes()


def test_no_cell_is_a_formula_and_excel_is_told_the_encoding(tmp_path):
    paper = Record(id="@a", title="=1+1", abstract="-2", extra={"=key": "+x", "count": -3})
    pubsift.write([paper], tmp_path / "out.csv")
    (row,) = csv_rows(tmp_path / "out.csv")
    cells = [row[name] for name in ("id", "title", "abstract", "'=key", "count")]
    assert cells == ["'@a", "'=1+1", "'-2", "'+x", "-3"]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_new_ranking_replaces_an_old_ones_verdicts_but_not_a_users_own(model, tmp_path):
    old = {"title": "A", "rank": 9, "score": 0.1, "keep": False, "why": "old"}
    pubsift.write(
        model.rank([old, {"title": "A", "id": "z", "keep": "mine"}]), tmp_path / "out.csv"
    )
    assert {(row["why"], row["keep_2"]) for row in csv_rows(tmp_path / "out.csv")} == {
        ("A", ""),
        ("A", "mine"),
    }


def test_a_submission_is_not_taken_for_judgements_in_silence(ranked, caplog):
    pubsift.read(ranked("json")[0])
    assert "may be a prediction" in caplog.text


@pytest.mark.parametrize("extension", WRITERS)
def test_a_failure_midway_leaves_the_old_file(tmp_path, extension):
    def failing():
        yield Record(title="A")
        raise KeyboardInterrupt

    path = tmp_path / f"out.{extension}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        pubsift.write(failing(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_numbers_too_large_for_excel_or_json_keep_their_digits(tmp_path):
    numbers = ["123456789012345678", "1" + "0" * 400, "1e999"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"title": "A", "x": {n}}}\n' for n in numbers))
    papers = pubsift.read(tmp_path / "in.jsonl")
    pubsift.write(papers, tmp_path / "out.xlsx")
    assert [paper.extra["x"] for paper in pubsift.read(tmp_path / "out.xlsx")] == numbers
    pubsift.write([*papers, Record(title="A", extra={"x": [math.inf]})], tmp_path / "out.jsonl")
    for line in (tmp_path / "out.jsonl").read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)


def test_bibtex_is_spelled_as_zotero_reads_it(tmp_path):
    paper = Record(
        title="~5x10^9 {cells}",
        authors=["Li, Q.", "Ito T", "GBD 2019 Stroke Collaborators"],
        mesh=["Lymphoma, B-Cell", "Humans"],
    )
    pubsift.write([paper], tmp_path / "out.bib")
    (entry,) = bibtexparser.parse_file(str(tmp_path / "out.bib")).entries
    assert entry["title"] == r"\~{}5x10\^{}9 \{cells\}"
    assert entry["author"] == "Li, Q. and Ito T and {GBD 2019 Stroke Collaborators}"
    assert len(re.split("[,;]", entry["keywords"])) == 2  # Zotero heeds no braces here
    assert pubsift.read(tmp_path / "out.bib") == [paper]


def test_fields_without_a_tag_are_a_note_that_people_can_read(tmp_path):
    extra = {"Shelf": "B2", "copies": 3, "grants": ["A1", "B2"]}
    pubsift.write([Record(title="A", extra=extra)], tmp_path / "out.ris")
    (entry,) = rispy.loads((tmp_path / "out.ris").read_text())
    assert entry["notes"] == [
        "pubsift fields: Shelf = B2 | copies = 3 | grants += A1 | grants += B2 |"
    ]


def test_the_json_note_of_earlier_versions_is_still_read(read):
    (paper,) = read('TY  - JOUR\nTI  - A\nN1  - pubsift fields: {"Shelf": "B|2", "n": 3}\nER  -\n')
    assert paper.extra == {"Shelf": "B|2", "n": 3}


values = texts.filter(bool)


@on_disk
@given(
    name=names.map(lambda name: f"My {name}"),
    value=values
    | st.sampled_from(["12", "true", 12, 0.5, {"a|b": 1}])
    | st.lists(values, min_size=1),
)
def test_any_unknown_field_comes_back_from_a_note(tmp_path, name, value):
    paper = Record(title="A", extra={name: value})
    pubsift.write([paper], tmp_path / "out.ris")
    assert pubsift.read(tmp_path / "out.ris") == [paper]
