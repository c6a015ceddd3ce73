"""Measures a model on judged papers that it has not seen."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from pubsift.errors import InputError
from pubsift.formats.cleaning.topic_cells import topic_key
from pubsift.record import Record
from pubsift.triage import metrics
from pubsift.triage.cutoff import probabilities
from pubsift.triage.figures import (
    Figures,
    breakdown_tables,
    comparison_table,
    figures_by,
    figures_of,
)
from pubsift.triage.groups import Groups
from pubsift.triage.metrics import Labels, Scores
from pubsift.triage.outcome import MEASURES, Outcome
from pubsift.triage.predictions import Judged, Predictions
from pubsift.triage.tables import Table, aligned, titled
from pubsift.triage.topics import NO_TOPIC
from pubsift.wording import count, percent, some

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Evaluation(Figures):
    average_precision: float
    precision: float
    recall: float
    f1: float
    roc_auc: float
    mcc: float
    wss95: float
    baseline: dict[str, float]  # of calling everything relevant
    threshold: float
    threshold_rule: str
    prevalence: float  # that the scores assume
    seen_in_training: int
    confusion: dict[str, int]  # tp, fp, fn and tn
    rules: list[dict[str, Any]]  # what each would do alone; `_effect` names the keys
    by: dict[str, dict[str, Figures]]  # for each field, for each of its values
    # For each paper, best first.
    labels: Labels = field(repr=False, compare=False)
    scores: Scores = field(repr=False, compare=False)
    keeps: Labels = field(repr=False, compare=False)
    records: list[Record] = field(repr=False, compare=False)
    other_labels: Labels | None = field(repr=False, compare=False)  # in the other model's order

    @property
    def heading(self) -> str:
        return (
            f"{count(self.papers, 'paper')}, {self.relevant:,} relevant. The threshold, "
            f"{self.threshold:.3g} ({self.threshold_rule}), keeps {self.kept:,} and skips "
            f"{percent(1 - self.kept / self.papers)}."
        )

    @property
    def table(self) -> Table:
        return [("Measure", "Model", "95% interval", "Everything is relevant")] + [
            (title, self.shown(name, 4), self.shown_interval(name), f"{self.baseline[name]:.4f}")
            for name, title in MEASURES.items()
        ]

    @property
    def rule_table(self) -> Table:
        """What each rule alone changes among the kept papers."""
        kinds = "relevant", "irrelevant"
        return [("Rule, alone", "Matched", "Relevant kept", "Irrelevant kept", "AP")] + [
            (
                "line {line}: {rule}".format(**rule),
                f"{rule['matched']:,}",
                *(f"+{rule[f'{kind}_gained']:,} -{rule[f'{kind}_lost']:,}" for kind in kinds),
                f"{rule['average_precision_change']:+.4f}",
            )
            for rule in self.rules
        ]

    @property
    def further_tables(self) -> dict[str, Table]:
        """The comparison and the breakdowns, each under its title."""
        if not (other := self.against):
            return breakdown_tables(self.by)
        title = f"Against {other.name}, which keeps {other.kept:,}"
        return {title: comparison_table(self, other)} | breakdown_tables(self.by)

    def __str__(self) -> str:
        lines = [self.heading, "", *aligned(self.table)]
        lines += ["", *aligned(self.rule_table)] if self.rules else []
        lines += titled(self.further_tables)
        lines += ["", self.against.verdict] if self.against else []
        return "\n".join(lines)


@dataclass(frozen=True)
class Trial:
    """What the evaluations of a model's topics share."""

    ours: Predictions
    theirs: Predictions | None  # of the model that it is compared with
    other_name: str
    prevalence: float | None
    groups: Mapping[str, Groups]

    def outcomes(self, topic: str, judged: Judged) -> tuple[Outcome, Outcome | None]:
        """Give ours, and the other model's if it has that topic."""
        ours = self.ours.outcome(topic, judged)
        if not self.theirs:
            return ours, None
        same = [name for name in self.theirs.cut_offs if topic_key(name) == topic_key(topic)]
        return ours, self.theirs.outcome(same[0], judged) if same else None

    def warn_of_training_papers(self) -> None:
        whose = "the training data", f"the training data of {self.other_name}"
        for predictions, data in zip((self.ours, self.theirs), whose, strict=True):
            if predictions and predictions.seen.any():
                log.warning(
                    "%s of the %s were also in %s, which flatters its figures: %s.",
                    f"{predictions.seen.sum():,}",
                    count(len(predictions.records), "test paper"),
                    data,
                    some([paper.id for paper in compress(predictions.records, predictions.seen)]),
                )


