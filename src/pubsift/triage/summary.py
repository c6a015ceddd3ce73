"""What a model is and what its cut-off promises, in words."""

from collections.abc import Sequence

import numpy as np

from pubsift.triage import metrics
from pubsift.triage.cutoff import CONFIDENCE, CutOff, relevant_needed
from pubsift.triage.model import Member, Triage
from pubsift.triage.topics import TopicModels
from pubsift.triage.training.dataset import FEW
from pubsift.triage.training.positive_unlabelled import hidden_share
from pubsift.wording import count, percent

_USUAL_RECALL = 0.95


def describe_model(model: Triage) -> str:
    held_out = model.held_out
    labels, logits = held_out.labels, held_out.logits
    ap = metrics.average_precision(labels, logits)
    low, high = metrics.interval(labels, lambda i: metrics.average_precision(labels[i], logits[i]))
    f1 = metrics.decision_measures(labels, held_out.for_best_f1().keeps(logits))["f1"]
    cut = held_out.for_recall(_USUAL_RECALL)

    relevant, background = int(model.labels.sum()), int(model.background.sum())
    parts = [f"{relevant:,} relevant", f"{len(model.labels) - relevant - background:,} irrelevant"]
    parts += [f"{background:,} background"] if background else []
    unjudged = model.provenance.unlabelled
    lines = [
        f"Trained on {count(len(model.labels), 'paper')}: {', '.join(parts)}."
        + (f" It also learnt from {count(unjudged, 'unlabelled paper')}." if unjudged else ""),
        *_describe_model_labels(model),
        f"Chose {describe_voters(model)}.",
        *(f"  {line}" for line in model.provenance.comparison),
        f"Expect, from {count(len(labels), 'held-out paper')}: average precision {ap:.3f} "
        f"({low:.3f} to {high:.3f}; chance is {labels.mean():.3f}), F1 {f1:.3f}.",
        f"At recall {_USUAL_RECALL} it skips {percent(1 - cut.keeps(logits).mean())} of them.",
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
        skipped = 1 - model.held_out.for_recall(_USUAL_RECALL).keeps(logits).mean()
        numbers = f"{(~model.background).sum():,}", f"{model.labels.sum():,}"
        figures = f"{aps[-1]:.3f}", f"{labels.mean():.3f}", percent(skipped)
        rows.append((name, *numbers, *figures, describe_voters(model)))
    form = f"  {{:<{max(len(row[0]) for row in rows)}}}" + "{:>8}{:>10}{:>7}{:>8}{:>7}  {}"
    first = models.triages[0]
    background = int(first.background.sum())
    return "\n".join(
        [
            f"Trained for {count(len(aps), 'topic')}"
            + (f", with {count(background, 'background paper')}." if background else ".")
            + f" Expect, from held-out papers, with what it skips at recall {_USUAL_RECALL}:",
            *(form.format(*row) for row in rows),
            f"Their mean average precision (AP) is {np.mean(aps):.3f}.",
            *first.provenance.comparison,
            *(f"{name!r} has no model: {cause}." for name, cause in models.left_out.items()),
        ]
    )


def _describe_model_labels(model: Triage) -> list[str]:
    origin = model.provenance
    if origin.unchecked:
        return [
            f"It is model-labelled: {origin.labelled_by} gave those labels, so the figures below "
            "say how well it imitates that model, and it promises no recall."
        ]
    if origin.model_labelled:
        return [
            f"It is partly model-labelled: {origin.labelled_by} labelled "
            f"{count(origin.model_labelled, 'more paper')}. The figures below and the cut-off rest "
            "on the judged ones alone."
        ]
    return []


def describe_cut(model: Triage, cut: CutOff) -> str:
    basis = count(cut.relevant, "held-out relevant paper")
    aim = "gives the best held-out F1" if cut.recall is None else f"aims at recall {cut.recall:g}"
    if cut.recall == 1:
        return "Only reading every paper assures a recall of 1, so none is skipped."
    if model.provenance.unchecked:
        return (
            f"The cut-off {aim}, but it carries no recall promise: this model is model-labelled, "
            f"by {model.provenance.labelled_by}. To earn one, train it again with a random sample "
            f"that you have judged, with at least {FEW} papers of each kind."
        )
    if model.provenance.ranked_order:
        return (
            f"The cut-off {aim}, but it carries no recall promise: the labels were gathered in "
            "ranked order, which favours easy papers."
        )
    if model.provenance.seen_before:
        return (
            f"The cut-off {aim}, but it carries no recall promise: the model that this one learnt "
            "from had seen the held-out papers."
        )
    text = (
        f"The cut-off {aim}. From {basis}, recall is at least {_round_down(cut.assured)} with "
        f"{CONFIDENCE:.0%} confidence, provided that the new papers are like the training ones and "
        "that those were not judged in ranked order."
    )
    if cut.recall and cut.relevant < (needed := relevant_needed(cut.recall)):
        text += f" Assuring {cut.recall:g} takes at least {needed:,} relevant papers."
    if model.provenance.model_labelled:
        text += f" This model is partly model-labelled, by {model.provenance.labelled_by}."
    return text


def describe_cuts(models: TopicModels, cuts: Sequence[CutOff]) -> str:
    origin, recall = models.triages[0].provenance, cuts[0].recall
    has_promise = not (origin.unchecked or origin.ranked_order or origin.seen_before)
    if not models.names or recall == 1 or not has_promise:
        return describe_cut(models.triages[0], cuts[0])
    aim = "gives the best held-out F1" if recall is None else f"aims at recall {recall:g}"
    assured = (f"{t} {_round_down(cut.assured)}" for t, cut in zip(models.names, cuts, strict=True))
    text = (
        f"Each topic's cut-off {aim}. Provided that the new papers are like the training ones and "
        "that those were not judged in ranked order, each one's recall is at least this, with "
        f"{CONFIDENCE:.0%} confidence: {'; '.join(assured)}."
    )
    if recall and min(cut.relevant for cut in cuts) < (needed := relevant_needed(recall)):
        text += f" Assuring {recall:g} takes at least {needed:,} relevant papers in a topic."
    return text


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


def _round_down(share: float) -> str:
    return f"{int(share * 1000) / 1000:.3f}"
