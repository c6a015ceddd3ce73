"""How long jobs say how far they are, and what they have to remark."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

Listener = Callable[[str, float], None]


@dataclass(frozen=True)
class Progress:
    """A job, or a part of one. Its listener hears what is going on, and the share done."""

    listener: Listener | None = None

    def __call__(self, done: float, detail: str = "") -> None:
        if self.listener:
            self.listener(detail, done)

    def split(self, parts: Sequence[tuple[str, float]]) -> list["Progress"]:
        """Divide the job into parts, each with a name and a cost. They may run side by side."""
        whole, spent = sum(cost for _, cost in parts), [0.0] * len(parts)

        def report(place: int, detail: str, done: float) -> None:
            name, cost = parts[place]
            spent[place] = cost * done
            self(sum(spent) / whole, ", ".join(filter(None, [name, detail])))

        return [Progress(partial(report, place)) for place in range(len(parts))]


SILENT = Progress()


@contextmanager
def hearing_warnings() -> Iterator[list[str]]:
    """Collect the warnings that the library gives in this thread."""
    heard: list[str] = []
    log, thread = logging.getLogger("pubsift"), threading.get_ident()

    class Hearing(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                heard.append(record.getMessage())

    log.addHandler(handler := Hearing(logging.WARNING))
    try:
        yield heard
    finally:
        log.removeHandler(handler)
