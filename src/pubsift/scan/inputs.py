"""The files of a scan: their order, their checksums, and the changes that they hold."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.reading import NotPapers, read_with
from pubsift.formats.refusals import Unreadable
from pubsift.formats.streams import checksums
from pubsift.formats.streams.containers import (
    STANDARD_STREAM,
    Source,
    files_in,
    stream_sources,
    unreadable,
)
from pubsift.formats.structured import pubmed_xml
from pubsift.formats.structured.pubmed_xml import Article, Deletion
from pubsift.record import Record
from pubsift.scan import parts
from pubsift.sources.bulk import NAME

log = logging.getLogger(__name__)

Change = Article | Record | Deletion

# In a folder, a file that holds no papers is passed over, unless its name says that it should.
_OF_PAPERS = frozenset(
    ".gz .zip .xml .ris .nbib .bib .enw .csv .tsv .xls .xlsx .json .jsonl".split()
    + ".rdf .enlx .asreview".split()
)


@dataclass(frozen=True)
class InputFile:
    name: str  # as the user knows it
    path: Path  # absolute, so that a worker elsewhere finds it
    size: int
    stamp: str  # which changes whenever the file or its checksum does
    is_optional: bool


def list_files(paths: Sequence[Path], work: Path) -> list[InputFile]:
    """Keep the order given, except that PubMed's files go in the order of their numbers.

    The `work` folder may lie among the inputs. What scans have put there is left out.
    """
    found: dict[Path, InputFile] = {}
    work = work.resolve()
    for given in paths:
        try:
            if given == STANDARD_STREAM or (
                given.exists() and not (given.is_dir() or given.is_file())
            ):
                raise InputError(f"{given}: a scan can't resume a pipe. Give files, or use rank.")
            for path in files_in(given) if given.is_dir() else [given]:
                whole = path.resolve()
                is_work = whole.parent == work and parts.is_work(whole.name)
                if path.suffix != ".md5" and not is_work:
                    optional = path != given and path.suffix.lower() not in _OF_PAPERS
                    size, stamp = path.stat().st_size, _stamp(path) + _stamp(checksums.beside(path))
                    found[whole] = InputFile(str(path), path.absolute(), size, stamp, optional)
        except OSError as error:
            raise unreadable(error.filename or given, error) from None
    files = list(found.values())
    numbers = {file: m.groups() for file in files if (m := NAME.match(file.path.name))}
    in_order = iter(sorted(numbers, key=lambda file: tuple(map(int, numbers[file]))))
    return [next(in_order) if file in numbers else file for file in files]


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns};"


def changes(
    file: InputFile, options: ReadOptions, reached: Callable[[int], None]
) -> Iterator[Change]:
    """`reached` hears now and then how many of the file's bytes have been read."""
    try:
        _check(file)
        with file.path.open("rb") as stream:
            for source in stream_sources(stream, file.name):
                for place, change in enumerate(_in(source, options, file.is_optional)):
                    if not place % 1000:
                        reached(os.lseek(stream.fileno(), 0, os.SEEK_CUR))
                    yield change
    except OSError as error:
        raise unreadable(file.name, error) from None


def _check(file: InputFile) -> None:
    beside = checksums.beside(file.path)
    if beside.exists() and checksums.stated_in(beside.read_bytes()) != checksums.md5_of(file.path):
        raise InputError(
            f"{file.name}: it does not match the checksum in {beside.name}. Download both again, "
            "as 'pubsift mirror' does."
        )


def _in(source: Source, options: ReadOptions, is_optional: bool) -> Iterator[Change]:
    try:
        yield from read_with(source, options, pubmed_xml.changes)
    except NotPapers as error:
        if not (is_optional or source.bundled):
            raise
        if isinstance(error, Unreadable):
            log.warning("Passed over %s", error)
        else:
            log.warning("Passed over, as not papers: %s.", source.name)
