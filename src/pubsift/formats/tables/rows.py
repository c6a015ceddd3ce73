"""Rows of cells as records, and records as rows: what CSV and spreadsheets have in common."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import FILE_COLUMNS, ReadOptions, plain
from pubsift.formats.cleaning.fields import RecordMaker, named_cells
from pubsift.formats.cleaning.values import as_text, clean, is_blank
from pubsift.formats.tagged.dialects import dialect_of_table
from pubsift.formats.tagged.tags import Tags
from pubsift.record import RankedRecord, Record
from pubsift.sections import Section

Row = tuple[int | str, Sequence[Any]]  # its place in the file, and its cells

_NAMING = ("id", "pmid", "doi", "title", "abstract", "label", "authors")
HEADER_REACH = 50  # rows, above which no title or export details are expected to run


def find_header(rows: Iterable[Sequence[Any]], options: ReadOptions) -> tuple[int, int]:
    """Give the position of the row that looks most like column names, and how much it does."""
    top = itertools.islice(rows, HEADER_REACH)
    merits = [options.header_merit([clean(cell) for cell in row[:500]]) for row in top]
    best = max(merits, default=0)
    return (merits.index(best) if best else 0), best


def read_rows(header: Sequence[Any], rows: Iterable[Row], maker: RecordMaker) -> Iterator[Record]:
    names = _column_names(header)
    found = maker.options.match(names)
    maker.check_columns(names)
    dialect = dialect_of_table(
        names
    )  # whose "ID" and "IS" mean something else than in other tables
    naming = [found[field] for field in _NAMING if field in found]
    naming += [n for n in names if maker.options.beside_full_texts and plain(n) in FILE_COLUMNS]
    headings = [plain(clean(cell)) for cell in header]

    for line, cells in rows:
        filled = [cell for cell in cells if cell is not None and str(cell).strip()]
        if not filled:
            continue
        if any(clean(cell) for cell in cells[len(names) :]):
            raise InputError(
                f"{maker.name}:{line}: this row has {len(cells)} cells under {len(names)} column "
                "names. Put quotes round text that holds the separator, or name every column."
            )
        values = dict(itertools.zip_longest(names, cells[: len(names)]))
        if len(str(filled[0])) < 60 and plain(str(filled[0])) in (*headings[:2], "total"):
            if [plain(clean(cell)) for cell in cells[: len(headings)]] == headings:
                continue  # the header again, as where two exports were joined
            if plain(str(filled[0])) == "total" and not values.get(found.get("abstract", "")):
                maker.warn("total", line, "left out a row of totals.")
                continue
        if dialect:
            added = {field: values.pop(name) for field, name in found.items() if len(name) > 2}
            yield dialect.record(Tags.of_cells(values), line, maker, added)
        elif not all(is_blank(clean(values[name])) for name in naming):
            yield maker.from_named(values, line)
        else:
            maker.warn("nameless", line, "left out a row with no title, abstract or identifier.")


def _column_names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(header, start=1):
        name = clean(cell) or f"column {place}"
        names[f"{name} ({place})" if name in names else name] = None
    return list(names)


@contextmanager
def as_rows(
    records: Iterable[Record], blank: Record | None
) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
    """Give the column names and the rows. Any record may add a column, so they wait on disk.

    With no records, the columns are those of `blank`.
    """
    names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="utf-8") as spool:
        for record in records:
            values = _readable(named_cells(record), record)
            names |= dict.fromkeys(values)
            print(json.dumps(values, default=str), file=spool)
        spool.seek(0)
        columns = list(names or named_cells(blank or Record()))
        yield columns, ([_cell(row.get(n)) for n in columns] for row in map(json.loads, spool))


def fits_a_cell(body: Sequence[Section]) -> bool:
    """Is it one text with no heading, as a table's own column gives?"""
    return len(body) == 1 and body[0][:2] == ("other", "")


def _readable(values: dict[str, Any], record: Record) -> dict[str, Any]:
    if fits_a_cell(record.body):
        values["body"] = record.body[0].text
    elif record.body:
        del values["body"]
    if isinstance(record, RankedRecord) and record.passages:
        values["passages"] = "\n".join(map(_passage, record.passages))
    return values


def _passage(passage: dict[str, Any]) -> str:
    label = Section(passage["section"], passage["heading"], "").label
    return f"{passage.get('topic', '')} [{label}] {passage['text']}".lstrip()


def _cell(value: Any) -> Any:
    return as_text(value) if isinstance(value, list | dict) else value
