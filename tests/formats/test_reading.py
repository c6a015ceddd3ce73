import csv
import gzip
import io
import json
import tarfile
import zipfile

import pytest
from helpers import SHARED, needs_shared

import pubsift
from pubsift import PubsiftError, Record
from pubsift.formats.streams import limits

PAPERS = [
    Record(pmid="11111", title="Mäder's café", abstract='It said "yes", twice; then no.', label=1),
    Record(pmid="22222", title="Second", abstract="", label=0),
    Record(pmid="33333", title="Third", abstract="Text."),
]
CSV = (
    "pmid,title,abstract,label\n"
    '11111,Mäder\'s café,"It said ""yes"", twice; then no.",1\n'
    "22222,Second,,0\n"
    "33333,Third,Text.,\n"
)
TSV = (
    "pmid\ttitle\tabstract\tlabel\n"
    '11111\tMäder\'s café\tIt said "yes", twice; then no.\t1\n'
    "22222\tSecond\t\t0\n"
    "33333\tThird\tText.\t\n"
)
OBJECTS = [
    {"pmid": p.pmid, "title": p.title, "abstract": p.abstract, "label": p.label} for p in PAPERS
]
JSONL = "\n".join(json.dumps(values, ensure_ascii=False) for values in OBJECTS)
BIOC = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>PubMed</source>
<document><id>11111</id><infon key="relevant">YES</infon>
  <passage><infon key="type">title</infon><text>Mäder's café</text></passage>
  <passage><infon key="type">abstract</infon>
    <sentence><text>It said "yes",</text></sentence>
    <sentence><text>twice; then no.</text></sentence>
  </passage></document>
<document><id>22222</id><infon key="relevant">no</infon>
  <passage><infon key="type">title</infon><text>Second</text></passage></document>
<document><id>33333</id>
  <passage><text>Third</text></passage><passage><text>Text.</text></passage></document>
