"""Keeps a copy of PubMed's baseline and update files."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pubsift.errors import OutputError
from pubsift.formats.output import replacing
from pubsift.formats.streams import checksums
from pubsift.progress import Progress
from pubsift.sources.service import BadReply, Refused, Service
from pubsift.wording import count

log = logging.getLogger(__name__)

NAME = re.compile(r"pubmed(\d\d)n(\d{4,5})\.xml\.gz")
INTERVAL = 0.1
_BASELINE = "baseline"
_FOLDERS = (_BASELINE, "updatefiles")


@dataclass(frozen=True)
class Mirrored:
    """Numbers of files. `removed` were of an earlier year, and `failed` has a message for each.

    `pending` says that this year's baseline is only partly published.
    """

    files: int
    downloaded: int
    removed: int
    failed: list[str]
    pending: bool = False


class _File(NamedTuple):
    year: int
    number: int
    part: str
    name: str

    @classmethod
    def all_in(cls, part: str, names: Iterable[str]) -> list[Self]:
        matches = filter(None, map(NAME.fullmatch, names))
        return sorted(cls(int(found[1]), int(found[2]), part, found[0]) for found in matches)

    @property
    def path(self) -> str:
        return f"{self.part}/{self.name}"


def mirror(folder: Path, address: str | None, progress: Progress) -> Mirrored:
    """A new baseline takes the old one's place file by file, so the two never need room at once."""
    service = Service("NCBI", "PUBSIFT_BULK_URL", "https://ftp.ncbi.nlm.nih.gov/pubmed", INTERVAL)
    service.address = (address or service.address).rstrip("/")
    downloaded, removed, failed = 0, 0, []
    with service:
        listed = [file for part in _FOLDERS for file in _File.all_in(part, _listed(service, part))]
        try:
            wanted, superseded, pending = _plan(listed, _present(folder))
            for done, file in enumerate(wanted):
                progress(done / len(wanted), f"{file.path}, of {count(len(wanted), 'file')}")
                try:
                    downloaded += _refresh(service, file.path, folder / file.path)
                except Refused as error:  # of this file; a lost connection ends the run
                    failed.append(f"{file.path}: {error}")
                if not failed:
                    # A baseline is in order of PMID, so the new files so far hold these records.
                    covered = [old for old in superseded if _is_covered(old, file)]
                    removed += _remove(folder, covered)
                    superseded = [old for old in superseded if not _is_covered(old, file)]
            # A record that the new baseline has dropped would live on in these.
            removed += 0 if failed else _remove(folder, superseded)
        except OSError as error:
            raise OutputError(
                f"{error.filename or folder}: can't write it: {error.strerror}. PubMed takes about "
                "70 GB. Mend that and run this again; what has been fetched is kept."
            ) from None
    return Mirrored(len(wanted), downloaded, removed, failed, pending)


def _present(folder: Path) -> list[_File]:
    names = {part: [path.name for path in (folder / part).glob("*.gz")] for part in _FOLDERS}
    return [file for part in _FOLDERS for file in _File.all_in(part, names[part])]


def _plan(listed: list[_File], present: list[_File]) -> tuple[list[_File], list[_File], bool]:
    """Give the files to fetch, the old ones that they supersede, and whether more are to come."""
    year = max(file.year for file in listed if file.part == _BASELINE)
    current = [file for file in listed if file.year == year]
    earlier = [file for file in present if file.year < year]
    if _is_whole(current, earlier or [file for file in listed if file.year < year]):
        # While the old updates are on offer, the baseline may still lack its newest records.
        return current, [f for f in earlier if f.part == _BASELINE or f not in listed], False
    log.warning(
        "The baseline of 20%02d is only partly published. %sRun this again in a day or two.",
        year,
        "The earlier year's files stay until it is whole. " if earlier else "",
    )
    if earlier:
        return [file for file in listed if file.year == max(earlier).year], [], True
    return current, [], True


def _is_whole(current: list[_File], earlier: list[_File]) -> bool:
    """Nothing states a baseline's size. But its updates go on counting, and PubMed only grows."""
    baseline = [file.number for file in current if file.part == _BASELINE]
    if baseline != list(range(1, len(baseline) + 1)):
        return False
    if updates := [file.number for file in current if file.part != _BASELINE]:
        return updates[0] <= len(baseline) + 1
    return all(len(baseline) >= file.number for file in earlier if file.part == _BASELINE)


def _is_covered(old: _File, new: _File) -> bool:
    return old.part == _BASELINE and old.number <= new.number


def _remove(folder: Path, files: list[_File]) -> int:
    for path in (folder / file.path for file in files):
        path.unlink()
        checksums.beside(path).unlink(missing_ok=True)
    return len(files)


def _listed(service: Service, part: str) -> list[str]:
    def parse(page: bytes) -> list[str]:
        names = sorted({found[0] for found in NAME.finditer(page.decode(errors="replace"))})
        if not names and part == _BASELINE:  # just after a new baseline, there is no update yet
            raise BadReply(f"{service.address}/{part}/ lists no PubMed file")
        return names

    return service.ask(f"{part}/", {}, parse)


def _refresh(service: Service, name: str, path: Path) -> bool:
    """Say whether it had to be downloaded. A file gets its name only once it has been checked."""

    def parse(content: bytes) -> bytes:
        if not checksums.stated_in(content):
            raise BadReply("its .md5 file holds no checksum", refusal=True)
        return content

    content = service.ask(f"{name}.md5", {}, parse)
    digest, partial = checksums.stated_in(content), path.with_name(f".{path.name}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_current = path.exists() and checksums.md5_of(path) == digest
    if not is_current:
        for _ in range(2):  # the first try may go on from a part of an older version
            service.download(name, partial)
            if checksums.md5_of(partial) == digest:
                break
            partial.unlink()
        else:
            raise Refused("what came does not match its checksum. Try again later.")
        partial.replace(path)
    if not (sidecar := checksums.beside(path)).exists() or sidecar.read_bytes() != content:
        with replacing(sidecar) as out:
            out.write(content)
    return not is_current
