"""Notes and progress, on standard error."""

import logging
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pubsift.progress import Listener
from pubsift.wording import count

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a file's text must not steer a terminal
_QUIET_SECONDS = 15  # between lines of progress in a log


def plain(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def note(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for line in plain(text).splitlines():
        if sys.stderr.isatty():
            line = textwrap.fill(line, width, subsequent_indent="  ", break_on_hyphens=False)
        print(line, file=sys.stderr)


def note_written(papers: int, output: Path) -> None:
    note(
        f"Wrote {count(papers, 'paper')} to {'standard output' if str(output) == '-' else output}."
    )


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"Warning: {record.getMessage()}")


@contextmanager
def working(bar: bool = True) -> Iterator[Listener]:
    """Show the library's warnings, and give a listener that shows its progress."""
    log, handler = logging.getLogger("pubsift"), _Notes(logging.WARNING)
    log.addHandler(handler)
    try:
        with _bar() if bar and sys.stderr.isatty() else _lines() as listener:
            yield listener
    finally:
        log.removeHandler(handler)


class _Clock:
    """Reckons the time left from the pace since the first report. Early stopping can shorten it."""

    def __init__(self) -> None:
        self.started: float | None = None

    def left(self, done: float) -> str:
        now = time.monotonic()
        if self.started is None or not done:
            self.started = now
        if not done or now - self.started < 1:
            return "working out the time left"
        seconds = round((now - self.started) * (1 - done) / done)
        if seconds >= 3600:
            return f"about {seconds // 3600} h {seconds // 60 % 60} min left"
        return f"about {seconds // 60}:{seconds % 60:02} left"


@contextmanager
def _bar() -> Iterator[Listener]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    clock, bar = (
        _Clock(),
        Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=Console(file=sys.stderr),
            transient=True,
            redirect_stdout=False,
        ),
    )
    task = bar.add_task("reading", total=1, left="")
    with bar:
        yield lambda text, done: bar.update(
            task, description=text, completed=done, left=clock.left(done)
        )


@contextmanager
def _lines() -> Iterator[Listener]:
    clock, next_line = _Clock(), time.monotonic() + 3

    def report(text: str, done: float) -> None:
        nonlocal next_line
        left = clock.left(done)
        if time.monotonic() >= next_line and done < 1:
            next_line = time.monotonic() + _QUIET_SECONDS
            note(f"[{done:4.0%}] {text}; {left}")

    yield report
