"""ASReview's projects and EndNote's libraries, built here as those programs lay them out."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from helpers import json_lines, run

from pubsift import PubsiftError

DATA = "title,pmid,journal,label_included\nTea,111111,Cells,0\nWool,222222,Cells,1\nHum,,,1\n"
RECORDS = [
    {"record_id": n, "title": title, "abstract": "", "authors": '["Li, Q."]', "included": 1}
    for n, title in enumerate(["Tea", "Wool", "Hum"])
]
TAGS = [
    {"label": "Design", "values": [{"label": "RCT", "checked": True}, {"label": "Yes"}]},
    {"label": "Adults", "values": [{"label": "Yes", "checked": True}]},
]
RESULTS = [
    {"record_id": 1, "label": 0, "time": 1e9, "note": None, "tags": "[]"},
    {"record_id": 0, "label": 1, "time": 1e9, "note": "Ask\nher", "tags": json.dumps(TAGS)},
    {"record_id": 2, "label": None, "time": None, "note": "On screen", "tags": None},
]


def database(**tables):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.create_collation("own", lambda a, b: (a > b) - (a < b))
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({' COLLATE own, '.join(rows[0])})")
            connection.execute(f"CREATE INDEX by_{name} ON {name} ({', '.join(rows[0])})")
            places = ", ".join(f":{column}" for column in rows[0])
            connection.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
        connection.commit()
        return connection.serialize()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def project(version, data=DATA):
    files = {"results.db": database(record=RECORDS, results=RESULTS)}
    if version == 2:
        files = {"data_store.db": database(record=RECORDS)}
        files["reviews/1/results.db"] = database(results=RESULTS)
    return zipped(files | {"project.json": "{}", "data/papers.csv": data})


@pytest.mark.parametrize("version", [2, 3])
def test_an_asreview_project_moves_over_with_decisions_notes_and_tags(tmp_path, version):
    (tmp_path / "old.asreview").write_bytes(project(version))
    assert run("add", "new.pubsift", "old.asreview", cwd=tmp_path).returncode == 0
    assert run("convert", "new.pubsift", "-o", "out.jsonl", cwd=tmp_path).returncode == 0
    papers = {paper["title"]: paper for paper in json_lines(tmp_path / "out.jsonl")}
    assert {title: p["label"] for title, p in papers.items()} == {"Tea": 1, "Wool": 0, "Hum": None}
    assert papers["Tea"]["review_note"] == "Ask\nher"
    assert set(papers["Tea"]["review_tags"].split("; ")) == {"RCT", "Adults: Yes"}
    assert papers["Hum"]["review_note"] == "On screen"
    assert (papers["Tea"]["pmid"], papers["Tea"]["journal"]) == ("111111", "Cells")


def test_an_asreview_project_is_read_even_if_its_data_set_is_not(read, caplog):
    papers = read(project(3, data="name,weight\nA,2\n"))
    assert [(paper.title, paper.label) for paper in papers] == [
        ("Tea", 1),
        ("Wool", 0),
        ("Hum", None),
    ]
    assert papers[0].authors == ["Li, Q."]
    assert "may lack their journals" in caplog.text


def test_an_endnote_library_is_read_without_its_trash_or_attachments(read, caplog):
    kept = {"id": 4, "trash_state": 0, "title": "Tea", "author": "Li, Q.\rIto, T."}
    kept |= {"accession_number": "123456", "database_provider": "NLM", "text_styles": b"\0"}
    library = database(refs=[kept, kept | {"id": 5, "trash_state": 1}])
    for content in (library, zipped({"sdb/sdb.eni": library, "PDF/1/table.csv": DATA})):
        (paper,) = read(content)
        assert (paper.id, paper.pmid, paper.authors) == ("4", "123456", ["Li, Q.", "Ito, T."])
    assert "in EndNote's trash" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"project.json": "{}", "reviews/1/results.sql": ""}), "ASReview 1"),
        (zipped({"project.json": "{}", "results.db": "no database" * 20}), "damaged"),
        (zipped({"project.json": "{}", "results.db": database(record=RECORDS)}), "is missing"),
        (zipped({"rdb/refs.MYD": ""}), "export it as XML"),
        (database(prices=[{"tea": 1}]), "an SQLite database, not a list of references"),
    ],
    ids=["asreview 1", "damaged", "no results", "old endnote", "other database"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, message):
    with pytest.raises(PubsiftError, match=f"in.dat: .*{message}"):
        read(content)
