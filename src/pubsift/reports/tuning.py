"""The page that shows how a search for settings went."""

from collections.abc import Iterator

from pubsift.reports import plots
from pubsift.reports.pages import render
from pubsift.triage.training.tuning import Search


def tuning_page(search: Search, model: str) -> Iterator[str]:
    values = [trial.average_precision for trial in search.trials]
    return render(
        "tuning.html",
        search=search,
        model=model,
        history=plots.history(values, [trial.pruned for trial in search.trials]),
        importance=plots.shares(search.importance) if search.importance else None,
    )