def evaluate(trial: Trial) -> Evaluation:
    judged = np.array([record.label for record in trial.ours.records], np.int8)
    return evaluate_topic(trial, NO_TOPIC, judged, *trial.outcomes(NO_TOPIC, judged))


def evaluate_topic(
    trial: Trial, topic: str, judged: Judged, ours: Outcome, theirs: Outcome | None
) -> Evaluation:
    predictions, prevalence = trial.ours, trial.prevalence
    model, cut = predictions.models.by_name[topic], predictions.cut_offs[topic]
    labels, kept, places = ours.labels[ours.order], ours.kept[ours.order], ours.places[ours.order]
    rules = [place for place, rule in enumerate(predictions.rules) if rule.is_for(topic)]
    return Evaluation(
        **figures_of(ours, theirs, trial.other_name),
        baseline=_everything_relevant(labels),
        threshold=float(probabilities(np.array(cut.logit), model.prevalence, prevalence)),
        threshold_rule=cut.rule,
        prevalence=prevalence or model.prevalence,
        seen_in_training=int(predictions.seen[places].sum()),
        confusion=dict(zip(("tp", "fp", "fn", "tn"), metrics.confusion(labels, kept), strict=True)),
        rules=[_effect(predictions, topic, judged, place) for place in rules],
        by=figures_by(trial.groups, ours, theirs, trial.other_name),
        labels=labels,
        scores=probabilities(
            predictions.verdicts(topic).logits[places], model.prevalence, prevalence
        ),
        keeps=kept,
        records=[predictions.records[place] for place in places],
        other_labels=theirs.labels[theirs.order] if theirs else None,
    )


def _effect(predictions: Predictions, topic: str, judged: Judged, place: int) -> dict[str, Any]:
    before, after = (predictions.outcome(topic, judged, rules) for rules in ([], [place]))
    gained, lost, labels = after.kept & ~before.kept, before.kept & ~after.kept, before.labels
    old, new = (outcome.values["average_precision"] for outcome in (before, after))
    return {
        "line": predictions.rules[place].line,
        "rule": predictions.rules[place].text,
        "matched": int(predictions.matches[before.places, place].sum()),
        "relevant_gained": int((gained & labels).sum()),
        "relevant_lost": int((lost & labels).sum()),
        "irrelevant_gained": int((gained & ~labels).sum()),
        "irrelevant_lost": int((lost & ~labels).sum()),
        "average_precision_change": new - old,
    }


def _everything_relevant(labels: Labels) -> dict[str, float]:
    """Keeping all papers orders none, so the measures of a ranking are those of chance."""
    chance = {"average_precision": float(labels.mean()), "roc_auc": 0.5, "wss95": 0.0}
    return metrics.decision_measures(labels, np.ones_like(labels)) | chance


def papers_to_measure(records: Sequence[Record], source: str) -> list[Record]:
    """Of a repeated PMID the first counts. Other ids, such as row numbers, need the same text."""
    first: dict[object, Record] = {}
    for record in records:
        first.setdefault(record.pmid or (record.id, record.title, record.abstract), record)
    if repeats := len(records) - len(first):
        log.warning("Left out %s; the first of each counts.", count(repeats, "repeated paper"))
    if len({record.label for record in first.values()}) < 2:
        raise InputError(
            f"{source}: only one class: every judged paper is "
            f"{'relevant' if records[0].label else 'irrelevant'}. Evaluating needs some of each."
        )
    return list(first.values())
