"""Keeps a copy of PubMed's baseline and update files."""

import re
from dataclasses import dataclass
from pathlib import Path

from pubsift.errors import OutputError
from pubsift.formats.output import replacing
from pubsift.formats.streams import checksums
from pubsift.progress import Progress
from pubsift.sources.service import BadReply, Refused, Service
from pubsift.wording import count

NAME = re.compile(r"pubmed(\d\d)n(\d{4,5})\.xml\.gz")
INTERVAL = 0.1
_FOLDERS = ("baseline", "updatefiles")


@dataclass(frozen=True)
class Mirrored:
    """Numbers of files. `removed` were of an earlier year, and `failed` has a message for each."""

    files: int
    downloaded: int
    removed: int
    failed: list[str]


def mirror(folder: Path, address: str | None, progress: Progress) -> Mirrored:
    service = Service("NCBI", "PUBSIFT_BULK_URL", "https://ftp.ncbi.nlm.nih.gov/pubmed", INTERVAL)
    service.address = (address or service.address).rstrip("/")
    downloaded, failed = 0, []
    with service:
        names = [f"{part}/{name}" for part in _FOLDERS for name in _listed(service, part)]
        try:
            for done, name in enumerate(names):
                progress(done / len(names), f"{name}, of {count(len(names), 'file')}")
                try:
                    downloaded += _refresh(service, name, folder / name)
                except Refused as error:  # of this file; a lost connection ends the run
                    failed.append(f"{name}: {error}")
            removed = 0 if failed else _remove_earlier_years(folder, names)
        except OSError as error:
            raise OutputError(
                f"{error.filename or folder}: can't write it: {error.strerror}. PubMed takes about "
                "70 GB. Mend that and run this again; what has been fetched is kept."
            ) from None
    return Mirrored(len(names), downloaded, removed, failed)


def _listed(service: Service, part: str) -> list[str]:
    def parse(page: bytes) -> list[str]:
        names = sorted({found[0] for found in NAME.finditer(page.decode(errors="replace"))})
        if not names and part == _FOLDERS[0]:  # just after a new baseline, there is no update yet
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


def _remove_earlier_years(folder: Path, names: list[str]) -> int:
    """A new baseline supersedes them, and a record that it has dropped would live on in them."""
    year, removed = min(found[1] for name in names if (found := NAME.search(name))), 0
    for path in [path for part in _FOLDERS for path in (folder / part).glob("pubmed*.xml.gz")]:
        if (found := NAME.fullmatch(path.name)) and found[1] < year:
            path.unlink()
            checksums.beside(path).unlink(missing_ok=True)
            removed += 1
    return removed
