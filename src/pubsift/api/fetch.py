"""Makes files of papers from a service or from a public corpus."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pubsift.api.convert import Written, annotated, beside
from pubsift.api.fetching import identifier, is_doi, report_missing
from pubsift.api.papers import Input, PathLike, as_path
from pubsift.errors import InputError, OutputError, UsageError
from pubsift.formats.cleaning.values import parse_pmid
from pubsift.formats.output import check_writable, replacing
from pubsift.formats.streams.containers import STANDARD_STREAM, open_sources
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.sources import biocreative, dois, europepmc, pubmed, searching
from pubsift.sources.cache import DAY
from pubsift.wording import count

log = logging.getLogger(__name__)


SOURCES = ("pubmed", "europepmc")
_REFRESH = 30 * DAY  # after which `fetch` asks again, for retractions and new MeSH terms


@dataclass
class Fetch:
    """A query, or a list of PMIDs and DOIs, to fetch. Going through it fills `missing`."""

    query: str | None
    listed: Mapping[str, int | None] | None  # each with its label
    source: str
    most: int | None
    refresh: bool
    progress: Progress
    missing: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if bool(self.query and self.query.strip()) == (self.listed is not None):
            raise UsageError("Give either a query or --pmids FILE.")
        if self.source not in SOURCES:
            raise UsageError(f"{self.source!r} is no source. Use one of: {', '.join(SOURCES)}.")
        if self.most is not None and self.most < 1:
            raise UsageError(f"The limit must be 1 or more, not {self.most}.")

    def __iter__(self) -> Iterator[Record]:
        keys = list(self.listed or {})[: self.most]
        listing, reading = self.progress.split([("", 1), ("", 20)])
        if self.source == "europepmc":
            with europepmc.connect() as europe:
                if self.query:
                    yield from europe.search(self.query, self.most, self.progress)
                else:
                    yield from self._records(europe, keys, listing, reading)
            return
        with pubmed.connect() as client:
            if self.query:
                keys = searching.all_pmids(client, self.query, self.most, listing)
            yield from self._records(client, keys, listing, reading)

    def _records(
        self,
        client: pubmed.PubMed | europepmc.EuropePMC,
        keys: Sequence[str],
        listing: Progress,
        reading: Progress,
    ) -> Iterator[Record]:
        age, labels = 0 if self.refresh else _REFRESH, self.listed or {}
        pmids = [key for key in keys if not is_doi(key)]
        share = listing if pmids else reading
        by_doi = dois.records(filter(is_doi, keys), share, age, self.source == "pubmed")
        by_pmid = client.records(pmids, reading, age)
        for key in keys:
            if record := by_doi.get(key) if is_doi(key) else next(by_pmid)[1]:
                yield replace(record, label=labels.get(key))
            else:
                self.missing.append(key)
        self.progress(1.0)
        report_missing(self.missing)


def fetch(
    query: str | None = None,
    *,
    pmids: Iterable[str | int] | None = None,
    source: str = "pubmed",
    limit: int | None = None,
    refresh: bool = False,
    pubtator: bool = False,
    full_text: bool = False,
    progress: Listener | None = None,
) -> list[Record]:
    """Fetch a query's papers, or those of a list of PMIDs."""
    try:
        listed = [pmids] if isinstance(pmids, str | int) else pmids
        wanted = None if listed is None else dict.fromkeys(filter(None, map(parse_pmid, listed)))
    except ValueError as cause:
        raise UsageError(f"One of the PMIDs can't be read: {cause}.") from None
    job = Fetch(query, wanted, source, limit, refresh, Progress(progress))
    return list(annotated(_whole(job, full_text), pubtator, progress))


def fetch_to_file(
    query: str | None,
    listed: Input,
    path: Path,
    *,
    source: str,
    limit: int | None,
    refresh: bool,
    pubtator: bool,
    full_text: bool,
    format: str | None,
    progress: Listener,
) -> Written:
    """Stream what is fetched to a file, and list beside it the papers that did not come back."""
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    report = beside(path, "missing.txt")
    check_writable(path, listed.paths, also=[report])
    records = list(listed.records("checked", fetch=False))
    labels = {key: record.label for record in records if (key := identifier(record))}
    if records and not labels:
        raise InputError(f"{listed.name}: no paper in it has a PMID or a DOI. Give a list of them.")
    if without := sum(not identifier(record) for record in records):
        log.warning("%s: passed over %s with no PMID or DOI.", listed.name, count(without, "paper"))

    job = Fetch(query, labels or None, source, limit, refresh, Progress(progress))
    written = write_path(annotated(_whole(job, full_text), pubtator, progress), path, format)
    if report and (job.missing or report.exists()):  # an old list would now be wrong
        with replacing(report) as out:
            out.writelines(f"{key}\n".encode() for key in job.missing)
    return Written(written, missing=len(job.missing), report=report if job.missing else None)


def _whole(job: Fetch, full_text: bool) -> Iterable[Record]:
    if not full_text:
        return job
    from pubsift.api.open_access import with_bodies

    return with_bodies(job, "the fetched papers", job.progress)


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
