import pytest
from helpers import csv_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pubsift
from pubsift import Record
from pubsift.formats.values import clean
from pubsift.formats.writing import WRITERS

tricky = st.sampled_from(list("\"',;\t=+-@<>&{}\\%#$_~^| aé変")) | st.characters()
texts = st.text(tricky, max_size=30).map(clean)
records = st.builds(
    Record,
    id=st.sampled_from(["", "7", "123456", "a b", "=x"]),
    pmid=st.none() | st.integers(1, 99_999_999).map(str),
    doi=st.sampled_from([None, "10.1000/a_b<1>;2-X"]),
    title=texts.filter(bool),
    abstract=texts,
    label=st.sampled_from([None, 0, 1]),
    language=st.sampled_from(["", "eng"]),
    extra=st.dictionaries(st.sampled_from(["My note", "x"]), texts.filter(bool)),
)


@pytest.mark.parametrize("extension", [*WRITERS, "csv.gz"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(papers=st.lists(records, min_size=1, max_size=4))
def test_what_is_written_reads_back_the_same(tmp_path, extension, papers):
    pubsift.write(papers, tmp_path / f"out.{extension}")
    assert pubsift.read(tmp_path / f"out.{extension}") == papers


def test_no_cell_is_a_formula_and_excel_is_told_the_encoding(tmp_path):
    paper = Record(id="@a", title="=1+1", abstract="-2", extra={"=key": "+x", "number": -3})
    pubsift.write([paper], tmp_path / "out.csv")
    (row,) = csv_rows(tmp_path / "out.csv")
    cells = [row[name] for name in ("id", "title", "abstract", "'=key", "number")]
    assert cells == ["'@a", "'=1+1", "'-2", "'+x", "-3"]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_new_ranking_replaces_the_verdicts_of_an_old_one(model, tmp_path):
    (tmp_path / "in.csv").write_text("title,rank,score,why,mine\nA,9,0.123,old,kept\n")
    pubsift.write(model.rank(tmp_path / "in.csv"), tmp_path / "out.csv")
    (row,) = csv_rows(tmp_path / "out.csv")
    assert (row["rank"], row["why"], row["mine"]) == ("1", "A", "kept")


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