</collection>"""


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


SAVED_AS = {
    "plain": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "decomposed": lambda text: text.replace("é", "e\u0301").encode(),
    "code fence": lambda text: f"```text\n{text}\n```\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"a/b.txt": text, "__MACOSX/._b": "\0", "README": "Hello."}),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("content", [CSV, TSV, JSONL, BIOC], ids=["csv", "tsv", "jsonl", "bioc"])
def test_a_file_reads_the_same_however_it_was_saved(read, content, saved_as):
    assert read(SAVED_AS[saved_as](content)) == PAPERS


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace(",", ";").replace('""; twice', '"", twice'),
        "sep=,\n" + CSV,
        "My search, title and more\n\n" + CSV,
        CSV.replace("pmid,title,abstract,label", "PubMed ID, Article Title , ABSTRACT,Included"),
        CSV.replace(",1\n", ",Include\n").replace(",0\n", ",not relevant\n"),
        CSV.replace(",1\n", ",1.0\n").replace("22222", "22222.0").replace("33333", '"33,333"'),
        CSV.replace("\n", ",\n") + ",,,,\n",
        CSV.replace("22222", "pmid,title,abstract,label\n22222"),
        CSV.replace("twice; ", "twice;\n"),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"query": "x", "records": OBJECTS}),
        json.dumps({"records": OBJECTS, "title": "My search"}) + "\n",
    ],
)
def test_a_table_as_people_type_it_reads_like_a_clean_one(read, content):
    assert read(content) == PAPERS


def test_rows_of_units_or_totals_are_no_papers(read, caplog):
    assert len(read("title,year,volume\n,(AD),\nA,2001,1.5E+01\nTotal,2001,15\n")) == 1
    assert "in.dat:2: left out a row" in caplog.text
    assert "in.dat:4: left out a row of totals" in caplog.text


def test_quotes_that_are_plain_text_swallow_no_rows(read):
    titles = ['"Blood" relations', '"An open quote', "Plain", 'A 5" disc', '"Open again', 'Shut"']
    content = "title\tlabel\n" + "".join(f"{title}\t1\n" for title in titles)
    assert [paper.title for paper in read(content)] == titles


def test_a_character_split_between_two_blocks_is_whole(read):
    papers = read("title,abstract\r\n" + "é変🙂,é変🙂é\r\n" * 40_000)
    assert len(papers) == 40_000
    assert {(paper.title, paper.abstract) for paper in papers} == {("é変🙂", "é変🙂é")}


def test_a_guessed_encoding_is_reported_and_can_be_overruled(read, caplog):
    assert read(CSV.encode("cp1252")) == PAPERS
    assert "read as cp1252" in caplog.text
    assert read("title\nНоди\n".encode("koi8_r"), encoding="koi8_r")[0].title == "Ноди"


def test_a_byte_that_does_not_fit_is_a_warning_that_names_the_option(read, caplog):
    rows = ("é" + "x" * 9000 + "\n") * 400
    assert read(f"title\n{rows}caf".encode() + b"\xe9\n")[-1].title == "caf\ufffd"
    assert "not utf-8, as in 'caf\ufffd'. If that looks wrong, give `encoding`" in caplog.text


def test_an_accent_far_into_a_file_still_decides_its_encoding(read):
    rows = ("word " * 2000 + "\n") * 200
    assert read(f"title\n{rows}Mäder's café\n".encode("cp1252"))[-1].title == "Mäder's café"


def test_rows_with_stray_quotes_are_each_parsed_a_bounded_number_of_times(read, monkeypatch):
    fed, reader = [], csv.reader
    monkeypatch.setattr(
        csv, "reader", lambda lines, **how: reader((fed.append(x) or x for x in lines), **how)
    )
    papers = read(
        "id,title,abstract\n" + "".join(f'{n},A 5" disc,"open\n' for n in range(2000)) + "x,y,z"
    )
    assert [paper.abstract for paper in papers[:-1]] == ['"open'] * 2000
    papers = read("id,title,abstract\n" + 'a",b,"c\n' * 2000 + "x,y,z")
    assert len(papers) == 2001
    assert len(fed) < 20_000


@pytest.mark.parametrize("joint", ["\n", "", ",\n"])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_paper_with_a_list_named_data_is_one_paper(read, joint, indent):
    line = json.dumps({"data": [{"title": "A data set"}], "Title": "A paper"}, indent=indent)
    assert [paper.title for paper in read(f"{line}\n{line}{joint}{line}")] == ["A paper"] * 3


def test_columns_can_be_named(read):
    content = "Name,Text body,title,Mine,label\nA,B,C,yes,0\n"
    (paper,) = read(content, title_column="name", abstract_column="Text body", label_column="Mine")
    assert (paper.title, paper.abstract, paper.label) == ("A", "B", 1)
    assert paper.extra == {"title": "C", "label": "0"}
    for content in (CSV, JSONL):
        with pytest.raises(PubsiftError, match=r"no column 'verdict'.*pmid, title"):
            read(content, label_column="verdict")


def test_a_senseless_value_is_kept_and_reported(read, caplog):
    papers = read("pmid,title,label\n1.23E+07,A,set one\n#REF!,B,set two\n")
    assert [(paper.pmid, paper.label) for paper in papers] == [(None, None)] * 2
    assert papers[0].extra == {"pmid_text": "1.23E+07", "label_text": "set one"}
    assert "in.dat:2: '1.23E+07' is not used as a PMID" in caplog.text
    assert "(1 more like it.)" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("name,year\nA,2001\n", "no column named title.*'name', 'year'"),
        ("title,label\nA,1\nB, and C,0\n", ":3: this row has 3 cells"),
        ('title,abstract\nA,B\nC,"cut sho', ":3: a quote in this row is not closed"),
        ("title,label\nA,2\nB,1\n", ":2: '2' is not a label"),
        ('{"name": "A"}', ":1: this record has no title"),
        ('{"title": "A"}\n\n{"title": "B', ":3: broken JSON"),
        ('{"documents": [{"id": "1", "passages": []}', "broken JSON"),
        ('{"documents": [{"id": "1", "passages": [3]}]}', "passages or infons"),
        ('{"title": "A", "x": ' + "[" * 200 + "]" * 200 + "}", "nested past the limit"),
        ('{"title": "A", "x": ' + "[" * 100_000, "nested past the limit"),
        ("<collection>" + "<a>" * 5000, "past a limit"),
        (BIOC[:-30], "broken XML"),
        ("<!DOCTYPE html><html><body>502", "web page"),
        (gzip.compress(CSV.encode())[:-12], "damaged or cut short"),
        (zipped({"a.csv": CSV})[:-30], "damaged or cut short"),
        (bytes(range(256)) * 9, "not a text file"),
    ],
    ids=lambda value: repr(value[:25]) if isinstance(value, str) else "bytes",
)
def test_bad_input_names_the_file_the_place_and_the_cause(read, content, message):
    with pytest.raises(PubsiftError, match=f"in.dat.*{message}"):
        read(content)


@pytest.mark.parametrize("padding", [0, 300_000])
def test_xml_entities_are_never_expanded_or_fetched(read, tmp_path, padding):
    secret = tmp_path / "secret.txt"
    secret.write_text("SECRET")
    for entity in ('"SECRET"', f'SYSTEM "{secret.as_uri()}"'):
        doctype = f"[{' ' * padding}<!ENTITY x {entity}>]"
        with pytest.raises(PubsiftError, match=r"entities|unknown kind") as refusal:
            read(BIOC.replace('SYSTEM "BioC.dtd"', doctype).replace("Second", "&x;"))
        assert "SECRET" not in str(refusal.value)


def test_an_external_dtd_is_not_read(read, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY x "SECRET">')
    content = BIOC.replace("BioC.dtd", (tmp_path / "own.dtd").as_uri()).replace("Second", "&x;")
    assert read(content)[1].title == "&x;"


def test_the_limit_on_size_is_for_a_record_not_for_the_file(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 500_000)
    assert len(read("title\n" + ("word " * 200 + "\n") * 2000)) == 2000
    with pytest.raises(PubsiftError, match="past the size limit"):
        read("title\n" + "word " * 400_000)


def test_archives_that_unpack_too_far_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACK_BYTES", 100_000)
    with pytest.raises(PubsiftError, match="unpacks to over"):
        read(gzip.compress(b"title\n" + b"a" * 2_000_000))
    content = CSV.encode()
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(PubsiftError, match="nested past the limit"):
        read(content)


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("a.csv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, tarred, lambda data: zipped({"a.csv": data})])
def test_an_archive_that_declares_too_much_gives_not_one_record(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACK_BYTES", 8_000_000)
    (tmp_path / "in").write_bytes(pack(b"title\n" + b"a\n" * 5_000_000))
    with pytest.raises(PubsiftError, match="unpacks to over"):
        next(pubsift.read(tmp_path / "in", stream=True))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "an image"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(range(256)), "a 7z archive"),
        (zipped({"word/document.xml": "<w/>"}), "a Word document"),
        (
            'Dear all, \xe9t\xe9\nThe "title, abstract, and so on\nare late.\n'.encode("cp1252"),
            "plain text",
        ),
        ('On tea\nBy me\n\nAbstract\n"Tea, hot, is good.\n', "plain text"),
        ("1 exp Tea/ (12)\n2 tea.ti,ab. (30)\n", "a search strategy"),
        ("<?xml version='1.0'?><article><front/></article>", "full text"),
        ("name,weight\nA,2\n", "a table with no column named title"),
    ],
    ids=lambda value: repr(value[:25]) if isinstance(value, str) else "bytes",
)
def test_a_file_without_references_is_named_for_what_it_is(read, caplog, content, kind):
    with pytest.raises(PubsiftError, match=f"in.dat: this is .*{kind}") as refusal:
        read(content)
    message = str(refusal.value).partition("in.dat")[2]
    assert not caplog.text
    assert "quote" not in message
    assert "encoding" not in message


@needs_shared
def test_the_xml_and_json_of_the_real_corpus_are_the_same_papers():
    corpus = SHARED / "corpora" / "bc6pm"
    papers = pubsift.read(corpus / "PMtask_Triage_TrainingSet.json.zip")
    assert (len(papers), sum(paper.label for paper in papers)) == (4082, 1729)
    assert pubsift.read(corpus / "PMtask_Triage_TrainingSet.xml.zip") == papers
