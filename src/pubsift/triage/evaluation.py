"""Measures a model on judged papers that it has not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from pubsift.errors import InputError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.triage import metrics
from pubsift.triage.cutoff import CutOff, probabilities
from pubsift.triage.keep_decisions import Verdicts
from pubsift.triage.metrics import Labels, Scores
from pubsift.triage.model import Triage
from pubsift.triage.ranking import bare_titles, score_all, unsure
from pubsift.triage.rules import Rule, absent_fields, match
from pubsift.triage.topics import TopicModels
from pubsift.wording import count, percent, some

log = logging.getLogger(__name__)

MEASURES = {
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "mcc": "MCC",
    "wss95": "WSS@95",
}


@dataclass(frozen=True)
class Evaluation:
    average_precision: float
    precision: float
    recall: float
    f1: float
    roc_auc: float
    mcc: float
    wss95: float
    intervals: dict[str, tuple[float, float]]  # 95%, by bootstrap
    baseline: dict[str, float]  # of calling everything relevant
    threshold: float
    threshold_rule: str
    prevalence: float  # that the scores assume
    papers: int
    relevant: int
    kept: int
    seen_in_training: int
    confusion: dict[str, int]  # tp, fp, fn and tn
    rules: list[dict[str, Any]]  # what each would do alone; `_effect` names the keys
    # For each paper, best first.
    labels: Labels = field(repr=False, compare=False)
    scores: Scores = field(repr=False, compare=False)
    keeps: Labels = field(repr=False, compare=False)
    records: list[Record] = field(repr=False, compare=False)

    @property
    def heading(self) -> str:
        return (
            f"{count(self.papers, 'paper')}, {self.relevant:,} relevant. The threshold, "
            f"{self.threshold:.3g} ({self.threshold_rule}), keeps {self.kept:,} and skips "
            f"{percent(1 - self.kept / self.papers)}."
        )

    @property
    def table(self) -> list[tuple[str, str, str, str]]:
        """The measures as rows of text, under a row of headings."""
        return [("Measure", "Model", "95% interval", "Everything is relevant")] + [
            (
                title,
                f"{getattr(self, name):.4f}",
                "{:.3f} to {:.3f}".format(*self.intervals[name]),
                f"{self.baseline[name]:.4f}",
            )
            for name, title in MEASURES.items()
        ]

    @property
    def rule_table(self) -> list[tuple[str, ...]]:
        """What each rule alone changes among the kept papers, under a row of headings."""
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

    def __str__(self) -> str:
        rows = ["{:<18}{:>8}{:>18}{:>25}".format(*row) for row in self.table]
        if self.rules:
            width = max(len(row[0]) for row in self.rule_table)
            form = f"{{:<{width}}}" + "{:>9}{:>15}{:>17}{:>9}"
            rows += ["", *(form.format(*row) for row in self.rule_table)]
        return "\n".join([self.heading, "", *rows])

    def to_dict(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.compare}


def evaluate(
    model: Triage,
    records: Sequence[Record],
    cut: CutOff,
    prevalence: float | None,
    keep_unsure: bool,
    rules: Sequence[Rule],
    source: str,
    progress: Progress,
) -> Evaluation:
    records = _without_repeats(records)
    if len({record.label for record in records}) < 2:
        raise InputError(
            f"{source}: only one class: every judged paper is "
            f"{'relevant' if records[0].label else 'irrelevant'}. Evaluating needs some of each."
        )
    if seen := [record.id for record in records if model.has_seen(record)]:
        log.warning(
            "%s of the %s were also in the training data, which flatters these figures: %s.",
            f"{len(seen):,}",
            count(len(records), "test paper"),
            some(seen),
        )

    for warning in absent_fields(rules, records):
        log.warning("%s", warning)

    scored = score_all(TopicModels.of(model), records, progress)[:, 0]
    matches = match(rules, records, model.vocabulary)
    rescued = np.array([keep_unsure and bool(unsure(record)) for record in records])
    cuts = cut.for_each(bare_titles(records))

    def under(chosen: slice) -> Verdicts:
        return Verdicts.of(scored, cuts, rescued, rules[chosen], matches[:, chosen])

    verdicts, labels = under(slice(None)), np.array([record.label == 1 for record in records])
    effects = [
        _effect(rule, matches[:, i], labels, under(slice(0)), under(slice(i, i + 1)))
        for i, rule in enumerate(rules)
    ]
    order = verdicts.order(records)
    labels, logits, kept = labels[order], verdicts.merit[order], verdicts.keep[order]

    draws = map(np.sort, metrics.resamples(labels))  # sorted, so that ties keep their order
    samples = [_measure(labels[drawn], logits[drawn], kept[drawn]) for drawn in draws]
    bounds = np.percentile([[row[name] for name in MEASURES] for row in samples], [2.5, 97.5], 0)
    return Evaluation(
        **_measure(labels, logits, kept),
        intervals={
            n: (low, high) for n, (low, high) in zip(MEASURES, bounds.T.tolist(), strict=True)
        },
        baseline=_everything_relevant(labels),
        threshold=float(probabilities(np.array(cut.logit), model.prevalence, prevalence)),
        threshold_rule="best held-out F1" if cut.recall is None else f"recall {cut.recall:g}",
        prevalence=prevalence or model.prevalence,
        papers=len(labels),
        relevant=int(labels.sum()),
        kept=int(kept.sum()),
        seen_in_training=len(seen),
        confusion=dict(zip(("tp", "fp", "fn", "tn"), metrics.confusion(labels, kept), strict=True)),
        rules=effects,
        keeps=kept,
        records=[records[i] for i in order],
        labels=labels,
        scores=probabilities(verdicts.logits[order], model.prevalence, prevalence),
    )


def _effect(
    rule: Rule, matches: Labels, labels: Labels, before: Verdicts, after: Verdicts
) -> dict[str, Any]:
    gained, lost = after.keep & ~before.keep, before.keep & ~after.keep
    old, new = (metrics.average_precision(labels, v.merit) for v in (before, after))
    return {
        "line": rule.line,
        "rule": rule.text,
        "matched": int(matches.sum()),
        "relevant_gained": int((gained & labels).sum()),
        "relevant_lost": int((lost & labels).sum()),
        "irrelevant_gained": int((gained & ~labels).sum()),
        "irrelevant_lost": int((lost & ~labels).sum()),
        "average_precision_change": new - old,
    }


def _measure(labels: Labels, logits: Scores, kept: Labels) -> dict[str, float]:
    return metrics.decision_measures(labels, kept) | {
        "average_precision": metrics.average_precision(labels, logits),
        "roc_auc": metrics.roc_auc(labels, logits),
        "wss95": metrics.work_saved(labels, logits),
    }


def _everything_relevant(labels: Labels) -> dict[str, float]:
    """Keeping all papers orders none, so the measures of a ranking are those of chance."""
    chance = {"average_precision": float(labels.mean()), "roc_auc": 0.5, "wss95": 0.0}
    return metrics.decision_measures(labels, np.ones_like(labels)) | chance


def _without_repeats(records: Sequence[Record]) -> list[Record]:
    """Of a repeated PMID the first counts. Other ids, such as row numbers, need the same text."""
    first: dict[object, Record] = {}
    for record in records:
        first.setdefault(record.pmid or (record.id, record.title, record.abstract), record)
    if repeats := len(records) - len(first):
        log.warning("Left out %s; the first of each counts.", count(repeats, "repeated paper"))
    return list(first.values())
