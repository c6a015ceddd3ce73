"""How long jobs say how far they are."""

from collections.abc import Callable
from dataclasses import dataclass

Listener = Callable[[str, float], None]


@dataclass(frozen=True)
class Progress:
    """A stretch of a job. Its listener hears what is going on, and the share of the job done."""

    listener: Listener | None = None
    label: str = ""
    start: float = 0.0
    size: float = 1.0

    def __call__(self, done: float, detail: str = "") -> None:
        if self.listener:
            text = ", ".join(filter(None, [self.label, detail]))
            self.listener(text, self.start + self.size * done)

    def part(self, start: float, size: float, label: str) -> "Progress":
        return Progress(self.listener, label, self.start + self.size * start, self.size * size)
