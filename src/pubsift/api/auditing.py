"""Draws an audit's sample, and reads the judged sheet back."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pubsift.api.audit_sheets import Question, Sheets, check_sheet, labels_in_pile
from pubsift.api.card import makers_card
from pubsift.api.evaluating import files_of
from pubsift.api.model import Model, Rules, as_model, file_of
from pubsift.api.papers import Input, Papers, PathLike, as_path, write
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.models.shared.base import Floats, Mask
from pubsift.progress import Listener, Progress
from pubsift.triage.audit.findings import Audit, TopicAudit, are_nearly_all_judged
from pubsift.triage.audit.forecast import Forecast, Sample
from pubsift.triage.audit.sample import STAMP_COLUMN, Pile, Plan, stamp_of
from pubsift.triage.cutoff import CutOff
from pubsift.triage.predictions import Judged, Predictions
from pubsift.triage.topics import NO_TOPIC
from pubsift.wording import count, some

SIZE, KEPT_SIZE, RECALL = 300, 100, 0.95


def audit(
    model: Model | PathLike,
    papers: Papers,
    sheet: PathLike | None = None,
    *,
    judged: Papers | None = None,
    save: PathLike | None = None,
    size: int | None = None,
    kept_size: int | None = None,
    recall: float | None = RECALL,
    topic: str | None = None,
    keep_unsure: bool = False,
    rules: Rules | None = None,
    seed: int = 0,
    full_text: bool = False,
    title_column: str | None = None,
    abstract_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    progress: Listener | None = None,
) -> Any:
    """Draw a `Sample` of `papers` to judge; or, once it is `judged`, measure the recall reached.

    That gives an `Audit`; or, for a model's several topics, a `TopicAudit`.
    """
    given = Input.of(papers).reading(
        title_column=title_column,
        abstract_column=abstract_column,
        label_column=label_column,
        encoding=encoding,
        full_text=full_text,
    )
    returned = None if judged is None else Input.of(judged)
    inputs = [*given.paths, *Input.of(returned).paths, *files_of(model), *file_of(rules)]
    if sheet is not None:
        if returned is not None:
            raise UsageError("A sample is first drawn, then read with --judged. Do one at a time.")
        check_sheet(as_path(sheet), inputs)
    if save is not None:
        if returned is None:
            raise UsageError("--save records a finished audit. Give its sheet to --judged.")
        check_writable(as_path(save), inputs, holds_papers=False)
    model = as_model(model)
    place = 0 if topic is None else [NO_TOPIC, *model.topics].index(model.models.find(topic))
    sizes = SIZE if size is None else size, KEPT_SIZE if kept_size is None else kept_size
    plan = Plan(recall, *sizes, seed, place, keep_unsure)

    if returned is None:
        sample = _Audited.of(model, given, plan, rules, Progress(progress)).draw(kept_size is None)
        if sheet is not None:
            write(sample.records, sheet)
        return sample

    sheets = Sheets.read(returned, label_column)
    _check_options(plan, sheets, model)
    if save is not None and (rules or sheets.stamp.plan.keep_unsure):
        raise UsageError(
            "A model records an audit of its cut-off alone. Leave out --save, or draw a sample "
            "without --rules and --keep-unsure."
        )
    audited = _Audited.of(model, given, sheets.stamp.plan, rules, Progress(progress))
    found = audited.read(sheets)
    if save is not None:
        _recording(model, found, audited.cuts, given, sheets.name).save(save)
    return next(iter(found.values())) if audited.question.is_single else TopicAudit(found)


@dataclass(frozen=True)
class _Audited:
    """The papers, with the model's verdicts and their own labels for each audited topic."""

    pile: Pile
    source: str
    plan: Plan
    question: Question
    cuts: dict[str, CutOff]
    scores: Floats  # [papers, topics]
    kept: Mask
    labels: Judged

    @classmethod
    def of(
        cls, model: Model, given: Input, plan: Plan, rules: Rules | None, progress: Progress
    ) -> "_Audited":
        topic = model.topics[plan.topic - 1] if plan.topic else None
        models, topics = model.topic(topic).models, [topic] if topic else model.topics
        cuts, parsed = model.topic(topic).cut_offs(plan.recall, None), model.rules(rules, topic)
        records = list(given.records("unused", progress))
        if records and all(map(stamp_of, records)):
            raise InputError(
                f"{given.name}: this is an audit's sheet. Give it to --judged, and beside it all "
                "the papers that it was drawn from."
            )
        pile = Pile.of(records, models.triages[0], given.name)
        predictions = Predictions.of(models, pile.records, cuts, plan.keep_unsure, parsed, progress)
        kept = np.column_stack([predictions.verdicts(name).keep for name in models.by_name])
        question = Question(topics, is_single=not models.names)
        with_label = not topics or bool(given.options.label_column)
        return cls(
            pile,
            given.name,
            plan,
            question,
            dict(zip(topics or [NO_TOPIC], cuts, strict=True)),
            models.probabilities(predictions.logits, None),
            kept,
            labels_in_pile(pile, kept, question.answers(records, given.name, with_label)),
        )

    def draw(self, may_spare_kept: bool) -> Sample:
        if self.kept.all():
            raise InputError(
                f"{self.source}: the cut-off skips none of these papers, so there are none to "
                "draw. Give all the papers, and not only the kept ones."
            )
        plan, topics = self.plan, zip(self.labels.T, self.kept.T, strict=True)
        if may_spare_kept and all(are_nearly_all_judged(own[kept]) for own, kept in topics):
            plan = replace(plan, kept_size=0)
        drawn, columns = (
            self.pile.draw(plan, self.kept),
            [] if self.question.is_single else self.cuts,
        )
        each = zip(
            self.labels.T, self.scores.T, self.kept.T, drawn.T, self.cuts.values(), strict=True
        )
        forecasts = [Forecast.of(*own) for own in each]
        return Sample(
            self.pile.sheet(plan, self.kept, list(columns)),
            dict(zip(columns or [NO_TOPIC], forecasts, strict=True)),
        )

    def read(self, sheets: Sheets) -> dict[str, Audit]:
        theirs, ours = sheets.stamp, self.pile.stamp(self.plan, self.kept)
        if theirs != ours:
            cause = (
                f"it was drawn from {count(theirs.papers, 'paper')}, and these are {ours.papers:,}"
                if theirs.papers != ours.papers
                else f"the papers, the model, the rules or its column {STAMP_COLUMN!r} have changed"
            )
            raise InputError(
                f"{sheets.name}: this is no sample of {self.source}: {cause}. Give the model, "
                "papers, --rules and --full-text that it was drawn with."
            )
        drawn = self.pile.draw(self.plan, self.kept)
        labels = sheets.over(self.labels, self.pile, self.kept, drawn, self.question)
        each = zip(self.cuts.items(), labels.T, self.kept.T, drawn.T, strict=True)
        return {
            topic: Audit.of(self.pile.records, own, kept, its_drawn, cut)
            for (topic, cut), own, kept, its_drawn in each
        }


