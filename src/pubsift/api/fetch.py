"""Makes files of papers from a service or from a public corpus."""

import logging
from collections.abc import Iterable
from pathlib import Path

from pubsift.api.convert import Written, annotated, beside
from pubsift.api.fetching import Fetch
from pubsift.api.papers import Input, PathLike, as_path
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
    return list(annotated(job, pubtator, progress))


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
    report = beside(path, "missing.txt")
    check_writable(path, listed.paths, also=[report])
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

    written = write_path(annotated(map(labelled, job), pubtator, progress), path, format)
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
        check_writable(path, [as_path(source)] if source and as_path(source).is_file() else [])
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
