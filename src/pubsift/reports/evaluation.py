"""The page that shows how well a model did on judged papers."""

from collections.abc import Iterator, Sequence

import numpy as np

from pubsift.progress import SILENT
from pubsift.reports import plots
from pubsift.reports.explanation import Paper, shaded_papers
from pubsift.reports.pages import render
from pubsift.triage.evaluation import Evaluation
from pubsift.triage.model import Triage

_ERRORS = 5  # shown of each kind


def evaluation_page(
    result: Evaluation, model: Triage, name: str, sources: Sequence[str]
) -> Iterator[str]:
    def shaded(places: list[int]) -> list[tuple[Paper, float]]:
        papers = shaded_papers(model, [result.records[i] for i in places], 0, SILENT)
        return list(zip(papers, result.scores[places].tolist(), strict=True))

    return render(
        "evaluation.html",
        result=result,
        model=name,
        sources=sources,
        precision_recall=plots.precision_recall(result),
        recall_by_effort=plots.recall_by_effort(result),
        calibration=plots.calibration(result),
        false_positives=shaded(np.flatnonzero(result.keeps & ~result.labels)[:_ERRORS].tolist()),
        false_negatives=shaded(
            np.flatnonzero(~result.keeps & result.labels)[::-1][:_ERRORS].tolist()
        ),
        doubtful_labels=model.provenance.doubtful_labels,
    )
