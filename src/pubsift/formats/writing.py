"""Writes records in the format that a name or an extension asks for."""

import codecs
import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from pubsift.errors import UsageError
from pubsift.formats.output import replacing
from pubsift.formats.plain import identifiers
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.structured import bibtex, bioc, jsonl
from pubsift.formats.tables import delimited, workbooks
from pubsift.formats.tables.rows import fits_a_cell
from pubsift.formats.tagged import ris
from pubsift.record import RankedRecord, Record
from pubsift.wording import count

log = logging.getLogger(__name__)

Writer = Callable[..., None]  # of records and a stream; a table's also takes `blank`


def _text(write: Writer) -> Writer:
    def encoded(records: Iterable[Record], out: IO[bytes], **options: Record) -> None:
        text = io.TextIOWrapper(out, "utf-8", errors="replace", newline="")
        try:
            write(records, text, **options)
        finally:
            text.detach()  # flushes, and leaves the stream open for its owner

    return encoded


WRITERS: dict[str, Writer] = {
    "csv": _text(delimited.write_csv),
    "tsv": _text(delimited.write_tsv),
    "xlsx": workbooks.write_xlsx,
    "ris": _text(ris.write),
    "bib": _text(bibtex.write),
    "jsonl": _text(jsonl.write),
    "json": _text(bioc.write_json),
    "xml": _text(bioc.write_xml),
    "pmids": _text(identifiers.write),
}
_OTHER_NAMES = {"bibtex": "bib", "ndjson": "jsonl", "txt": "pmids", "pmid": "pmids", "bioc": "xml"}
_WITH_BODIES, _TABLES = ("jsonl", "json", "xml"), ("csv", "tsv", "xlsx")
_FOR_EXCEL = ("csv", "tsv")  # without a byte order mark, it takes them for Windows-1252


def format_for(path: Path | None, wanted: str | None = None) -> str:
    """Give the format that was asked for, or else the one that the extension names."""
    if not wanted and path:
        wanted = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    name = (wanted or "").lower()
    if (name := _OTHER_NAMES.get(name, name)) not in WRITERS:
        place = f"{path}: " if path else ""
        raise UsageError(
            f"{place}can't write the format {name!r}. Use one of these as the extension or as "
            f"--format: {', '.join(WRITERS)}."
        )
    return name


def write_path(
    records: Iterable[Record],
    path: Path,
    wanted: str | None = None,
    topics: Sequence[str] | None = None,
) -> int:
    """Write to a file, or to standard output for "-", and give the number of records.

    A ranking gives its `topics`, so that a table of no papers still has the scores' columns.
    """
    name, written, cut = format_for(path, wanted), 0, 0
    write = WRITERS[name]
    if topics is not None and name in _TABLES:
        write = partial(write, blank=RankedRecord.blank(topics))

    def counted() -> Iterator[Record]:
        nonlocal written, cut
        for record in records:
            is_kept = name in _WITH_BODIES or (name in _TABLES and fits_a_cell(record.body))
            written, cut = written + 1, cut + bool(record.body and not is_kept)
            yield record

    if path == STANDARD_STREAM:
        write(counted(), sys.stdout.buffer)
    else:
        with replacing(path, compress=path.suffix.lower() == ".gz") as out:
            if name in _FOR_EXCEL:
                out.write(codecs.BOM_UTF8)
            write(counted(), out)
    if cut:
        log.warning(
            "The output lacks the full text of %s, which only .jsonl and BioC (.json, .xml) hold.",
            count(cut, "paper"),
        )
    return written
