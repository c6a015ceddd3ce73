"""Writes records in the format that a name or an extension asks for."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from pubsift.errors import UsageError
from pubsift.formats import bioc, delimited, jsonl
from pubsift.formats.output import replacing
from pubsift.record import Record

WRITERS: dict[str, Callable[[Iterable[Record], IO[str]], None]] = {
    "csv": delimited.write_csv,
    "tsv": delimited.write_tsv,
    "jsonl": jsonl.write,
    "json": bioc.write_json,
    "xml": bioc.write_xml,
}
_FOR_EXCEL = ("csv", "tsv")  # without a byte order mark, it takes them for Windows-1252


def format_for(path: Path | None, wanted: str | None = None) -> str:
    """Give the format that was asked for, or else the one that the extension names."""
    if not wanted and path:
        wanted = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    if (name := (wanted or "").lower()) not in WRITERS:
        place = f"{path}: " if path else ""
        raise UsageError(
            f"{place}can't write the format {name!r}. Use one of these as the extension or as "
            f"--format: {', '.join(WRITERS)}."
        )
    return name


def write_path(records: Iterable[Record], path: Path, wanted: str | None = None) -> None:
    name = format_for(path, wanted)
    with replacing(path, compress=path.suffix.lower() == ".gz") as out:
        write_stream(records, out, name, "utf-8-sig" if name in _FOR_EXCEL else "utf-8")


def write_stream(
    records: Iterable[Record], out: IO[bytes], name: str, encoding: str = "utf-8"
) -> None:
    text = io.TextIOWrapper(out, encoding, errors="replace", newline="")
    try:
        WRITERS[name](records, text)
    finally:
        text.detach()  # flushes, and leaves the stream open for its owner
