"""How long jobs say how far they are."""

from collections.abc import Callable, Sequence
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
