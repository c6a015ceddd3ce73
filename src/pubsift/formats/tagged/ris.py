"""RIS, as each database writes it."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, doi_in_links, find_year
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tagged.tags import Tags, find_pmid
from pubsift.record import Record

MARK = re.compile(
    r"^[^\S\n]{0,8}(?:(?i:TY)[^\S\n]{0,4}[-–—](?:\s|[A-Z])|(?:TI|T1|AU|A1)  - )", re.MULTILINE
)

# A word processor may have lengthened the dash.
# Any tag counts in the standard's spacing. In another, only one that no wrapped line starts with.
_STANDARD = re.compile(r"([A-Z][A-Z\d]) {2,4}[-–—](?:\s+|$|(?=\w))(.*)", re.DOTALL)
_LOOSE = re.compile(
    r"(TY|ER|TI|T1|T2|AB|N1|N2|AU|A1|PY|Y1|JO|JF|VL|IS|SP|EP|DO|KW|LA|ID|AN|UR|SN|DB|DP|C2)"
    r"\s{0,4}[-–—](?:\s+|$)(.*)",
    re.IGNORECASE | re.DOTALL,
)
_OPENING = frozenset({"TY", "TI", "T1", "AU", "A1", "ID", "AB"})
_ONCE = ("AU", "A1", "PY", "Y1", "YR", "DP", "VL", "DO", "ID", "AN", "SO")  # in a record
_NAMES = {"UR": "url", "SN": "issn", "PB": "publisher", "AD": "address", "N1": "notes"}
_TAGS = {name: tag for tag, name in _NAMES.items()}
_OUR_TAGS = frozenset({"TY", "ER", "ID", "TI", "AU", "AB", "KW", "LA", "M2", *_NAMES})
_COPYRIGHT = re.compile(r"Copyright of .{0,300} is the property of ")  # EBSCO's, as an abstract
_COMMON_ENGLISH = re.compile(r"\b(?:the|of|and|with|were|was)\b")


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    tags, start, loose_case = Tags(), 0, False
    for number, raw in enumerate(text.lines(), start=1):
        line = raw.strip()
        found = _STANDARD.match(line) or _LOOSE.match(line)
        tag = found[1].upper() if found else "ER" if line == "ER" else ""
        if found and not found[1].isupper():
            loose_case |= tag == "TY"
            tag = tag if loose_case or line[2:5] == "  -" else ""
        if tag in ("TY", "ER") and tags and (tag == "ER" or "TY" in tags):
            yield _record(tags, start, maker)
            tags = Tags()
        if found and tag not in ("", "ER") and (tags or tag in _OPENING):
            start = start if tags else number
            tags.add(tag, found[2])
        elif tags:
            tags.continue_with(line)
    if tags:
        if tags.holds_several("TI") and "TY" not in tags:
            raise maker.several_in_one(start)
        maker.warn_of_open_end(start)
        yield _record(tags, start, maker)


def _record(tags: Tags, line: int, maker: RecordMaker) -> Record:
    if any(tags.holds_several(title, *_ONCE) for title in ("TI", "T1")):
        raise maker.several_in_one(line)
    databases = " ".join(tags.peek("DB", "DP"))
    links = tags.peek("UR", "L1", "L2", "L3", "LK")
    own = [value for value in tags.peek("M2") if value.startswith(("PMID: ", "pubsift: "))]
    pmid = tags.first("PM") or find_pmid(
        tags.peek("AN", "ID") if "ovid" in databases.lower() else tags.peek("AN"),
        [databases],
        tags.peek("M2", "C3", "N1"),
        links,
    )
    # Scopus keeps the PMID in C2, where EndNote keeps the PMCID, and Embase keeps it in C5.
    for tag, database in (("C2", "scopus"), ("C5", "embase"), ("C5", "medline")):
        if database in databases.lower() and "".join(tags.peek(tag)).isdecimal():
            pmid = tags.first(tag)
    if len(own) == len(tags.peek("M2")):
        tags.take("M2")
    if tags.peek("AN") == [pmid]:
        tags.take("AN")

    abstract, translations = _abstract(tags.take("AB", "N2"))
    known: dict[str, Any] = {
        "id": tags.first("ID"),
        "pmid": pmid,
        "doi": tags.first("DO", "DI")
        or doi_in_links(links)
        or next((v for v in tags.peek("L3", "M3") if v.startswith("10.")), None),
        "title": tags.first("TI", "T1", "CT", "BT", "TT", "ST"),
        "abstract": abstract,
        "authors": tags.take("AU", "A1"),
        "journal": tags.first("T2", "JF", "JO", "JA", "J2"),
        "year": tags.first("PY") or find_year(tags.peek("Y1", "DA")),
        "volume": tags.first("VL"),
        "issue": tags.first("IS"),
        "first_page": tags.first("SP"),
        "last_page": tags.first("EP"),
        "pmcid": tags.first("C2") if "".join(tags.peek("C2")).startswith("PMC") else "",
        "keywords": tags.take_lines("KW"),
        "mesh": tags.take_lines("MH"),
        "language": "; ".join(tags.take("LA")),
    }
    if tags.peek("TY") in (["JOUR"], ["jour"]):
        tags.take("TY")
    extra = tags.rest("ris_", _NAMES) | {"other_abstracts": translations}
    reference_managers.unpack(known, extra)
    return maker.make(known, extra, line)


def _abstract(parts: list[str]) -> tuple[str, list[str]]:
    """Join an abstract's parts. Give apart those that repeat it in other languages."""
    parts = [part for part in dict.fromkeys(parts) if not _COPYRIGHT.match(part)]
    if len(parts) < 2:
        return "".join(parts), []
    foreign = [p for p in parts if len(p) > 200 and len(_COMMON_ENGLISH.findall(p)) < len(p) / 300]
    if len(foreign) == len(parts):
        return parts[0], parts[1:]
    return " ".join(part for part in parts if part not in foreign), foreign