def _check_options(asked: Plan, sheets: Sheets, model: Model) -> None:
    """The sheet says how it was drawn, so an option may only repeat that."""
    drawn, default = sheets.stamp.plan, Plan(RECALL, SIZE, KEPT_SIZE, 0, 0, False)
    if drawn.topic > len(model.topics):
        raise InputError(f"{sheets.name}: it was drawn for another model. Give that one.")
    for name, value in vars(asked).items():
        if value not in (getattr(drawn, name), getattr(default, name)):
            raise UsageError(
                f"{sheets.name}: it was drawn with another --{name.replace('_', '-')}, and shows "
                "nothing about this one. Leave the option out, or draw a new sample."
            )


def _recording(
    model: Model, found: dict[str, Audit], cuts: dict[str, CutOff], given: Input, source: str
) -> Model:
    if unjudged := list({paper: None for one in found.values() for paper in one.unjudged}):
        raise InputError(
            f"{source}: the audit is unfinished, with {count(len(unjudged), 'paper')} still to "
            f"judge, so no model is saved. Judge {some(unjudged)}, or leave out --save."
        )
    by_name, sources = dict(model.models.by_name), [path.name for path in given.paths]
    for topic, one in found.items():
        by_name[topic] = one.for_model(cuts[topic], sources).added_to(by_name[topic])
    return Model(replace(model.models, by_name=by_name, card=makers_card(model)))
