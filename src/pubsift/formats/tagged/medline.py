"""MEDLINE's tagged text, which PubMed and ERIC save as .txt and .nbib."""

import re
from collections.abc import Iterator

from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import NO_ABSTRACT, doi_in_links
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tagged.tags import Tags
from pubsift.record import Record

MARK = re.compile(
    r"^[^\S\n]{0,3}(?:PMID ?[-–—][^\S\n]*\d|PMC - PMC|OWN [-–—] )", re.MULTILINE | re.IGNORECASE
)

_LINE = re.compile(r" {0,3}([A-Z]{2,4}) {0,3}[-–—](?:\s+|$)(.*)", re.DOTALL)
_NAMES = {
    "IS": "issn",
    "ISSN": "issn",
    "AD": "address",
    "PB": "publisher",
    "OAB": "other_abstracts",
}


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    tags, start, after_gap = Tags(), 0, True
    for number, line in enumerate(text.lines(), start=1):
        if found := _LINE.match(line) or (
            line[4:5] == "-" and _LINE.match(line[:4].upper() + line[4:])
        ):
            tag = found[1]
            if _opens_record(tag, tags, after_gap):
                yield _record(tags, start, maker)
                tags = Tags()
            start = start if tags else number
            tags.add(tag, found[2])
        elif tags and not (after_gap and not line.startswith(" ")):
            tags.continue_with(line)
        after_gap = not line.strip()
    if tags:
        yield _record(tags, start, maker)


def _opens_record(tag: str, tags: Tags, after_gap: bool) -> bool:
    """PubMed Central starts a record with PMC and ERIC with OWN. PubMed has both within it."""
    if tag == "PMID":
        return tag in tags or (after_gap and tags.peek("OWN") == ["ERIC"])
    return tag in tags and (tag == "OWN" or (tag == "PMC" and after_gap))


def _record(tags: Tags, line: int, maker: RecordMaker) -> Record:
    if tags.holds_several("TI"):
        raise maker.several_in_one(line)
    dois = [value.removesuffix("[doi]") for value in tags.peek("AID", "LID") if "[doi]" in value]
    full_names, short_names = tags.take("FAU"), tags.take("AU")
    others = [other for other in tags.peek("OAB") if not NO_ABSTRACT.fullmatch(other)]
    if "AB" not in tags and len(others) == 1:
        tags.take("OAB")
    known = {
        "id": tags.first("OID") if tags.peek("OWN") == ["ERIC"] else "",
        "pmid": tags.first("PMID"),
        "doi": dois[0] if dois else doi_in_links(tags.peek("AID", "LID")),
        "title": tags.first("TI", "BTI", "TT"),
        "abstract": tags.take("AB") or others[:1],
        "authors": (full_names or short_names) + tags.take("CN"),
        "journal": tags.first("JT", "TA", "BTI"),
        "year": "".join(tags.peek("DP")[:1]),
        "volume": tags.first("VI"),
        "issue": tags.first("IP"),
        "pages": tags.first("PG"),
        "pmcid": tags.first("PMC"),
        "keywords": tags.take("OT"),
        "mesh": tags.take("MH"),
        "publication_types": tags.take("PT"),
        "language": "; ".join(tags.take("LA")),
        "retracted": "RIN" in tags,
    }
    return maker.make(known, tags.rest("medline_", _NAMES), line)