def write(records: Iterable[Record], out: IO[str]) -> None:
    for record in records:
        for tag, value in _lines(record):
            if value := clean(value):
                out.write(f"{tag}  - {value}\r\n")
        out.write("ER  - \r\n\r\n")


def _lines(record: Record) -> Iterator[tuple[str, Any]]:
    extra = dict(record.extra)
    first, dash, last = record.pages.partition("-")
    yield "TY", clean(extra.pop("ris_ty", "")) or "JOUR"
    yield from [("ID", record.id), ("TI", record.title)]
    yield from (("AU", author) for author in record.authors)
    yield from [("T2", record.journal), ("PY", record.year)]
    yield from [("VL", record.volume), ("IS", record.issue)]
    is_range = first.isalnum() and dash and last.isalnum()
    yield from [("SP", first), ("EP", last)] if is_range else [("SP", record.pages)]
    yield from [("AB", record.abstract), ("DO", record.doi), ("C2", record.pmcid)]
    yield "LA", record.language
    yield from (("KW", keyword) for keyword in reference_managers.keywords_of(record))
    if "ris_an" not in extra:
        yield "AN", record.pmid  # where EndNote keeps it
    # M2 is Zotero's "Extra", which it can show as a column and where it looks for a PMID.
    yield from [
        ("M2", reference_managers.verdict_line(record)),
        ("M2", record.pmid and f"PMID: {record.pmid}"),
    ]

    for name, value in record.extra.items():
        tag = _TAGS.get(name) or (
            name[4:].upper() if re.fullmatch(r"ris_[a-z][a-z\d]", name) else ""
        )
        values = value if isinstance(value, list) else [value]
        is_text = all(isinstance(item, str) for item in values)
        if tag and is_text and (name in _TAGS or tag not in _OUR_TAGS):
            yield from ((tag, item) for item in values)
            del extra[name]
    yield from (("N1", note) for note in reference_managers.notes_of(record, extra))
