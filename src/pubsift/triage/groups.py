"""Groups papers by the value of a field, such as their year."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import FIELD_OF, plain
from pubsift.formats.cleaning.fields import is_spelling, named_values
from pubsift.formats.cleaning.values import is_blank, split_list, whole
from pubsift.models.shared.base import Mask
from pubsift.record import Record
from pubsift.text.placeholders import is_missing
from pubsift.wording import some

Groups = dict[str, Mask]

MOST_GROUPS = 60
MISSING = "(missing)"
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TEXTS = {"abstract": "abstract", "body": "body", "fulltext": "body"}
_OWN_FIELDS = {field.name for field in fields(Record)}


def groups_by(records: Sequence[Record], field: str, source: str) -> Groups:
    """A paper with a list of values is in the group of each. The smallest groups are pooled."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for place, record in enumerate(records):
        values = _values(record, field) or [MISSING]
        for value in dict.fromkeys(spelling.setdefault(v.casefold(), v) for v in values):
            places[value].append(place)
    missing = places.pop(MISSING, [])
    if not places:
        filled = (n for record in records for n, value in named_values(record).items() if value)
        raise InputError(
            f"{source}: no judged paper has a value in {field!r}. "
            f"Give --by one of: {some(list(dict.fromkeys(filled)), 30)}."
        )

    by_size = sorted(places, key=lambda value: (-len(places[value]), value))
    shown, rest = by_size[:MOST_GROUPS], by_size[MOST_GROUPS:]
    if all(map(_NUMBER.fullmatch, shown)):
        shown.sort(key=float)
    groups = {value: places[value] for value in shown}
    groups[f"({len(rest):,} more)"] = [place for value in rest for place in places[value]]
    groups[MISSING] = missing
    return {value: np.isin(np.arange(len(records)), own) for value, own in groups.items() if own}


def _values(record: Record, field: str) -> list[str]:
    if text := _TEXTS.get(plain(field)):
        is_there = record.body if text == "body" else not is_missing(record.abstract)
        return ["present"] if is_there else []
    cell = next((value for name, value in record.extra.items() if is_spelling(name, field)), None)
    if cell is None and (own := FIELD_OF.get(plain(field))) in _OWN_FIELDS:
        cell = getattr(record, own)
    return [whole(value) for value in split_list(cell) if not is_blank(value)]
