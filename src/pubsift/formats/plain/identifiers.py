"""Plain lists of PMIDs or DOIs, with or without a label after each."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from pubsift.errors import OutputError
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import find_doi, parse_label, parse_pmid
from pubsift.formats.streams.decoding import Text
from pubsift.record import Record
from pubsift.wording import count

log = logging.getLogger(__name__)

_PREFIX = re.compile(r"\bpmid\s*:?\s*(?=\d)|\[(?:pmid|uid)\]|\bOR\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"""[\s,;|"'\[\]]+""")
_DOI = r"(?:doi:? ?|(?:https?://)?(?:dx\.|www\.)?doi\.org/)?10\.\d{3,9}[\d.]*(?:/|%2F)"
_DOI_START = re.compile(_DOI, re.IGNORECASE)
_DOI_LABEL = re.compile(r"\bdoi:? (?=10\.|http)|\bOR\b(?= )", re.IGNORECASE)
_AFTER_DOI = re.compile(rf"""\s+|[,;|](?=["']?(?:{_DOI}|(?:[01]|[a-z]{{2,12}})["']?$))""", re.I)
_HEADING_LINES = 3


def is_list(head: str) -> bool:
    lines = [line[:2000] for line in head.split("\n", 200)[:200] if line.strip()]
    understood = []
    for line in lines:
        with suppress(ValueError):
            understood.append(bool(_entries(line.rstrip("."))))
    return any(understood) and len(understood) >= len(lines) / 2


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    started, passed = False, 0
    for number, line in enumerate(text.lines(), start=1):
        try:
            entries = _entries(line)
        except ValueError as cause:
            passed += 1
            if started or passed > _HEADING_LINES or not re.search(r"[^\W\d]{2}", line):
                problem = (
                    f"{line.strip()[:40]!r} is not a PMID or a DOI: {cause}. Correct or remove it."
                )
                raise text.fault(number, problem) from None
            maker.warn("heading", number, f"took {line.strip()[:40]!r} for a heading.")
            continue
        for identifier, label in entries:
            started = True
            kind = "pmid" if identifier.isdecimal() else "doi"
            yield maker.make({kind: identifier, "label": label}, {}, number)


def _entries(line: str) -> list[tuple[str, int | None]]:
    return _dois(line) if _DOI_START.match(line.lstrip(" \t\"'[")) else _pmids(line)


def _dois(line: str) -> list[tuple[str, int | None]]:
    """A DOI may hold commas and semicolons, so those part it only from a label or another DOI."""
    line = line.partition(" #")[0].strip()
    line = _DOI_LABEL.sub("", line.strip("[]") if line.startswith("[") else line)
    cells = [cell for part in _AFTER_DOI.split(line) if (cell := part.strip("\"',;"))]
    if len(cells) == 2 and (doi := find_doi(cells[0])):
        with suppress(ValueError):
            return [(doi, parse_label(cells[1]))]
    if not all(dois := list(map(find_doi, cells))):
        raise ValueError("other text stands beside the DOI")
    return [(doi, None) for doi in dois if doi]


def _pmids(line: str) -> list[tuple[str, int | None]]:
    line = line.partition("#")[0] if "#REF" not in line and "#N/A" not in line else line
    cells = [cell for cell in _SEPARATOR.split(_PREFIX.sub("", line)) if cell]
    if len(cells) == 2:
        with suppress(ValueError):
            if pmid := parse_pmid(cells[0]):
                return [(pmid, parse_label(cells[1]))]
    with suppress(ValueError):
        if pmid := parse_pmid(line.strip(' "')):  # one number, with separators between thousands
            return [(pmid, None)]
    numbers = [pmid for pmid in map(parse_pmid, cells) if pmid]
    if numbers and max(map(len, numbers)) > 6 and min(map(len, numbers)) < 5:
        raise ValueError("the line mixes PMIDs with small numbers, so name its columns")
    return [(pmid, None) for pmid in numbers]


def write(records: Iterable[Record], out: IO[str]) -> None:
    written = without = 0
    for record in records:
        if record.pmid:
            out.write(f"{record.pmid}\n")
        written, without = written + bool(record.pmid), without + (not record.pmid)
    if without and not written:
        raise OutputError("None of the papers has a PMID to list. Choose another output format.")
    if without:
        log.warning("Left out of the list, for want of a PMID: %s.", count(without, "paper"))
