"""Tables with one field a row, as Embase writes them: its name, then a cell for each value."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import FIELD_OF, plain
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean
from pubsift.formats.tables.rows import Row
from pubsift.record import Record


def find_field_rows(rows: Sequence[Sequence[Any]]) -> int | None:
    """Give the position of the first field, if the names of fields run down the first column."""
    places: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        fields = [_field(cell) for cell in _filled(row)[:500]]
        if "title" in fields and len({*fields} - {None}) > 1:
            return None  # an ordinary header
        if len(fields) > 1 and fields[0]:
            places.setdefault(fields[0], []).append(place)
    # A sheet's cover may give a title and an author too.
    is_paper = len(places.get("title", ())) > 1 or "abstract" in places or len(places) > 3
    return min(places.values())[0] if "title" in places and len(places) > 1 and is_paper else None


def read_field_rows(rows: Iterable[Row], maker: RecordMaker) -> Iterator[Record]:
    """The first row's name opens each record."""
    fields: dict[str, list[Any]] = {}
    start: int | str = 0
    for line, cells in rows:
        name, *values = _filled(cells) or [""]
        if name == "SEARCH QUERY" or not (values or _field(name)):
            continue  # a banner, a gap, a rule, or a record's number
        name = clean(name)
        if fields and plain(name) == plain(next(iter(fields))):
            yield _record(fields, start, maker)
            fields = {}
        start = start if fields else line
        fields.setdefault(name, []).extend(values)
        if _field(name) == "title" and len(fields[name]) > 1:
            raise InputError(
                f"{maker.name}:{line}: the names of the fields run down the first column, and "
                "here one paper has several titles. Give each paper a row, under a header."
            )
    if fields:
        yield _record(fields, start, maker)


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell is not None and cell != ""]


def _field(cell: Any) -> str | None:
    return FIELD_OF.get(plain(cell)) if isinstance(cell, str) and len(cell) < 40 else None


def _record(fields: dict[str, list[Any]], line: int | str, maker: RecordMaker) -> Record:
    named = {  # a link may stand beside an identifier
        name: values[0] if len(values) == 1 or (values and _field(name) == "pmid") else values
        for name, values in fields.items()
    }
    return maker.from_named(named, line)
