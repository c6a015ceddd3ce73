"""Opens a path as the plain files in it, walking folders and unpacking archives by content."""

import io
import lzma
import re
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from pubsift.errors import InputError
from pubsift.formats.streams import limits

STANDARD_STREAM = Path("-")
_GZIP = b"\x1f\x8b"
_DAMAGE: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    zlib.error,
    cast(type[Exception], isal_zlib.error),
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    NotImplementedError,
)


# Zip files that are one document, by a member that only they have.
_PACKAGES = {
    "workbook": r"xl/workbook\.xml",
    "ASReview project": r"(?:reviews/[^/]+/)?results\.(?:db|sql)|data_store\.db",
    "EndNote library": r"sdb/sdb\.eni|rdb/refs\.MYD",
    "Word document": r"word/document\.xml",
    "PowerPoint presentation": r"ppt/presentation\.xml",
    "binary workbook (.xlsb)": r"xl/workbook\.bin",
    "LibreOffice document": r"META-INF/manifest\.xml",
}


@dataclass(frozen=True)
class Package:
    """A zip file that is read as a whole."""

    kind: str
    file: IO[bytes]
    archive: zipfile.ZipFile


@dataclass(frozen=True)
class Source:
    """One plain file. `bundled` says that it lay in a folder or an archive, unnamed by the user."""

    name: str
    stream: "io.BufferedReader[Any]"
    bundled: bool = False
    package: Package | None = None


class _Meter:
    """Counts the bytes that one file unpacks to, against its size or, of a pipe, what was read."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self.packed = self.unpacked = 0

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.expect(size)
        self.unpacked += size

    def allows(self, size: int) -> bool:
        most = max(limits.UNPACK_BYTES, limits.UNPACK_RATIO * max(self.size, self.packed))
        return self.unpacked + size <= most

    def expect(self, size: int) -> None:
        if not self.allows(size):
            raise InputError(
                f"{self.name}: it unpacks to over {limits.UNPACK_RATIO} times its size, which is "
                "past the limit. If you trust it, unpack it yourself and give the files in it."
            )


class _Guarded(io.RawIOBase):
    """A stream whose reads are counted, and whose faults name the file."""

    def __init__(self, inner: Any, name: str, tally: Callable[[int], None]) -> None:
        self.inner, self.label, self.tally = inner, name, tally

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with damage_named(self.label):
            data = self.inner.read(len(buffer))
        self.tally(len(data))
        buffer[: len(data)] = data
        return len(data)


def open_sources(path: Path) -> Iterator[Source]:
    if path == STANDARD_STREAM:
        yield from stream_sources(sys.stdin.buffer, "standard input")
        return
    try:
        for file in files_in(path) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                yield from stream_sources(stream, str(file), bundled=file != path)
    except OSError as error:
        raise unreadable(error.filename or path, error) from None


def unreadable(place: str | Path, error: OSError) -> InputError:
    return InputError(f"{place}: can't read it: {error.strerror}. Check the path.")


def stream_sources(stream: IO[bytes], name: str, bundled: bool = False) -> Iterator[Source]:
    meter = _Meter(name, _checked_size(stream, name) if stream.seekable() else 0)
    return _unpack(_source(stream, name, meter.add_packed, bundled), meter, 0)


def _checked_size(file: IO[bytes], name: str) -> int:
    """Give a file's size, and refuse it if it is a gzip file that declares too much."""
    start = file.tell()
    is_gzip, size = file.read(2) == _GZIP, file.seek(0, io.SEEK_END) - start
    if is_gzip and size > 4:
        file.seek(-4, io.SEEK_END)
        meter = _Meter(name, size)
        if not meter.allows(int.from_bytes(file.read(4), "little")):
            # A download that was cut short ends in any number. Unpacking quickly tells which.
            file.seek(start)
            plain = _Guarded(igzip.IGzipFile(fileobj=file), name, meter.add_unpacked)
            while plain.read(1 << 20):
                pass
    file.seek(start)
    return size


def files_in(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if _is_clutter(entry.name):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not folder.resolve().is_relative_to(entry.resolve()):  # no loops
            yield from files_in(entry)


def _source(stream: Any, name: str, tally: Callable[[int], None], bundled: bool) -> Source:
    return Source(name, io.BufferedReader(_Guarded(stream, name, tally), 1 << 16), bundled)


def _unpack(source: Source, meter: _Meter, depth: int) -> Iterator[Source]:
    start = source.stream.peek(262)
    is_gzip, is_tar = start[:2] == _GZIP, start[257:263] in (b"ustar\0", b"ustar ")
    if not (is_gzip or is_tar or start[:4] in (b"PK\x03\x04", b"PK\x05\x06")):
        yield source
    elif depth == limits.ARCHIVE_DEPTH:
        raise InputError(
            f"{source.name}: archives are nested past the limit of {depth}. Unpack it first."
        )
    elif is_gzip:
        plain = igzip.IGzipFile(fileobj=source.stream)
        inner = _source(plain, source.name, meter.add_unpacked, source.bundled)
        yield from _unpack(inner, meter, depth + 1)
    else:
        yield from (_untar if is_tar else _unzip)(source, meter, depth)


def _untar(source: Source, meter: _Meter, depth: int) -> Iterator[Source]:
    with damage_named(source.name), tarfile.open(fileobj=source.stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and not _is_clutter(member.name):
                meter.expect(member.size)
                name, stream = f"{source.name}/{member.name}", archive.extractfile(member)
                yield from _unpack(
                    _source(stream, name, meter.add_unpacked, True), meter, depth + 1
                )


def _unzip(source: Source, meter: _Meter, depth: int) -> Iterator[Source]:
    with ExitStack() as stack:
        copy: IO[bytes] = stack.enter_context(TemporaryFile())  # a zip file is read from its end
        with damage_named(source.name):
            shutil.copyfileobj(source.stream, copy)
            archive = stack.enter_context(zipfile.ZipFile(copy))
        declared = sum(member.file_size for member in archive.infolist())
        meter.expect(declared)
        if kind := _kind_of_package(archive.namelist()):
            meter.add_unpacked(declared)
            yield replace(source, package=Package(kind, copy, archive))
            return
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or _is_clutter(member.filename):
                continue
            name = f"{source.name}/{member.filename}"
            if member.flag_bits & 1:
                raise InputError(f"{name}: it is locked with a password. Unpack it first.")
            with damage_named(name):
                stream = archive.open(member)
            with stream:
                yield from _unpack(
                    _source(stream, name, meter.add_unpacked, True), meter, depth + 1
                )


def _kind_of_package(members: list[str]) -> str:
    for kind, telling in _PACKAGES.items():
        if any(re.fullmatch(telling, member.replace("\\", "/")) for member in members):
            return "" if kind == "ASReview project" and "project.json" not in members else kind
    return ""


def _is_clutter(path: str) -> bool:
    """Is this one of the hidden files that systems and editors leave about?"""
    parts = PurePosixPath(path).parts
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in parts)


@contextmanager
def damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{name}: the file is damaged or cut short ({error}). Download or export it again."
        ) from None
