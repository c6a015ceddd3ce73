import io
import random
import tracemalloc
import zipfile

import openpyxl
import pytest
from helpers import json_lines, run
from samples import DIFFERENCES, PUBTATOR, SAMPLES

import pubsift
from pubsift import PubsiftError, Record

FIRST = {
    "pmid": "123456",
    "doi": "10.1000/a_b",
    "title": "Mäder's binding assay",
    "abstract": "It binds. The 95% CI - was wide.",
    "authors": ["Li, Q.", "Ito, T."],
    "journal": "Cells",
    "year": 2020,
    "pages": "10-19",
    "keywords": ["kinase", "assay"],
    "label": None,
}
SAVED_AS = {
    "plain": str.encode,
    "utf-16 with crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "mac roman with cr": lambda text: text.replace("\n", "\r").encode("mac_roman"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "trailing spaces": lambda text: ("\n\n" + text.replace("\n", " \n").rstrip()).encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_paper(read, name, saved_as):
    first, second = read(SAVED_AS[saved_as](SAMPLES[name]))
    assert {field: getattr(first, field) for field in FIRST} == FIRST | DIFFERENCES.get(name, {})
    assert (second.title, second.abstract) == ("Second", "")


@pytest.mark.parametrize("name", [name for name, text in SAMPLES.items() if "</" not in text])
def test_two_exports_joined_end_to_end_are_both_read(read, name):
    once = read(SAMPLES[name])
    assert read(SAMPLES[name].encode("utf-8-sig") * 2) == once * 2


@pytest.mark.parametrize(
    "content",
    [
        "ty  - jour\nti  - A\nab  - B\ner  - \n",
        "TY - JOUR\nTI - A\nAB - B\nER -\n",
        "  TY\xa0\xa0- JOUR\n  TI\xa0\xa0- A\n  AB  -B\n  ER  -\n",
        "TY  – JOUR\nTI  – A\nAB  – B\nER  –\n",
        "TI  - A\nAB  - B\nER  -\n",
        "TY  - JOUR\nTI  - A\nAB  - B\nN2  - B\n",
    ],
)
def test_ris_as_people_type_it(read, content):
    assert [(paper.title, paper.abstract) for paper in read(content * 2)] == [("A", "B")] * 2


def test_a_ris_file_that_may_be_cut_short_is_reported(read, caplog):
    read("TY  - JOUR\nTI  - A\nAB  - The text bre")
    assert "in.dat:1: the last record has no ER line" in caplog.text


def test_another_databases_accession_number_is_no_pmid(read):
    assert read("TY  - JOUR\nTI  - A\nAN  - 12345678\nDB  - CINAHL\nER  -\n")[0].pmid is None


def test_a_cell_that_quotes_ris_leaves_the_file_a_table(read):
    assert len(read('title,abstract\nA,"See\nTY  - JOUR\nTI  - X"\nB,C\n')) == 2


def test_pubtator_keeps_its_annotations(read):
    first, second = read(PUBTATOR)
    assert (first.pmid, first.abstract, second.title) == ("123456", "Text.", "Second")
    assert first.extra == {"pubtator": ["0\t5\tFirst\tGene"]}


@pytest.mark.parametrize(
    "content",
    [
        "12345678\n23456789\n",
        "12345678, 23456789",
        "12345678;23456789;\n",
        "My accepted papers\n\nPMID: 12345678\nPMID:23456789 # good\n",
        "12345678.0\n23,456,789\n",
        "https://pubmed.ncbi.nlm.nih.gov/12345678/\n2.3456789E+07\n",
        "pmid\n12345678\n23456789\n",
        "[12345678, 23456789]",
    ],
)
def test_a_list_of_pmids_as_people_type_it(read, content):
    assert read(content, fetch=False) == [Record(pmid="12345678"), Record(pmid="23456789")]


def test_labels_after_pmids_are_not_taken_for_pmids(read):
    papers = read("12345678\t1\n23456789\t0\n", fetch=False)
    assert [(paper.pmid, paper.label) for paper in papers] == [("12345678", 1), ("23456789", 0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("12345678\n23456789\nPMC123456\n", ":3: 'PMC123456' is not a PMID"),
        ("12345678\n23456789\n1.23E+07\n", ":3: .* rounded"),
        ("@article{a,\n title = {Open,\n}\n@article{b, title = {B}}", ":1: broken BibTeX"),
        ("@string{a = {" + "x" * 9000 + "}}\n@misc{k, title = a # a # a}", ":2: .*size limit"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(90), "other than a workbook"),
        (b"\xd0\xcf\x11\xe0" + "Workbook".encode("utf-16-le"), "can't read this workbook"),
    ],
    ids=lambda value: repr(value[:25]) if isinstance(value, str) else "bytes",
)
def test_bad_input_names_the_place_and_the_cause(read, content, message):
    with pytest.raises(PubsiftError, match=f"in.dat.*{message}"):
        read(content, fetch=False)


def test_latex_becomes_text_but_prices_and_arrows_stay(read):
    title = r"{IL}-1$\beta$ \& Ca$^{2+}$ in Fran\c{c}ois --- \$5, $6 or $7, ~50%, Arg-->His \o{}"
    (paper,) = read(f"@article{{k, title = {{{title}}}}}")
    assert paper.title == "IL-1β & Ca2+ in François — $5, $6 or $7, ~50%, Arg-->His ø"


def test_the_decisions_of_screening_tools_are_labels(read, caplog):
    notes = [
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Included"} | RAYYAN-LABELS: Excluded',
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}',
        "<p>ASReview_irrelevant</p>",
        "Exclusion reason: Wrong outcomes;",
        "Included in another review",
    ]
    content = "".join(f"TY  - JOUR\nTI  - A\nN1  - {note}\nER  -\n" for note in notes)
    assert [paper.label for paper in read(content)] == [1, None, 0, 0, None]
    assert "screeners disagree" in caplog.text
    assert [paper.label for paper in read("title,included\nA,-1\nB,1\n")] == [None, 1]
    assert [paper.label for paper in read("title,label,asreview_label\nA,,0\nB,,\n")] == [0, None]
    for stage, label in [("included", 1), ("irrelevant", 0), ("screen", None)]:
        assert read("Title,Notes\nA,\n", f"review_12_{stage}_csv_2024.csv")[0].label == label


