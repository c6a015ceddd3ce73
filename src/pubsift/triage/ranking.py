"""Scores new papers, orders them, and marks each to keep or to skip."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import compress
from typing import overload

import numpy as np

from pubsift.formats.cleaning.values import names_other_language
from pubsift.models.shared.base import Evidence, Floats, Mask
from pubsift.progress import Progress
from pubsift.record import VERDICT_FIELDS, RankedRecord, Record
from pubsift.text.language import is_other_language
from pubsift.text.placeholders import is_missing
from pubsift.text.vocabulary import Document
from pubsift.triage.cutoff import CutOff, probabilities
from pubsift.triage.keep_decisions import Verdicts
from pubsift.triage.model import Triage
from pubsift.triage.rules import Rule, absent_fields, match
from pubsift.triage.summary import describe_cut, describe_prevalence
from pubsift.wording import count, percent

log = logging.getLogger(__name__)

NO_ABSTRACT = "no abstract"
OTHER_LANGUAGE = "not in English"

_CHUNK = 512


@dataclass(frozen=True)
class Ranking(Sequence[RankedRecord]):
    """Papers, best first. `summary` says how many are kept, and on what conditions."""

    records: list[RankedRecord]
    summary: str
    warnings: list[str]  # of papers unlike the training ones, and of fields that are mostly absent

    @property
    def kept(self) -> list[RankedRecord]:
        return [record for record in self.records if record.keep]

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, place: int) -> RankedRecord: ...
    @overload
    def __getitem__(self, place: slice) -> list[RankedRecord]: ...
    def __getitem__(self, place: int | slice) -> RankedRecord | list[RankedRecord]:
        return self.records[place]

    def __repr__(self) -> str:
        return f"<Ranking of {count(len(self), 'paper')}, {len(self.kept):,} kept>"


def score_all(model: Triage, records: Sequence[Record], progress: Progress) -> Floats:
    parts = [model.logits(documents) for documents in in_chunks(model, records, progress)]
    return np.concatenate([np.zeros(0), *parts])


def rank(
    model: Triage,
    records: Sequence[Record],
    cut: CutOff,
    prevalence: float | None,
    keep_unsure: bool,
    rules: Sequence[Rule],
    progress: Progress,
) -> Ranking:
    warnings = [*model.warnings(records), *absent_fields(rules, records)]
    for warning in warnings:
        log.warning("%s", warning)
    values, reasons = [], []
    for documents in in_chunks(model, records, progress):
        for document, evidence in zip(documents, model.weigh_sentences(documents), strict=True):
            values.append(evidence.logit)
            reasons.append(why_of(document, evidence))
    logits, doubts = np.array(values), list(map(unsure, records))
    rescued = np.array([keep_unsure and bool(doubt) for doubt in doubts], bool)
    matches = match(rules, records, model.vocabulary)
    cuts = cut.for_each(bare_titles(records))
    verdicts = Verdicts.of(logits, cuts, rescued, rules, matches)
    scores = probabilities(verdicts.logits, model.prevalence, prevalence)

    ranked = []
    for place, i in enumerate(verdicts.order(records), start=1):
        why = " ".join([*(f"[rule, {rule}]" for rule in compress(rules, matches[i])), reasons[i]])
        keep = bool(verdicts.keep[i])
        ranked.append(with_verdict(records[i], place, scores[i], keep, doubts[i], why))
    lines = [
        _describe_kept(ranked),
        describe_cut(model, cut),
        _describe_rules(rules, matches, (logits >= cuts) | rescued, verdicts.keep),
        describe_prevalence(model, prevalence),
        _describe_unsure(ranked),
    ]
    return Ranking(ranked, "\n".join(filter(None, lines)), warnings)


def with_verdict(
    record: Record, rank: int, score: float, keep: bool, unsure: str, why: str
) -> RankedRecord:
    own = {field.name: getattr(record, field.name) for field in fields(Record)}
    if record.was_ranked:  # otherwise a "score" or a "keep" is the user's own, and stays
        own["extra"] = {k: v for k, v in record.extra.items() if k not in VERDICT_FIELDS}
    return RankedRecord(**own, rank=rank, score=float(score), keep=keep, unsure=unsure, why=why)


def lacks_abstract(record: Record) -> bool:
    return is_missing(record.abstract)


def bare_titles(records: Sequence[Record]) -> Mask:
    return np.array(list(map(lacks_abstract, records)), bool)


def unsure(record: Record) -> str:
    """Say why a paper's score is doubtful, or give an empty string."""
    if lacks_abstract(record):
        return NO_ABSTRACT
    if names_other_language(record.language) or is_other_language(record.abstract):
        return OTHER_LANGUAGE
    return ""


def in_chunks(
    model: Triage, records: Sequence[Record], progress: Progress
) -> Iterator[list[Document]]:
    for start in range(0, len(records), _CHUNK):
        progress(start / len(records), f"scoring {count(len(records), 'paper')}")
        yield model.encode(records[start : start + _CHUNK])
    progress(1.0)


def telling_sentence(document: Document, evidence: Evidence) -> int:
    """Give the place of the sentence that raised the score most."""
    return int(np.argmax(np.where(document.lengths > 0, evidence.weights, -np.inf)))


def why_of(document: Document, evidence: Evidence) -> str:
    text, (start, end) = document.sentences[telling_sentence(document, evidence)]
    return text[start:end]


def _describe_kept(ranked: Sequence[RankedRecord]) -> str:
    kept = sum(record.keep for record in ranked)
    share = f" ({percent(kept / len(ranked))})" if ranked else ""
    return f"Keep {kept:,} of {count(len(ranked), 'paper')}{share}; skip {len(ranked) - kept:,}."


def _describe_rules(rules: Sequence[Rule], matches: Mask, before: Mask, after: Mask) -> str:
    if not rules:
        return ""
    text = (
        f"The rules matched {count(int(matches.any(axis=1).sum()), 'paper')}: they keep "
        f"{(after & ~before).sum():,} that the model skips, and skip {(before & ~after).sum():,} "
        "that it keeps."
    )
    if idle := [str(rule.line) for i, rule in enumerate(rules) if not matches[:, i].any()]:
        text += f" Nothing matched line {', '.join(idle)}."
    if (before & ~after).any():
        text += " The recall promise does not cover papers that a rule skips."
    return text


def _describe_unsure(ranked: Sequence[RankedRecord]) -> str:
    doubtful = [record for record in ranked if record.unsure]
    if not doubtful:
        return ""
    kinds = (NO_ABSTRACT, OTHER_LANGUAGE)
    tally = {kind: sum(record.unsure == kind for record in doubtful) for kind in kinds}
    causes = ", ".join(f"{kind}: {number:,}" for kind, number in tally.items() if number)
    skipped = sum(not record.keep for record in doubtful)
    fate = f"Skipped among them: {skipped:,}; --keep-unsure keeps all." if skipped else "All kept."
    return f"Marked as unsure: {count(len(doubtful), 'paper')} ({causes}). {fate}"
