"""Makes files of papers: from other files, from a service, or from a public corpus."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pubsift import duplicates
from pubsift.api.fetching import Fetch, with_annotations
from pubsift.api.papers import Input, Papers, PathLike, as_path
from pubsift.errors import InputError, OutputError, UsageError
from pubsift.formats.cleaning.values import parse_pmid
from pubsift.formats.output import check_writable
from pubsift.formats.streams.containers import STANDARD_STREAM, open_sources
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.sources import biocreative
from pubsift.wording import count

log = logging.getLogger(__name__)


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
    progress: Listener | None = None,
) -> Written:
    """Write papers in another format. With `dedupe`, merge duplicates and write a report."""
    papers, path = Input.of(papers), as_path(path)
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    if report is not None and not dedupe:
        raise UsageError("--report lists the merged duplicates, so it needs --dedupe.")
    report = as_path(report) if report else _beside(path, "duplicates.csv") if dedupe else None
    if report == path:
        raise UsageError(f"{path}: the report and the output need different names.")
    for output in filter(None, [path, report]):
        check_writable(output, papers.paths)
    fetch = fetch and (dedupe or format != "pmids")
    if not dedupe:
        stream = papers.records("checked", Progress(progress), fetch)
        return Written(write_path(_annotated(stream, pubtator, progress), path, format))

    files: list[str] = []
    records = list(papers.records("checked", Progress(progress), fetch, files))
    result = duplicates.merge_duplicates(records, files)
    write_path(_annotated(result.records, pubtator, progress), path, format)
    if report:
        duplicates.write_report(result.findings, report)
    merged, doubtful = len(records) - len(result.records), result.doubtful
    return Written(len(result.records), merged, doubtful, report=report)


def fetch(
    query: str | None = None,
    *,
    pmids: Iterable[str | int] | None = None,
    source: str = "pubmed",
    limit: int | None = None,
    refresh: bool = False,
    pubtator: bool = False,
    progress: Listener | None = None,
) -> list[Record]:
    """Fetch a query's papers, or those of a list of PMIDs."""
    try:
        listed = [pmids] if isinstance(pmids, str | int) else pmids
        wanted = None if listed is None else list(filter(None, map(parse_pmid, listed)))
    except ValueError as cause:
        raise UsageError(f"One of the PMIDs can't be read: {cause}.") from None
    job = Fetch(query, wanted, source, limit, refresh, Progress(progress))
    return list(_annotated(job, pubtator, progress))


def fetch_to_file(
    query: str | None,
    listed: Input,
    path: Path,
    *,
    source: str,
    limit: int | None,
    refresh: bool,
    pubtator: bool,
    format: str | None,
    progress: Listener,
) -> Written:
    """Stream what is fetched to a file, and list beside it the PMIDs that did not come back."""
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    check_writable(path, listed.paths)
    records = list(listed.records("checked", fetch=False))
    labels = {record.pmid: record.label for record in records if record.pmid}
    if records and not labels:
        raise InputError(f"{listed.name}: no paper in it has a PMID. Give a list of PMIDs.")
    if without := sum(not record.pmid for record in records):
        log.warning("%s: passed over %s with no PMID.", listed.name, count(without, "paper"))

    job = Fetch(
        query, list(labels) if records else None, source, limit, refresh, Progress(progress)
    )

    def labelled(record: Record) -> Record:
        record.label = labels.get(record.pmid or "")
        return record

    written = write_path(_annotated(map(labelled, job), pubtator, progress), path, format)
    report = _beside(path, "missing.txt")
    if report and (job.missing or report.exists()):  # an old list would now be wrong
        write_path((Record(pmid=pmid) for pmid in job.missing), report)
    return Written(written, missing=len(job.missing), report=report if job.missing else None)


def corpus(name: str, folder: PathLike, source: PathLike | None = None) -> dict[Path, list[Record]]:
    """Write a BioCreative corpus as JSON Lines, one file for each split, and give their papers."""
    key = biocreative.OTHER_NAMES.get(name.lower(), name.lower())
    if not (known := biocreative.CORPORA.get(key)):
        raise UsageError(f"{name!r} is no corpus. Use one of: {', '.join(biocreative.CORPORA)}.")
    if source is None and not known.downloads:
        raise UsageError(
            f"{known.title} has no public address to download from. Get it from BioCreative's "
            "site, and give its folder or archive with --from."
        )
    files = biocreative.download(known) if source is None else open_sources(as_path(source))
    splits = biocreative.assemble(known, files, str(source or "the download"))
    folder = as_path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            f"{folder}: can't make this folder: {error.strerror}. Choose another."
        ) from None
    written = {folder / f"{split}.jsonl": records for split, records in splits.items()}
    for path in written:
        check_writable(path)
    for path, records in written.items():
        write_path(records, path)
        if bare := sum(record.is_bare_pmid for record in records):
            log.warning(
                "%s: the source lacks the text of %s, so they stand as bare PMIDs. "
                "Any command that reads this file fetches them from PubMed.",
                path,
                count(bare, "paper"),
            )
    return written


def _annotated(
    records: Iterable[Record], wanted: bool, progress: Listener | None
) -> Iterable[Record]:
    return with_annotations(records, Progress(progress)) if wanted else records


def _beside(path: Path, ending: str) -> Path | None:
    if path == STANDARD_STREAM or (path.exists() and not path.is_file()):
        return None
    return path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}.{ending}")
