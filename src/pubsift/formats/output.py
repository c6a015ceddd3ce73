"""Output that is whole or absent: it is written beside its place, then renamed."""

import errno
import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from pubsift.errors import OutputError
from pubsift.formats.streams.containers import STANDARD_STREAM


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Fail now, not after a long job, if `path` can't be written or would replace an input."""
    with _faults_of(path):
        if path.is_file() and any(_is_or_holds(other, path) for other in inputs):
            raise OutputError(f"{path}: this is also an input. Choose another name for the output.")
        if not _is_device(path) and path != STANDARD_STREAM:
            temporary = _beside(_target(path))
            temporary.touch(exist_ok=False)
            temporary.unlink()


@contextmanager
def replacing(path: Path, compress: bool = False) -> Iterator[IO[bytes]]:
    with _faults_of(path), _whole(path) as file:
        if compress:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


@contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    if _is_device(path):
        with path.open("wb") as device:
            yield device
        return
    target = _target(path)
    temporary = _beside(target)
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _is_or_holds(source: Path, path: Path) -> bool:
    if source.is_dir():
        return path.resolve().is_relative_to(source.resolve())
    return source.exists() and path.samefile(source)


def _is_device(path: Path) -> bool:
    """Is this a pipe or the like, which must be written to and not replaced?"""
    return path.exists() and not path.is_file() and not path.is_dir()


def _target(path: Path) -> Path:
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    if target.is_dir():
        raise OSError(errno.EISDIR, "it is a folder")
    if not target.parent.exists():
        raise OSError(errno.ENOENT, f"the folder {path.parent} does not exist")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    return target


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def _faults_of(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EFBIG)
        remedy = "Free some space." if full else "Choose another place."
        raise OutputError(f"{path}: can't write it: {error.strerror or error}. {remedy}") from None
