"""Measures each of a model's topics on the papers judged for it, and averages over them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from pubsift.errors import InputError
from pubsift.triage.evaluation import Evaluation, Trial, evaluate_topic
from pubsift.triage.figures import (
    Figures,
    Result,
    breakdown_tables,
    comparison_table,
    differences_table,
    figures_by,
    figures_of,
    overview_table,
)
from pubsift.triage.outcome import MacroAverage, Outcome
from pubsift.triage.predictions import Judged
from pubsift.triage.tables import Table, aligned, titled
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, some

Pair = tuple[Outcome, Outcome | None]  # ours, and the other model's


@dataclass(frozen=True, kw_only=True)
class TopicEvaluation(Result):
    topics: dict[str, Figures]  # an `Evaluation` for each that has both classes
    macro: Figures
    micro: Figures
    left_out: dict[str, str]  # the topics that are not in the macro average, and why
    papers: int
    threshold_rule: str
    seen_in_training: int
    by: dict[str, dict[str, Figures]]  # micro averages

    @property
    def evaluations(self) -> dict[str, Evaluation]:
        return {name: one for name, one in self.topics.items() if isinstance(one, Evaluation)}

    @property
    def heading(self) -> str:
        return (
            f"{count(self.papers, 'paper')}, {count(len(self.topics), 'topic')}, each cut at its "
            f"own threshold ({self.threshold_rule})."
        )

    @property
    def table(self) -> Table:
        return overview_table("Topic", self._rows)

    @property
    def notes(self) -> list[str]:
        by_reason: defaultdict[str, list[str]] = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason].append(repr(name))
        return [
            f"Not in the macro average, as {why}: {some(names, 20)}."
            for why, names in by_reason.items()
        ]

    @property
    def further_tables(self) -> dict[str, Table]:
        tables = {}
        if other := self.macro.against:
            tables[f"Macro average, against {other.name}"] = comparison_table(self.macro, other)
            tables["By topic, less the other model's"] = differences_table("Topic", self._rows)
        return tables | breakdown_tables(self.by, "Micro average by")

    @property
    def _rows(self) -> list[tuple[str, Figures]]:
        return [*self.topics.items(), ("Macro average", self.macro), ("Micro average", self.micro)]

    def __str__(self) -> str:
        rules = {f"Rules for {n}": e.rule_table for n, e in self.evaluations.items() if e.rules}
        lines = [self.heading, "", *aligned(self.table)]
        lines += ["", *self.notes] if self.notes else []
        lines += titled(rules | self.further_tables)
        lines += ["", self.macro.against.verdict] if self.macro.against else []
        return "\n".join(lines)


def evaluate_topics(trial: Trial, labels: Mapping[str, Judged], source: str) -> TopicEvaluation:
    """`labels` spells the model's topics as it does."""
    models, other = trial.ours.models, trial.other_name
    left_out = {
        name: f"it has no model ({models.left_out[name]})"
        if name in models.left_out
        else "the model has no such topic"
        for name in labels
        if name not in models.names
    }
    topics: dict[str, Figures] = {}
    pooled: list[Pair] = []
    for name in models.names:
        if name not in labels or (labels[name] == NOT_JUDGED).all():
            left_out[name] = "no paper is judged for it"
            continue
        ours, theirs = trial.outcomes(name, labels[name])
        if ours.rarer:
            topics[name] = evaluate_topic(trial, name, labels[name], ours, theirs)
        else:
            topics[name] = Figures(**figures_of(ours, theirs, other))
            left_out[name] = f"{'every' if ours.labels.any() else 'no'} judged paper has it"
        if trial.theirs and not theirs:
            left_out[name] = f"{other} has no such topic"
        else:
            pooled.append((ours, theirs))

    averaged = [pair for pair in pooled if pair[0].rarer]
    if not averaged:
        causes = some([f"{name!r}: {why}" for name, why in left_out.items()], 3)
        raise InputError(
            f"{source}: no topic can be measured ({causes}). Evaluating needs papers with and "
            f"without one of: {some(models.names, 20)}."
        )
    each, others = _sides(averaged)
    macro = figures_of(MacroAverage(each), MacroAverage(others) if others else None, other)
    each, others = _sides(pooled)
    ours, theirs = Outcome.pooled(each), Outcome.pooled(others) if others else None
    return TopicEvaluation(
        topics=topics,
        macro=Figures(**macro),
        micro=Figures(**figures_of(ours, theirs, other)),
        left_out=left_out,
        papers=len(trial.ours.records),
        threshold_rule=trial.ours.cut_offs[models.names[0]].rule,
        seen_in_training=int(trial.ours.seen.sum()),
        by=figures_by(trial.groups, ours, theirs, other),
    )


def _sides(pairs: list[Pair]) -> tuple[list[Outcome], list[Outcome]]:
    return [ours for ours, _ in pairs], [theirs for _, theirs in pairs if theirs]
