"""The files that a run of the watches writes: its digest, its papers and its summary."""

import json
import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pubsift.errors import UsageError
from pubsift.formats.output import check_writable, replacing
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.writing import format_for, write_path
from pubsift.record import Record
from pubsift.wording import count

log = logging.getLogger(__name__)

_RUN = "{run}"  # in a file's name
_PAGES = (".html", ".htm")


@dataclass(frozen=True)
class Outputs:
    digest: Path | None
    papers: dict[Path, str]  # with the format of each
    summaries: list[Path]

    @classmethod
    def of(
        cls,
        paths: Sequence[Path],
        format: str | None,
        summaries: Sequence[Path],
        digest: Path | None = None,
    ) -> "Outputs":
        """Among `paths`, a name that tells no format of papers is the digest's."""
        if format and all(map(_is_page, paths)):
            paths = [*paths, STANDARD_STREAM]
        formats = {path: _format(path, format) for path in paths}
        pages = [*filter(None, [digest]), *(path for path, name in formats.items() if not name)]
        if len(pages) > 1:
            raise UsageError(
                f"{pages[0]} and {pages[1]} would both be the digest. Give one, or for the ranked "
                "papers an extension such as .csv or .jsonl."
            )
        if STANDARD_STREAM in paths and STANDARD_STREAM in summaries:
            raise UsageError(
                "The papers and the summary can't both go to standard output. Name a file for one."
            )
        papers = {path: name for path, name in formats.items() if name}
        return cls(pages[0] if pages else None, papers, list(summaries))

    def of_run(self, run: int | None) -> "Outputs":
        """A run with nothing to tell has no number, and so writes no file that is named by one."""

        def named(paths: Iterable[Path]) -> dict[Path, Path]:
            wanted = (path for path in paths if run or _RUN not in str(path))
            return {path: Path(str(path).replace(_RUN, f"{run or 0:04}")) for path in wanted}

        return Outputs(
            named([self.digest]).get(self.digest) if self.digest else None,
            {name: self.papers[path] for path, name in named(self.papers).items()},
            list(named(self.summaries).values()),
        )

    @property
    def paths(self) -> list[Path]:
        return [*self.papers, *filter(None, [self.digest]), *self.summaries]

    def check(self, inputs: Sequence[Path]) -> None:
        if self.paths:
            check_writable(self.paths[0], inputs, also=self.paths[1:])
        for path in self.paths[len(self.papers) :]:
            check_writable(path, holds_papers=False)


def usual_digest(project: Path) -> Path:
    return project.with_name(f"{project.stem}.digest-{_RUN}.html")


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in _PAGES


def _format(path: Path, wanted: str | None) -> str:
    if _is_page(path):
        return ""
    if wanted or path == STANDARD_STREAM:
        return format_for(path, wanted or "jsonl")
    try:
        return format_for(path)
    except UsageError:
        return ""


def write_papers(records: Sequence[Record], path: Path, format: str, topics: Sequence[str]) -> None:
    if format == "pmids" and (without := sum(not record.pmid for record in records)):
        log.warning("%s lacks %s with no PMID; the digest has all.", path, count(without, "paper"))
        records = [record for record in records if record.pmid]
    write_path(records, path, format, topics)
    sys.stdout.flush()  # a closed pipe must fail before the papers count as told


def write_summary(summary: Mapping[str, Any], path: Path) -> None:
    text = json.dumps(summary) + "\n"
    if path == STANDARD_STREAM:
        print(text, end="", flush=True)
    else:
        with replacing(path, compress=path.suffix.lower() == ".gz") as out:
            out.write(text.encode())
