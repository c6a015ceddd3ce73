"""Real exports, and files of the kinds that broke other tools, against their expected results."""

import csv

import pytest
from helpers import SHARED, needs_shared

import pubsift

pytestmark = needs_shared


def expected(folder):
    if not SHARED.is_dir():
        return [{}]
    with (SHARED / folder / "EXPECTED.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def first(name):
    return pubsift.read(SHARED / "formats" / name)[0]


@pytest.mark.parametrize("row", expected("formats"), ids=lambda row: row.get("path"))
def test_a_real_export_is_read_whole_and_survives_each_writer(row, tmp_path):
    papers = pubsift.read(SHARED / "formats" / row["path"], fetch=False)
    assert len(papers) == int(row["records"])
    assert sum(bool(paper.abstract) for paper in papers) == int(row["with_abstract"])
    assert papers[0].title == row["first_title"]

    def known(paper):
        return {name: value for name, value in vars(paper).items() if name not in ("extra", "body")}

    for extension in ("ris", "bib", "csv", "xlsx", "jsonl", "xml", "json"):
        pubsift.write(papers[:10], tmp_path / f"out.{extension}")
        again = pubsift.read(tmp_path / f"out.{extension}", fetch=False)
        assert list(map(known, again)) == list(map(known, papers[:10])), extension
        assert [len(p.extra) for p in again] == [len(p.extra) for p in papers[:10]], extension


@pytest.mark.parametrize(
    ("folder", "row"),
    [(folder, row) for folder in ("reported", "faults/reading") for row in expected(folder)],
    ids=lambda value: value if isinstance(value, str) else value.get("file"),
)
def test_a_file_of_a_kind_that_breaks_readers_comes_out_right(folder, row):
    path = SHARED / folder / row["file"]
    if row["error_must_name"]:
        with pytest.raises(pubsift.PubsiftError, match=f"(?i){row['error_must_name']}"):
            pubsift.read(path)
        return
    papers = pubsift.read(path, fetch=False)
    labels = [paper.label for paper in papers]
    found = [len(papers), sum(bool(p.abstract) for p in papers), labels.count(1), labels.count(0)]
    assert found == [
        int(row[key]) for key in ("records", "with_abstract", "relevant", "irrelevant")
    ]
    assert any(row["must_contain"] in f"{paper.title} {paper.abstract}" for paper in papers)


@pytest.mark.parametrize(
    ("name", "pmid", "year", "author"),
    [
        ("ris/scopus.ris", "38580657", 2024, "Wilson, L.N."),
        ("ris/cochrane.ris", "21314913", 2011, "Bywater, T"),
        ("ris/endnote_pubmed.txt", "21553931", 2011, "Abdel-Tawab, M."),
        ("ris/proquest.ris", None, 2019, "Jones, Hannah"),
        ("table/embase.xlsx", "38773066", 2024, "Yang Z."),
        ("table/rayyan.csv", None, 2024, "Yang, Z."),
        ("medline/pmc_medlars.txt", "30042925", 2018, "Takeuchi, Yuichi"),
        ("wos/tab_delimited_utf8.txt", None, 2004, "Owen-Smith, J"),
        ("bibtex/ieee_latin1.bib", None, 2012, "J. Cleland-Huang"),
        ("csl_json/pubmed_single_item.json", "29424689", 2018, "Himmelstein, Daniel S"),
    ],
)
def test_each_database_keeps_its_identifiers_somewhere_else(name, pmid, year, author):
    paper = first(name)
    assert (paper.pmid, paper.year, paper.authors[0]) == (pmid, year, author)
    assert paper.doi.startswith("10.")
    assert paper.journal


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("table/rayyan.csv", [1, 1, None, None, 0, 0, None, None, None, None]),
        ("ris/rayyan.ris", [1, 1, None, None, 0, 0, None, None, None, None]),
        ("table/asreview_partial_labels.csv", [1, 0, None, None, 1, 0]),
        ("ris/asreview_labels.ris", [1, 0, None, None]),
    ],
)
def test_the_labels_of_screening_tools_are_understood(name, labels):
    assert [p.label for p in pubsift.read(SHARED / "formats" / name)][: len(labels)] == labels


def test_of_abstracts_in_several_languages_the_english_one_is_used():
    assert first("ris/lilacs.ris").abstract.startswith("ABSTRACT Introduction: Hispanic migrants")
    assert "Copyright of" not in first("ris/ebsco_cinahl.ris").abstract


def test_a_real_asreview_project_gives_its_decisions_and_not_its_data_sets_labels():
    papers = pubsift.read(SHARED / "faults" / "reading" / "real_version_2.asreview")
    labels = [paper.label for paper in papers]
    assert (len(papers), labels.count(1), labels.count(0)) == (100, 9, 14)
