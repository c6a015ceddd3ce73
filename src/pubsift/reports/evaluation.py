"""The page that shows how well a model did on judged papers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pubsift.progress import SILENT
from pubsift.reports import plots
from pubsift.reports.explanation import Paper, shaded_papers
from pubsift.reports.pages import render
from pubsift.triage.evaluation import Evaluation
from pubsift.triage.figures import Figures
from pubsift.triage.model import Triage
from pubsift.triage.outcome import MEASURES
from pubsift.triage.topic_evaluation import TopicEvaluation
from pubsift.triage.topics import TopicModels

_ERRORS = 5  # shown of each kind
_ERRORS_OF_A_TOPIC = 3
_CHARTED = ("average_precision", "recall")


@dataclass(frozen=True)
class Section:
    """What the page shows of a model without topics, or of one topic."""

    result: Evaluation
    precision_recall: str
    recall_by_effort: str
    calibration: str
    false_positives: list[tuple[Paper, float]]
    false_negatives: list[tuple[Paper, float]]
    doubtful_labels: list[dict[str, Any]] | None

    @classmethod
    def of(cls, result: Evaluation, model: Triage, errors: int) -> "Section":
        def shaded(places: list[int]) -> list[tuple[Paper, float]]:
            papers = shaded_papers(model, [result.records[i] for i in places], 0, SILENT)
            return list(zip(papers, result.scores[places].tolist(), strict=True))

        return cls(
            result,
            plots.precision_recall(result),
            plots.recall_by_effort(result),
            plots.calibration(result),
            shaded(np.flatnonzero(result.keeps & ~result.labels)[:errors].tolist()),
            shaded(np.flatnonzero(~result.keeps & result.labels)[::-1][:errors].tolist()),
            model.provenance.doubtful_labels,
        )


def evaluation_page(
    result: Evaluation | TopicEvaluation, models: TopicModels, name: str, sources: Sequence[str]
) -> Iterator[str]:
    shared = {"result": result, "model": name, "sources": sources}
    if isinstance(result, Evaluation):
        section = Section.of(result, models.triages[0], _ERRORS)
        return render("evaluation.html", **shared, section=section, charts=_by_field(result))
    sections = (
        (topic, Section.of(own, models.by_name[topic], _ERRORS_OF_A_TOPIC))
        for topic, own in result.evaluations.items()
    )
    charts = {"By topic": _chart(result.topics)} | _by_field(result)
    return render("topic_evaluation.html", **shared, sections=sections, charts=charts)


def _by_field(result: Evaluation | TopicEvaluation) -> dict[str, list[tuple[str, str]]]:
    return {f"By {field}": _chart(groups) for field, groups in result.by.items()}


def _chart(rows: dict[str, Figures]) -> list[tuple[str, str]]:
    return [(MEASURES[name], plots.with_intervals(rows, name)) for name in _CHARTED]
