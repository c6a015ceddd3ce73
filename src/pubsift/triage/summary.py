"""What a model is and what its cut-off promises, in words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pubsift.triage import metrics
from pubsift.triage.cutoff import CONFIDENCE, CutOff, relevant_needed
from pubsift.triage.intervals import Interval
from pubsift.triage.model import Member, Triage
from pubsift.triage.outcome import Outcome
from pubsift.triage.promise import AuditRecord, Promise, round_down, round_up
from pubsift.triage.topics import TopicModels
from pubsift.triage.training.dataset import FEW
from pubsift.triage.training.positive_unlabelled import hidden_share
from pubsift.wording import count, percent

USUAL_RECALL = 0.95


@dataclass(frozen=True)
class Expected:
    """Figures from the held-out papers."""

    papers: int
    average_precision: float
    interval: Interval  # of that
    prevalence: float
    f1: float
    skipped: float  # the share, at the usual recall


def expected_figures(model: Triage) -> Expected:
    held_out = model.held_out
    labels, logits = held_out.labels, held_out.logits
    outcome = Outcome.of_ranking(labels, logits, held_out.for_best_f1().keeps(logits))
    return Expected(
        len(labels),
        outcome.values["average_precision"],
        outcome.intervals["average_precision"],
        float(labels.mean()),
        outcome.values["f1"],
        float(1 - model.cut_off(USUAL_RECALL).keeps(logits).mean()),
    )


def describe_model(model: Triage) -> str:
    labels, logits, expected = model.held_out.labels, model.held_out.logits, expected_figures(model)
    ap, (low, high), f1 = expected.average_precision, expected.interval, expected.f1
    cut = model.cut_off(USUAL_RECALL)

    relevant, background = int(model.labels.sum()), int(model.background.sum())
    parts = [f"{relevant:,} relevant", f"{len(model.labels) - relevant - background:,} irrelevant"]
    parts += [f"{background:,} background"] if background else []
    unjudged = model.provenance.unlabelled
    lines = [
        f"Trained on {count(len(model.labels), 'paper')}: {', '.join(parts)}."
        + (f" It also learnt from {count(unjudged, 'unlabelled paper')}." if unjudged else ""),
        *_describe_bodies(TopicModels.of(model)),
        *_describe_model_labels(model),
        f"Chose {describe_voters(model)}.",
        *(f"  {line}" for line in model.provenance.comparison),
        f"Expect, from {count(len(labels), 'held-out paper')}: average precision {ap:.3f} "
        f"({low:.3f} to {high:.3f}; chance is {labels.mean():.3f}), F1 {f1:.3f}.",
        f"At recall {USUAL_RECALL} it skips {percent(expected.skipped)} of them.",
    ]
    if len(random_papers := model.held_out_among(model.background).logits):
        lines[-1] += f" It keeps {percent(cut.keeps(random_papers).mean())} of the background."
    if model.lacks_rejected:
        hidden = hidden_share(logits[labels], logits[~labels])
        lines.append(
            f"The background stands in for rejected papers. About {percent(hidden)} of it looks "
            "relevant, which makes these figures too low, but leaves the recall promise as it is."
        )
    if low <= labels.mean():
        lines.append("That is not clearly better than chance: check the labels, or judge more.")
    return "\n".join(lines)


def describe_topics(models: TopicModels) -> str:
    if not models.names:
        return describe_model(models.triages[0])
    rows, aps = [("Topic", "Judged", "Relevant", "AP", "Chance", "Skips", "Model")], []
    for name, model in models.by_name.items():
        labels, logits = model.held_out.labels, model.held_out.logits
        aps.append(metrics.average_precision(labels, logits))
        skipped = 1 - model.cut_off(USUAL_RECALL).keeps(logits).mean()
        numbers = f"{(~model.background).sum():,}", f"{model.labels.sum():,}"
        figures = f"{aps[-1]:.3f}", f"{labels.mean():.3f}", percent(skipped)
        rows.append((name, *numbers, *figures, describe_voters(model)))
    form = f"  {{:<{max(len(row[0]) for row in rows)}}}" + "{:>8}{:>10}{:>7}{:>8}{:>7}  {}"
    first = models.triages[0]
    background = int(first.background.sum())
    reasons = [set(model.provenance.comparison) for model in models.triages]
    return "\n".join(
        [
            f"Trained for {count(len(aps), 'topic')}"
            + (f", with {count(background, 'background paper')}." if background else ".")
            + f" Expect, from held-out papers, with what it skips at recall {USUAL_RECALL}:",
            *(form.format(*row) for row in rows),
            f"Their mean average precision (AP) is {np.mean(aps):.3f}.",
            *_describe_bodies(models),
            *_describe_model_labels(first),
            *(line for line in first.provenance.comparison if all(line in own for own in reasons)),
            *(f"{name!r} has no model: {cause}." for name, cause in models.left_out.items()),
        ]
    )


def _describe_bodies(models: TopicModels) -> list[str]:
    if not (bodies := max(model.provenance.bodies for model in models.triages)):
        return []
    had = f"{bodies:,} of the papers had a full text, which the model"
    if not (readers := [name for name, model in models.by_name.items() if model.body]):
        return [f"{had} does not use."]
    topics = f" for {', '.join(readers)}" if len(readers) < len(models.by_name) else ""
    return [
        f"{had} reads{topics}. A paper without one gets its abstract's score. What full texts "
        "gain on real papers is unmeasured."
    ]


def _describe_model_labels(model: Triage) -> list[str]:
    origin = model.provenance
    if origin.unchecked:
        return [
            f"It is model-labelled: {origin.labelled_by} gave those labels, so the figures below "
            "say how well it imitates that model, and they promise no recall."
        ]
    if origin.model_labelled:
        return [
            f"It is partly model-labelled: {origin.labelled_by} labelled "
            f"{count(origin.model_labelled, 'more paper')}. The figures and the cut-off rest on "
            "the judged ones alone."
        ]
    return []


def describe_cut(model: Triage, cut: CutOff) -> str:
    if cut.recall == 1:
        return "Only reading every paper assures a recall of 1, so none is skipped."
    promise, audit, origin = Promise.of(model, cut), AuditRecord.of(model), model.provenance
    if audit and promise.basis == "audit":
        return (
            f"The cut-off {_aim(cut)}. By an audit, recall is at least {round_down(audit.assured)} "
            f"with {CONFIDENCE:.0%} confidence, provided that the new papers are like the audited "
            f"ones. {_describe_audit(audit)}"
        )
    if promise.objection:
        text = f"The cut-off {_aim(cut)}, but it carries no recall promise: {promise.objection}."
        if audit:
            higher = "" if audit.covers(cut) else " It does not cover this higher cut-off."
            return f"{text} {_describe_audit(audit)}{higher}"
        if origin.unchecked:
            return (
                f"{text} To earn one, run 'pubsift audit', or train it again with a random sample "
                f"that you have judged, with at least {FEW} papers of each kind."
            )
        return f"{text} 'pubsift audit' can earn one."
    text = (
        f"The cut-off {_aim(cut)}. From {count(cut.relevant, 'held-out relevant paper')}, recall "
        f"is at least {round_down(cut.assured)} with {CONFIDENCE:.0%} confidence, provided that "
        "the new papers are like the training ones and that those were not judged in ranked order."
    )
    if cut.recall and cut.relevant < (needed := relevant_needed(cut.recall)):
        text += f" Assuring {cut.recall:g} takes at least {needed:,} relevant papers."
    if origin.model_labelled:
        text += f" This model is partly model-labelled, by {origin.labelled_by}."
    return f"{text} {_describe_audit(audit)}" if audit else text


def describe_cuts(models: TopicModels, cuts: Sequence[CutOff]) -> str:
    if not models.names or cuts[0].recall == 1:
        return describe_cut(models.triages[0], cuts[0])
    assured: dict[str | None, list[str]] = {"held-out papers": [], "audit": []}
    unpromised: defaultdict[str, list[str]] = defaultdict(list)
    audited: defaultdict[str, list[str]] = defaultdict(list)
    for (topic, model), cut in zip(models.by_name.items(), cuts, strict=True):
        if (promise := Promise.of(model, cut)).recall is None:
            unpromised[promise.objection].append(topic)
        else:
            assured[promise.basis].append(f"{topic} {round_down(promise.recall)}")
        if audit := AuditRecord.of(model):
            audited[f"{audit.date} ({audit.cut_off})"].append(f"{topic} {_audited_recall(audit)}")

    sentences = [f"Each topic's cut-off {_aim(cuts[0])}."]
    at_least = f"each one's recall is at least this, with {CONFIDENCE:.0%} confidence"
    if topics := assured["held-out papers"]:
        sentences.append(
            "Provided that the new papers are like the training ones and that those were not "
            f"judged in ranked order, {at_least}: {'; '.join(topics)}."
        )
        if (aim := cuts[0].recall) and min(c.relevant for c in cuts) < relevant_needed(aim):
            needed = f"{relevant_needed(aim):,} relevant papers"
            sentences.append(f"Assuring {aim:g} takes at least {needed} in a topic.")
    if topics := assured["audit"]:
        sentences.append(
            "By an audit, and provided that the new papers are like the audited ones, "
            f"{at_least}: {'; '.join(topics)}."
        )
    for objection, topics in unpromised.items():
        which = "" if len(topics) == len(cuts) else f" for {', '.join(topics)}"
        sentences.append(f"There is no recall promise{which}: {objection}.")
    if unpromised:
        sentences.append("'pubsift audit' can earn one, for the audited cut-off and lower ones.")
    for when, topics in audited.items():
        sentences.append(f"The audit of {when} found these recalls: {'; '.join(topics)}.")
    return " ".join(sentences)


def _aim(cut: CutOff) -> str:
    return f"gives the {cut.rule}" if cut.recall is None else f"aims at {cut.rule}"


def _describe_audit(audit: AuditRecord) -> str:
    papers = ", ".join(audit.sources) or count(audit.papers, "paper")
    return (
        f"The audit of {audit.date}, on {papers} at the cut-off for {audit.cut_off}, found "
        f"{audit.missed:,} relevant among {audit.drawn:,} of "
        f"{count(audit.skipped, 'skipped paper')}: a recall of {_audited_recall(audit)}."
    )


def _audited_recall(audit: AuditRecord) -> str:
    ends = f"{round_down(audit.interval[0])} to {round_up(audit.interval[1])}"
    return ends if audit.recall is None else f"{audit.recall:.3f} ({ends})"


def describe_prevalence(models: TopicModels, prevalence: float | None) -> str:
    if models.names:
        return "Scores assume that each topic is as common as in the training set."
    model = models.triages[0]
    if prevalence is not None:
        return (
            f"Scores assume a prevalence of {percent(prevalence)} relevant papers, as given "
            f"(the training set had {percent(model.prevalence)})."
        )
    basis = "with the background" if model.lacks_rejected else "set"
    return (
        f"Scores assume a prevalence of {percent(model.prevalence)} relevant papers, as in the "
        f"training {basis}; --prevalence rescales them."
    )


def describe_voters(model: Triage) -> str:
    return " + ".join(map(_describe_member, model.voters))


def _describe_member(member: Member) -> str:
    if not member.models[0].is_network:
        return member.name
    return f"{member.name} ({count(len(member.models), 'network')})"
