"""The page of a replay."""

from collections.abc import Iterator
from typing import Any

from pubsift.reports.pages import render


def simulation_page(name: str, seed: int, result: Any) -> Iterator[str]:
    from pubsift.reports.plots import recall_in_replay

    plot = recall_in_replay(result.labels, result.stopped_at)
    return render("simulation.html", name=name, seed=seed, result=result, plot=plot)
