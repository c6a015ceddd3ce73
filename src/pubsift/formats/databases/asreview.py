"""ASReview's projects, versions 2 and 3, with each record's decision, note and tags."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions, plain
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean
from pubsift.formats.databases import sqlite
from pubsift.formats.streams.containers import Package, Source, damage_named, stream_sources
from pubsift.record import Record

log = logging.getLogger(__name__)

Row = dict[str, Any]
SourceReader = Callable[[Source, ReadOptions], Iterator[Record]]


def read(package: Package, maker: RecordMaker, read_source: SourceReader) -> Iterator[Record]:
    """Version 3 has one database. Version 2 has one of records, and one of the review's results."""
    members = package.archive.namelist()
    stores = [name for name in ("data_store.db", "results.db") if name in members]
    reviews = [name for name in members if re.fullmatch(r"(?:reviews/[^/]+/)?results\.db", name)]
    if not stores:
        raise InputError(
            f"{maker.name}: this project is from ASReview 1. Import it into a later ASReview and "
            "export it again, or export its dataset as CSV."
        )
    results = {
        result.get("record_id"): result
        for review in reviews
        for result in _rows(package, review, "results", maker.name)
    }
    originals = _originals(package, maker, read_source)
    for place, row in enumerate(_rows(package, stores[0], "record", maker.name), start=1):
        result = results.get(row.get("record_id")) or results.get(row.get("duplicate_of")) or {}
        known = {name: row.get(name) for name in ("title", "abstract", "doi", "year")}
        known |= {name: _listed(row.get(name)) for name in ("authors", "keywords")}
        # The column "included" is what the data set came with. In ASReview it is no decision.
        record = maker.make(known | {"label": result.get("label")}, {"url": row.get("url")}, place)
        if same := originals.get(_key(record)):
            record = replace(same.pop(0), label=record.label)
        record.extra |= {name: value for name, value in _remarks(result).items() if value}
        yield record


def _rows(package: Package, member: str, table: str, name: str) -> Iterator[Row]:
    with damage_named(name):
        file = package.archive.open(member)
    with file, sqlite.opened(file, name) as database:
        yield from sqlite.rows(database, table)


def _originals(
    package: Package, maker: RecordMaker, read_source: SourceReader
) -> dict[str, list[Record]]:
    """Read the file that the project was made from: only it has the PMIDs and journals."""
    found = defaultdict(list)
    options = ReadOptions(encoding=maker.options.encoding, labels="unused")
    for member in filter(re.compile(r"data/[^./][^/]*").fullmatch, package.archive.namelist()):
        name = f"{maker.name}/{member}"
        try:
            with damage_named(name), package.archive.open(member) as file:
                for source in stream_sources(file, name):
                    for record in [] if _is_project(source) else read_source(source, options):
                        record.extra = {n: v for n, v in record.extra.items() if not _is_stale(n)}
                        found[_key(record)].append(record)
        except InputError as error:
            log.warning("%s So the project's papers may lack their journals and PMIDs.", error)
    return found


def _is_project(source: Source) -> bool:
    return source.package is not None and source.package.kind != "workbook"


def _is_stale(name: str) -> bool:
    """Is this an earlier decision, which would pass for one of this review when read again?"""
    return plain(name) in ("included", "labelincluded", "finalincluded", "asreviewlabel")


def _key(record: Record) -> str:
    return re.sub(r"\W+", "", record.title or record.abstract).casefold()


def _remarks(result: Row) -> dict[str, str]:
    """Give these under the names of a pubsift project's export, so that `add` takes them over."""
    at = ""
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        at = datetime.fromtimestamp(result["time"], UTC).isoformat(timespec="seconds")
    note = str(result.get("note") or "").strip()
    return {"review_note": note, "review_tags": "; ".join(_tags(result)), "review_at": at}


def _tags(result: Row) -> list[str]:
    """Give the ticked tags. One that several groups offer, such as "Yes", names its group."""
    offered = [
        (_name(group), _name(tag), tag.get("checked"))
        for group in _listed(result.get("tags"))
        if isinstance(group, dict) and isinstance(group.get("values"), list)
        for tag in group["values"]
        if isinstance(tag, dict)
    ]
    uses = Counter(tag for _, tag, _ in offered)
    return [f"{group}: {tag}" if uses[tag] > 1 else tag for group, tag, ticked in offered if ticked]


def _name(tag: Row) -> str:
    return clean(tag.get("label") or tag.get("name") or tag.get("export")).replace(";", ",")


def _listed(cell: Any) -> list[Any]:
    with suppress(TypeError, ValueError, RecursionError):
        if isinstance(value := json.loads(cell), list):
            return value
    return []
