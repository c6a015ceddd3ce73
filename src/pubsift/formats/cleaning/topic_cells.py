"""Reads a paper's topics from its cells: one that lists them, or a 0/1 cell for each."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import plain
from pubsift.formats.cleaning.fields import is_spelling
from pubsift.formats.cleaning.values import bracketed, is_blank, parse_label, split_list
from pubsift.record import Record

_JUDGED = "topics_judged"  # a project's export says here which topics a paper was judged for
_OBJECT = re.compile(r"""\{("[^"]*"|'[^']*')\s*:""")
_JOINTS = re.compile(r"\s*(?:[,/+&]| and )\s*")
_OWN_LISTS = ("keywords", "mesh", "publication_types")


@dataclass(frozen=True)
class Row:
    record: Record
    stated: Mapping[str, int | None]
    lacks_others: bool  # a topic that is not stated is one that the paper lacks


def topic_key(name: str) -> str:
    """It is the same for names that differ only in case, or in what parts their words."""
    return re.sub(r"(?<=\w)[ _-]+(?=\w)", " ", name.casefold())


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
    objects = [_object(cell, record, source) for record, cell in taken]
    pairs = zip(objects, taken, strict=True)
    lists = _lists([cell if stated is None else None for stated, (_, cell) in pairs])
    if (names := set(chain(*lists))) and names <= {"0", "1"}:
        raise InputError(
            f"{source}: {column!r} holds 0 and 1, not the names of topics. Give it with "
            "--label-column, and so each other topic's column."
        )
    return [
        Row(record, dict.fromkeys(listed, 1), True)
        if stated is None
        else Row(record, _labels(stated, record, source), False)
        for (record, _), stated, listed in zip(taken, objects, lists, strict=True)
    ]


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
    if isinstance(cell, str) and _OBJECT.match(cell):
        try:
            cell = json.loads(cell) if cell[1] == '"' else ast.literal_eval(cell)
        except (ValueError, SyntaxError):
            raise InputError(
                f"{source}: paper {record.id}: its topics, {cell[:40]!r}, can't be read. Mend "
                "them, or list them with semicolons between."
            ) from None
    return cell if isinstance(cell, Mapping) else None


def _lists(cells: Sequence[Any]) -> list[list[str]]:
    """Give the names in each cell. A name such as "a, b" is two if each also stands alone."""
    texts = {cell for cell in cells if isinstance(cell, str) and bracketed(cell) is None}
    separator = _separator(texts)
    lists = [_listed(cell, separator) for cell in cells]
    alone = set(map(topic_key, chain(*lists)))

    def parted(name: str) -> list[str]:
        parts = _JOINTS.split(name)
        return parts if alone.issuperset(map(topic_key, parts)) else [name]

    return [[part for name in own for part in parted(name) if not is_blank(part)] for own in lists]


def _listed(cell: Any, separator: str) -> list[str]:
    if not isinstance(cell, str):
        return split_list(list(cell) if isinstance(cell, Iterable) else cell)
    items = bracketed(cell)
    return split_list(cell.replace(separator, ";") if items is None else items)


def _separator(texts: set[str]) -> str:
    """Commas part topics only where nothing else does, and the parts turn up in other company."""
    lists = {frozenset(part.strip().casefold() for part in text.split(",")) for text in texts}
    recur = any(number > 1 for number in Counter(chain(*lists)).values())
    return "," if recur and not re.search("[;|]", "".join(texts)) else "|"
