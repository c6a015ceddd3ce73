"""Opens a path as the plain files in it, unpacking gzip and zip by their content."""

import gzip
import io
import logging
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from pubsift.errors import InputError
from pubsift.formats import limits

log = logging.getLogger(__name__)

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """One plain file. `bundled` says that it was found in an archive, not named by the user."""

    name: str
    stream: "io.BufferedReader[Any]"
    bundled: bool = False


class _Meter:
    """Counts the bytes that one file unpacks to, against those read from it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.packed = self.unpacked = 0

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(limits.UNPACK_BYTES, limits.UNPACK_RATIO * self.packed):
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
        with _faults_of(self.label):
            data = self.inner.read(len(buffer))
        self.tally(len(data))
        buffer[: len(data)] = data
        return len(data)


def open_sources(path: Path) -> Iterator[Source]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: can't read it: {error.strerror}. Check the path.") from None
    with file:
        meter = _Meter(str(path))
        yield from _unpack(_source(file, str(path), meter.add_packed, False), meter, 0)


def _source(stream: Any, name: str, tally: Callable[[int], None], bundled: bool) -> Source:
    return Source(name, io.BufferedReader(_Guarded(stream, name, tally), 1 << 16), bundled)


def _unpack(source: Source, meter: _Meter, depth: int) -> Iterator[Source]:
    magic = source.stream.peek(4)[:4]
    if magic[:2] != b"\x1f\x8b" and magic not in (b"PK\x03\x04", b"PK\x05\x06"):
        yield source
    elif depth == limits.ARCHIVE_DEPTH:
        raise InputError(
            f"{source.name}: archives are nested past the limit of {depth}. Unpack it first."
        )
    elif magic[:2] == b"\x1f\x8b":
        plain = gzip.GzipFile(fileobj=source.stream)
        inner = _source(plain, source.name, meter.add_unpacked, source.bundled)
        yield from _unpack(inner, meter, depth + 1)
    else:
        yield from _unzip(source, meter, depth)


def _unzip(source: Source, meter: _Meter, depth: int) -> Iterator[Source]:
    with ExitStack() as stack:
        copy: IO[bytes] = stack.enter_context(TemporaryFile())  # a zip file is read from its end
        with _faults_of(source.name):
            shutil.copyfileobj(source.stream, copy)
            archive = stack.enter_context(zipfile.ZipFile(copy))
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or _is_clutter(PurePosixPath(member.filename).parts):
                continue
            name = f"{source.name}/{member.filename}"
            if member.flag_bits & 1:
                raise InputError(f"{name}: it is locked with a password. Unpack it first.")
            with _faults_of(name):
                stream = archive.open(member)
            with stream:
                yield from _unpack(
                    _source(stream, name, meter.add_unpacked, True), meter, depth + 1
                )


def _is_clutter(parts: tuple[str, ...]) -> bool:
    """Is this one of the hidden files that systems and editors leave about?"""
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in parts)


@contextmanager
def _faults_of(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{name}: the file is damaged or cut short ({error}). Download or export it again."
        ) from None
