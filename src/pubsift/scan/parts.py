"""What a scan has found in one file, as it is kept in the work folder.

A part is one file, whole or absent: compressed records, two tables, and where those begin.
"""

import hashlib
import json
import re
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import OutputError
from pubsift.record import Record

VERSION = 5
NO_TEXT = 0  # as a version, below any that has a text
EVERY_VERSION = -1  # of a deletion that names none
# A row for each record or deletion. `first` is the first stage's margin.
CHANGE = np.dtype([("pmid", "<u4"), ("version", "<i2"), ("deletes", "?"), ("first", "<f4")])
# A row for each record that the model scored and may give. `size` is 0 if its text was not stored.
SCORED = np.dtype(
    [
        ("position", "<u4"),
        ("logit", "<f8"),
        ("tie", "<u8"),
        ("offset", "<u8"),
        ("size", "<u4"),
        ("keep", "?"),
    ]
)
Rows = NDArray[Any]

_END = struct.Struct("<6Q")
_OURS = re.compile(r"\.?([0-9a-f]{32})[\w.-]*\.(?:found|at|part|wrote)")


@dataclass(frozen=True)
class Stored:
    record: Record
    unsure: str
    # These have a value for each topic.
    logits: list[float]
    keeps: list[bool]
    whys: list[str]
    passages: list[dict[str, Any]]

    def packed(self) -> bytes:
        values = {field.name: getattr(self.record, field.name) for field in fields(Record)}
        content = [values, self.unsure, self.logits, self.keeps, self.whys, self.passages]
        return zlib.compress(json.dumps(content, default=str).encode(), 1)


@dataclass(frozen=True)
class Tally:
    passed: int  # to the full model
    without_text: int
    with_body: int


@dataclass(frozen=True)
class Part:
    path: Path

    @property
    def heartbeat(self) -> Path:
        """The file in which a worker says how many bytes it has read."""
        return self.path.with_suffix(".at")

    @staticmethod
    def finish(out: IO[bytes], changes: Rows, scored: Rows, tally: Tally) -> None:
        end = _END.pack(out.tell(), len(changes), len(scored), *astuple(tally))
        out.writelines([changes.tobytes(), scored.tobytes(), end])

    def is_whole(self) -> bool:
        try:
            with self.path.open("rb") as file:
                start, changes, scored, *_ = _end(file)
                tables = changes * CHANGE.itemsize + scored * SCORED.itemsize
                return start + tables + _END.size == file.tell()
        except OSError:
            return False

    def tables(self) -> tuple[Rows, Rows, Tally]:
        with self._open() as file:
            start, changes, scored, *tally = _end(file)
            file.seek(start)
            first = np.frombuffer(file.read(changes * CHANGE.itemsize), CHANGE)
            return first, np.frombuffer(file.read(scored * SCORED.itemsize), SCORED), Tally(*tally)

    def stored(self, offset: int, size: int) -> Stored:
        with self._open() as file:
            file.seek(offset)
            values, *verdict = json.loads(zlib.decompress(file.read(size)))
        return Stored(Record(**values), *verdict)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as file:
                yield file
        except (OSError, zlib.error) as error:
            raise OutputError(
                f"{self.path}: this part of the scan is missing or damaged ({error}). Delete it, "
                "and run the scan again. On a cluster, all machines must share that folder."
            ) from None


def is_work(name: str) -> bool:
    return bool(_OURS.fullmatch(name))


def note_written(folder: Path, output: Path) -> None:
    with suppress(OSError):
        _receipt(folder, output).touch()


def has_written(folder: Path, output: Path) -> bool:
    """Is this file just as a scan that worked in this folder left it?"""
    try:
        if any(folder.glob("*.wrote")):
            return output.is_file() and _receipt(folder, output).exists()
        # Older versions left no receipt. A work folder that bears the output's name will do.
        return folder == Path(f"{output}.scan") and any(folder.glob("*.found"))
    except OSError:
        return False


def _receipt(folder: Path, output: Path) -> Path:
    """An empty file, named after the output's content."""
    with output.open("rb") as file:
        return folder / f"{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}.wrote"


def tidy(folder: Path, current: Collection[Part]) -> int:
    """Delete what scans have left but the `current` parts, and count the finished parts in it."""
    kept, outdated = {part.path.name for part in current}, 0
    if current:
        kept |= {receipt.name for receipt in folder.glob("*.wrote")}
    for path in folder.iterdir():
        if (found := _OURS.fullmatch(path.name)) and path.name not in kept:
            outdated += path.name == f"{found[1]}.found"
            path.unlink(missing_ok=True)
    return outdated


def _end(file: IO[bytes]) -> tuple[int, ...]:
    file.seek(-_END.size, 2)
    return _END.unpack(file.read())
