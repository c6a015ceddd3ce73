"""Writes papers in another format, with or without their duplicates."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pubsift import duplicates
from pubsift.api.fetching import with_annotations
from pubsift.api.papers import Columns, Input, Papers, PathLike, as_path
from pubsift.errors import UsageError
from pubsift.formats.output import WrittenElsewhere, check_writable
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.record import Record


@dataclass(frozen=True)
class Written:
    """How many papers were written, and what the file beside them holds, if there is one."""

    papers: int
    merged: int = 0
    doubtful: int = 0
    missing: int = 0
    report: Path | None = None


def convert(
    papers: Papers,
    path: PathLike,
    *,
    dedupe: bool = False,
    report: PathLike | None = None,
    format: str | None = None,
    fetch: bool = True,
    pubtator: bool = False,
    full_text: bool = False,
    progress: Listener | None = None,
    **columns: Unpack[Columns],
) -> Written:
    """Write papers in another format. With `dedupe`, merge duplicates and write a report."""
    papers, path = (
        Input.of(papers).with_columns(columns).reading(full_text=full_text),
        as_path(path),
    )
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    if report is not None and not dedupe:
        raise UsageError("--report lists the merged duplicates, so it needs --dedupe.")
    report = as_path(report) if report else beside(path, "duplicates.csv") if dedupe else None
    if report == STANDARD_STREAM:
        raise UsageError("The report needs a file's name, such as duplicates.csv.")
    check_writable(path, papers.paths, also=[report])
    fetch = fetch and (dedupe or format != "pmids")
    if not dedupe:
        stream = papers.records("checked", Progress(progress), fetch)
        return Written(write_path(annotated(stream, pubtator, progress), path, format))

    files: list[str] = []
    records = list(papers.records("checked", Progress(progress), fetch, files))
    result = duplicates.merge_duplicates(records, files)
    try:
        write_path(annotated(result.records, pubtator, progress), path, format)
    except WrittenElsewhere:
        if report:
            duplicates.write_report(result.findings, report)
        raise
    if report:
        duplicates.write_report(result.findings, report)
    merged, doubtful = len(records) - len(result.records), result.doubtful
    return Written(len(result.records), merged, doubtful, report=report)


def annotated(
    records: Iterable[Record], wanted: bool, progress: Listener | None
) -> Iterable[Record]:
    return with_annotations(records, Progress(progress)) if wanted else records


def beside(path: Path, ending: str) -> Path | None:
    if path == STANDARD_STREAM or (path.exists() and not path.is_file()):
        return None
    return path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}.{ending}")
