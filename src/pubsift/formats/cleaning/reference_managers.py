"""What RIS and BibTeX have no field for, carried as keywords and notes.

Zotero and EndNote show both and keep both, so a record comes back from them whole.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pubsift.formats.cleaning.values import split_list
from pubsift.record import RankedRecord, Record

_MESH, _TYPE = "MeSH: ", "Publication type: "
_FLAGS = {
    "pubsift: judged relevant": ("label", 1),
    "pubsift: judged irrelevant": ("label", 0),
    "pubsift: retracted": ("retracted", True),
}
_FIELDS = "pubsift fields: "
_BARE = re.compile(r'(?!")[^\s|]+(?: [^\s|]+)*(?<! \+)')  # what needs no quotes there
_COMMA = "\N{SINGLE LOW-9 QUOTATION MARK}"
_ITSELF = "\N{BROKEN BAR}"  # before that mark, or before another bar, where it is meant as it is
_MARKS = re.compile(f"[{_COMMA}{_ITSELF}]")
_MARKED = re.compile(f"{_ITSELF}({_MARKS.pattern})|{_COMMA}")
_OLD_VERDICT = re.compile(r"pubsift: (?:keep|keep for .*|skip|unsure|rank \d+, score .*)")


def keywords_of(record: Record) -> list[str]:
    keywords = [*record.keywords, *(_MESH + term for term in record.mesh)]
    keywords += [_TYPE + kind for kind in record.publication_types]
    keywords += [flag for flag, (name, value) in _FLAGS.items() if getattr(record, name) == value]
    if isinstance(record, RankedRecord):
        keywords.append(f"pubsift: {_decision(record)}")
        keywords += [f"pubsift: keep for {topic}" for topic in record.kept_for]
        keywords += ["pubsift: unsure"] if record.unsure else []
    return [_MARKS.sub(lambda mark: _ITSELF + mark[0], keyword) for keyword in keywords]


def verdict_line(record: Record) -> str:
    if not isinstance(record, RankedRecord):
        return ""
    unsure = f", unsure ({record.unsure})" if record.unsure else ""
    return f"pubsift: rank {record.rank}, score {record.score:.4f}, {_decision(record)}{unsure}"


def notes_of(record: Record, leftover: dict[str, Any]) -> list[str]:
    """Give a note for people with the verdict, and one with the fields that had no other place."""
    notes = []
    if isinstance(record, RankedRecord):
        notes.append(f"{verdict_line(record)}. Why: {record.why}")
        verdict = record.verdict()
        leftover = {f"{n}_2" if n in verdict else n: value for n, value in leftover.items()}
        leftover |= verdict
    if record.sources:
        leftover = leftover | {"sources": record.sources}
    if leftover:
        notes.append(_FIELDS + " ".join(f"{item} |" for item in _items(leftover)))
    return notes


def without_commas(keyword: str) -> str:
    """Zotero splits BibTeX's keywords at every comma, in braces too. This mark looks like one."""
    return keyword.replace(",", _COMMA)


def _items(fields: dict[str, Any]) -> Iterator[str]:
    """Write `name = value`, and `name += item` for each item of a list."""
    for name, value in fields.items():
        label = name if _BARE.fullmatch(name) and "=" not in name else _quoted(name)
        if isinstance(value, list) and value:
            yield from (f"{label} += {_written(item)}" for item in value)
        else:
            yield f"{label} = {_written(value)}"


def _written(value: Any) -> str:
    is_bare = isinstance(value, str) and _BARE.fullmatch(value) and _parsed(value) == value
    return value if is_bare else _quoted(value)


def _quoted(value: Any) -> str:
    """Readers fold white space, and some end a line at Unicode's separators."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(r"[|=]|[^\S ]|(?<= ) ", lambda found: f"\\u{ord(found[0]):04x}", text)


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_constant=str)
    return text


def _fields_in(packed: str) -> tuple[dict[str, Any], str]:
    """Read what `_items` wrote, or the JSON of earlier versions, and give the text after it."""
    if packed.startswith("{"):
        with suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder().raw_decode(packed)
            return fields, packed[end:]
    fields = {}
    *items, rest = packed.split("|")
    for item in items:
        label, _, value = map(str.strip, item.partition("="))
        name = label.removesuffix(" +")
        key = str(_parsed(name)) if name.startswith('"') else name
        if name == label:
            fields[key] = _parsed(value)
        elif isinstance(listed := fields.setdefault(key, []), list):
            listed.append(_parsed(value))
    return fields, rest


def unpack(known: dict[str, Any], extra: dict[str, Any]) -> None:
    """Move what `keywords_of` and `notes_of` wrote back to its fields."""
    keywords = []
    for keyword in split_list(known.get("keywords")):
        keyword = _MARKED.sub(lambda mark: mark[1] or ",", keyword)
        if keyword.startswith(_MESH):
            known.setdefault("mesh", []).append(keyword.removeprefix(_MESH))
        elif keyword.startswith(_TYPE):
            known.setdefault("publication_types", []).append(keyword.removeprefix(_TYPE))
        elif keyword in _FLAGS:
            name, value = _FLAGS[keyword]
            known[name] = value
        elif not _OLD_VERDICT.fullmatch(keyword):
            keywords.append(keyword)
    known["keywords"] = keywords

    notes, given = [], extra.pop("notes", [])
    for note in [given] if isinstance(given, str) else given:
        before, mark, packed = note.partition(_FIELDS)
        if mark:
            fields, rest = _fields_in(packed)
            extra |= fields
            note = before + rest
        if note := _OLD_VERDICT.sub("", note).strip():
            notes.append(note)
    if "sources" in extra:
        known["sources"] = extra.pop("sources")
    if notes:
        extra["notes"] = notes[0] if len(notes) == 1 else notes


def _decision(record: RankedRecord) -> str:
    return "keep" if record.keep else "skip"
