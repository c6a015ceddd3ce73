"""Output that is whole or absent, and that never replaces what a user can't get back.

Every file is written by `replacing`: beside its place, and then renamed. That refuses to replace a
project. A command first calls `check_writable`, which knows its inputs and other outputs too.
"""

import errno
import gzip
import itertools
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from pubsift.errors import OutputError, UsageError
from pubsift.formats.project_file import is_project
from pubsift.formats.streams.containers import STANDARD_STREAM

_OTHER_TOOLS_PROJECTS = (".asreview", ".enl", ".enlx")
_OF_PAPERS = (".bib", ".csv", ".enw", ".jsonl", ".nbib", ".ris", ".tsv", ".xls", ".xlsx")


class WrittenElsewhere(OutputError):
    """A result that is finished, but has another name, since the old file would not give way."""


def check_writable(
    path: Path,
    inputs: Iterable[Path] = (),
    *,
    also: Iterable[Path | None] = (),
    holds_papers: bool = True,
) -> None:
    """Fail now, not after a long job, if `path` can't be written or must not be replaced.

    `also` are the command's other outputs. A model or a page, which `holds_papers` is false for,
    may not replace a file of papers: that name was meant as an input, and may hold judgements.
    """
    inputs = list(inputs)
    outputs = [output for output in (path, *also) if output and output != STANDARD_STREAM]
    for place, output in enumerate(outputs):
        with _faults_of(output):
            if _is_device(output):
                continue
            if twin := next((o for o in outputs[:place] if _is_one_path(o, output)), None):
                raise UsageError(
                    f"{output}: two outputs would be written there, this one and {twin}. "
                    "They need different names."
                )
            if output.is_file() and any(_is_or_holds(source, output) for source in inputs):
                raise OutputError(
                    f"{output}: this is also an input. Choose another name for the output."
                )
            temporary = _beside(_target(output))
            if not holds_papers and _may_hold_papers(output):
                raise OutputError(
                    f"{output}: this would replace a file of papers with something else. Choose "
                    "another name for the output."
                )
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
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    with suppress(OSError):  # there is no old file, or the share has no modes
        shutil.copymode(target, temporary)
    try:
        temporary.replace(target)
    except OSError as error:  # on Windows, while Excel has it open
        if not temporary.exists():
            raise
        with suppress(OSError):
            temporary = temporary.rename(_free_name(target))
        raise WrittenElsewhere(
            f"{path}: can't replace it: {error.strerror}. Is it open in another program, such as "
            f"Excel? The finished result is in {temporary}."
        ) from None


def _free_name(target: Path) -> Path:
    """For ranked.csv.gz, give ranked-2.csv.gz, or else the next number."""
    stem = Path(target.name.removesuffix(".gz")).stem
    ending = target.name.removeprefix(stem)
    names = (target.with_name(f"{stem}-{number}{ending}") for number in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))


def _is_one_path(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    first, second = os.path.realpath(one), os.path.realpath(other)
    if sys.platform in ("darwin", "win32"):
        return first.casefold() == second.casefold()
    return first == second


def _is_or_holds(source: Path, path: Path) -> bool:
    if source == STANDARD_STREAM:  # which the shell may have opened on this very file
        with suppress(OSError):
            return os.path.samestat(os.fstat(0), path.stat())
        return False
    if source.is_dir():
        places = (path.resolve(), path.parent.resolve())  # they differ for a link
        return any(place.is_relative_to(source.resolve()) for place in places)
    return source.exists() and path.samefile(source)


def _may_hold_papers(path: Path) -> bool:
    is_named_so = path.name.lower().removesuffix(".gz").endswith(_OF_PAPERS)
    return is_named_so and path.exists() and path.stat().st_size > 0


def _holds_judgements(target: Path) -> bool:
    if target.suffix.lower() in _OTHER_TOOLS_PROJECTS and target.exists():
        return True
    # SQLite takes any file under the journal's name for its own, and deletes or replays it.
    return is_project(Path(str(target).removesuffix("-journal")))


def _is_device(path: Path) -> bool:
    """Is this a pipe or the like, which must be written to and not replaced?"""
    return path.exists() and not path.is_file() and not path.is_dir()


def _target(path: Path) -> Path:
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    if target.is_dir():
        raise OSError(errno.EISDIR, "it is a folder")
    if not target.parent.exists():
        raise OSError(errno.ENOENT, f"the folder {path.parent} does not exist")
    if _holds_judgements(target):
        raise OutputError(
            f"{path}: this is a project, and its judgements would be lost. Choose another name "
            "for the output."
        )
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