def test_a_ris_tag_can_hold_the_labels(read):
    assert read("TY  - JOUR\nTI  - A\nC1  - Include\nER  -\n", label_column="C1")[0].label == 1


@pytest.mark.parametrize(
    "content",
    [
        "PMID- 1\nTI  - A\nPT  - Retracted Publication\n",
        "title\nRETRACTED: A\n",
        "PMID- 1\nTI  - A\nRIN - B\n",
    ],
)
def test_a_retraction_is_noticed(read, content):
    assert read(content)[0].retracted
    assert not read("title\nRetracted papers in oncology\n")[0].retracted


def test_a_workbook_with_a_notes_sheet_and_a_table_that_starts_anywhere(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Title", "My search"])
    sheet = book.create_sheet("Results")
    for row in [
        ["Export"],
        [],
        [None, "PMID", "TITLE", "Label"],
        [None, 123456.0, 1984, True],
        [],
        [None, "7", "B", "Exclude"],
    ]:
        sheet.append(row)
    book.save(content)
    papers = read(content.getvalue())
    assert [(p.pmid, p.title, p.label) for p in papers] == [("123456", "1984", 1), ("7", "B", 0)]


def test_a_workbook_with_entities_or_damage_is_refused(read, tmp_path):
    pubsift.write([Record(title="MARK")], tmp_path / "clean.xlsx")
    with zipfile.ZipFile(tmp_path / "clean.xlsx") as clean:
        parts = {name: clean.read(name) for name in clean.namelist()}
    (name,) = [name for name, content in parts.items() if b"MARK" in content]
    declared = b'<!DOCTYPE x [<!ENTITY e "EXPANDED">]>' + parts[name].replace(b"MARK", b"&e;")
    for content in (declared, parts[name][:-40]):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for part, data in (parts | {name: content}).items():
                archive.writestr(part, data)
        with pytest.raises(PubsiftError, match=r"in\.dat: can't read this workbook"):
            read(packed.getvalue())


def test_folders_and_standard_input_are_read(tmp_path):
    (tmp_path / "in" / "more").mkdir(parents=True)
    (tmp_path / "in" / "a.txt").write_text(SAMPLES["medline"], encoding="utf-8")
    (tmp_path / "in" / "more" / "b").write_text(SAMPLES["enw"], encoding="utf-8")
    (tmp_path / "in" / "readme.md").write_text("What I searched for.")
    result = run("convert", "in", "-", "-o", "out.jsonl", cwd=tmp_path, stdin=SAMPLES["ris"])
    assert len(json_lines(tmp_path / "out.jsonl")) == 6
    assert "Passed over, as not papers: in/readme.md" in result.stderr.replace("\\", "/")
    assert (
        run("convert", "in/a.txt", "-o", "-", "--format", "pmids", cwd=tmp_path).stdout
        == "123456\n7\n"
    )


@pytest.mark.parametrize("extension", ["ris", "csv", "jsonl", "json", "bib"])
def test_converting_holds_memory_flat(tmp_path, extension):
    def peak(size):
        papers = (Record(id=str(n), title="A", abstract="w" * 10_000) for n in range(size))
        pubsift.write(papers, tmp_path / f"in.{extension}")
        tracemalloc.start()
        pubsift.convert(tmp_path / f"in.{extension}", tmp_path / "out.jsonl")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2000) - peak(200) < 3_000_000  # the file grows by 18 MB


PIECES = [
    *"{}[]()<>\"',;|@#%&\\$=-\t\n\r\0 ",
    "\n\n",
    "ER  -",
    "1e99",
    "null",
    "²",
    "\ud800",
    "\u0663",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 4)):
        a, b = sorted(rng.choices(range(len(text) + 1), k=2))
        near = min(b, a + 9)
        text = rng.choice(
            [
                text[:a] + rng.choice(PIECES) + text[a:],
                text[:a] + rng.choice(PIECES) + text[near:],
                text[:a] + text[near:],
                text[:b] + text[a:],
                text[:a] + text[b:],
            ]
        )
    return text.encode(errors="surrogatepass")


@pytest.mark.parametrize(
    "sample", [*SAMPLES.values(), PUBTATOR, "12345678\n2345678\t1\n"], ids=lambda s: s[:9]
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(read, tmp_path, sample):
    rng, outcomes = random.Random(0), set()
    for _ in range(100):
        try:
            papers = read(mutated(sample, rng), fetch=False)
        except PubsiftError as error:
            assert "in.dat" in str(error)
            outcomes.add("refused")
        else:
            pubsift.write(papers, tmp_path / f"out.{rng.choice(['ris', 'bib', 'xml', 'csv'])}")
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
