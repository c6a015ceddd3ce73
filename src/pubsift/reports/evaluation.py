"""The page that shows how well a model did on judged papers."""

from collections.abc import Iterator, Sequence

from pubsift.reports import plots
from pubsift.reports.pages import render
from pubsift.triage.evaluation import Evaluation


def evaluation_page(result: Evaluation, model: str, sources: Sequence[str]) -> Iterator[str]:
    return render(
        "evaluation.html",
        result=result,
        model=model,
        sources=sources,
        precision_recall=plots.precision_recall(result),
        recall_by_effort=plots.recall_by_effort(result),
        calibration=plots.calibration(result),
    )
