"""Reads a paper's topics from its cells: one that lists them, or a 0/1 cell for each."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import plain
from pubsift.formats.cleaning.fields import is_spelling
from pubsift.formats.cleaning.values import is_blank, parse_label, split_list
from pubsift.record import Record

_JUDGED = "topics_judged"  # a project's export says here which topics a paper was judged for
_OWN_LISTS = ("keywords", "mesh", "publication_types")


@dataclass(frozen=True)
class Row:
    record: Record
    stated: Mapping[str, int | None]
    lacks_others: bool  # a topic that is not stated is one that the paper lacks


def in_columns(records: Sequence[Record], columns: Sequence[str], source: str) -> list[Row]:
    cells = ({name: _cell(record, name, columns) for name in columns} for record in records)
    return [Row(r, _labels(own, r, source), False) for r, own in zip(records, cells, strict=True)]


def in_a_list(records: Sequence[Record], column: str, source: str) -> list[Row]:
    taken = [_taken(record, column) for record in records]
    if all(cell is None for _, cell in taken):
        raise InputError(
            f"{source}: no paper has a topic in {column!r}. Give --topics the column that lists "
            "them, with semicolons between."
        )
    rows, separator = [], _separator(cell for _, cell in taken)
    for record, cell in taken:
        if (stated := _object(cell, record, source)) is not None:
            rows.append(Row(record, _labels(stated, record, source), False))
        else:
            rows.append(Row(record, dict.fromkeys(_listed(cell, separator), 1), True))
    return rows


def _cell(record: Record, column: str, others: Sequence[str] = ()) -> Any:
    """A column may be spelt loosely, unless that makes it one of the `others`."""
    if column in record.extra:
        return record.extra[column]
    names = (name for name in record.extra if name not in others and is_spelling(name, column))
    return next(map(record.extra.get, names), None)


def _taken(record: Record, column: str) -> tuple[Record, Any]:
    """Give a record's topics. A field that holds them is emptied, or it would give them away."""
    cell = record.extra.get(_JUDGED) if plain(column) == "topics" else None
    cell = _cell(record, column) if cell is None else cell
    if cell is None and (own := next((f for f in _OWN_LISTS if plain(f) == plain(column)), None)):
        emptied: dict[str, Any] = {own: []}
        return replace(record, **emptied), getattr(record, own) or None
    return record, cell


def _labels(cells: Mapping[str, Any], record: Record, source: str) -> dict[str, int | None]:
    try:
        return {topic: None if cell is None else parse_label(cell) for topic, cell in cells.items()}
    except ValueError as error:
        raise InputError(
            f"{source}: paper {record.id}: {str(error)[:40]!r} is not a label. Use 1 or 0, or "
            "leave it empty if the paper is not judged for that topic."
        ) from None


def _object(cell: Any, record: Record, source: str) -> Mapping[str, Any] | None:
    """Give a cell such as {"rct": 1, "animal": null} as a mapping, and None for any other."""
    if isinstance(cell, str) and cell.startswith('{"'):
        try:
            cell = json.loads(cell)
        except ValueError:
            raise InputError(
                f"{source}: paper {record.id}: its topics, {cell[:40]!r}, are broken JSON. Mend "
                "them, or list them with semicolons between."
            ) from None
    return cell if isinstance(cell, Mapping) else None


def _separator(cells: Iterable[Any]) -> str:
    """Commas part topics only where the parts also turn up in other company."""
    texts = {cell for cell in cells if isinstance(cell, str) and not cell.startswith(("[", "{"))}
    for separator in ";|":
        if any(separator in text for text in texts):
            return separator
    lists = {frozenset(part.strip().casefold() for part in text.split(",")) for text in texts}
    parts = Counter(part for own in lists for part in own)
    return "," if any(number > 1 for number in parts.values()) else ";"


def _listed(cell: Any, separator: str) -> list[str]:
    if isinstance(cell, str):
        cell = "" if cell == "[]" else cell if cell[:1] == "[" else cell.replace(separator, ";")
    elif isinstance(cell, Iterable):
        cell = list(cell)
    return [name for name in split_list(cell) if not is_blank(name)]
