"""Scores new papers, orders them, and marks each to keep or to skip."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import compress
from typing import Any, overload

import numpy as np

from pubsift.errors import PubsiftError
from pubsift.formats.cleaning.fields import named_cells
from pubsift.formats.cleaning.values import names_other_language
from pubsift.models.shared.base import Evidence, Floats, Mask, TopicEvidence
from pubsift.progress import Progress
from pubsift.record import RankedRecord, Record, is_verdict_field
from pubsift.text.language import is_other_language
from pubsift.text.placeholders import is_missing
from pubsift.text.vocabulary import Document
from pubsift.triage.cutoff import CutOff
from pubsift.triage.keep_decisions import Verdicts
from pubsift.triage.model import Triage
from pubsift.triage.passages import as_scores, describe_bodies, with_passages
from pubsift.triage.rules import Rule, absent_fields, match
from pubsift.triage.summary import describe_cuts, describe_prevalence
from pubsift.triage.topics import TopicModels, cuts_for
from pubsift.wording import count, for_caller, percent

log = logging.getLogger(__name__)

NO_ABSTRACT = "no abstract"
OTHER_LANGUAGE = "not in English"

_CHUNK, _CHUNK_WITH_BODIES = 512, 64


@dataclass(frozen=True)
class Ranking(Sequence[RankedRecord]):
    """Papers, best first. `summary` says how many are kept, and on what conditions."""

    records: list[RankedRecord]
    summary: str
    warnings: list[str]  # of papers unlike the training ones, and of fields that are mostly absent
    topics: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # of the records, in the input
    frame_index: Any = field(default=None, compare=False)  # of an input that was a DataFrame

    @property
    def kept(self) -> list[RankedRecord]:
        return [record for record in self.records if record.keep]

    def to_pandas(self) -> Any:
        """Give a DataFrame, best first. Each row has the index that its paper had in the input."""
        try:
            import pandas as pd
        except ImportError:
            raise PubsiftError("to_pandas needs pandas: pip install 'pubsift[pandas]'") from None
        index = self.places if self.frame_index is None else self.frame_index[self.places]
        columns = None if self.records else list(named_cells(RankedRecord.blank(self.topics)))
        frame = pd.DataFrame(list(map(named_cells, self.records)), index, columns)
        return frame.assign(score=[record.score for record in self.records])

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


def score_all(models: TopicModels, records: Sequence[Record], progress: Progress) -> Floats:
    """Give [papers, topics] log-odds."""
    parts = [models.logits(documents) for documents in in_chunks(models, records, progress)]
    return np.concatenate([np.zeros((0, len(models.by_name))), *parts])


def rank(
    models: TopicModels,
    records: Sequence[Record],
    cut_offs: Sequence[CutOff],
    prevalence: float | None,
    keep_unsure: bool,
    rules: Sequence[Rule],
    progress: Progress,
) -> Ranking:
    warnings = list(map(for_caller, [*models.warnings(records), *absent_fields(rules, records)]))
    for warning in warnings:
        log.warning("%s", warning)
    topics, values, reasons, passages = list(models.by_name), [], [], []
    for documents in in_chunks(models, records, progress):
        for document, evidence in zip(documents, models.weigh_sentences(documents), strict=True):
            values.append(evidence.logits)
            whys, best = with_passages(models, document, whys_of(document, evidence))
            reasons.append(whys)
            passages.append(as_scores(best, models, prevalence))
    logits, doubts = np.reshape(values, (len(records), len(topics))), list(map(unsure, records))
    rescued = np.array([keep_unsure and bool(doubt) for doubt in doubts], bool)
    matches = match(rules, records, models.vocabulary)
    cuts = cuts_for(cut_offs, bare_titles(records))
    each = Verdicts.by_topic(topics, logits, cuts, rescued, rules, matches)
    verdicts, keeps = Verdicts.best_of(each), np.column_stack([one.keep for one in each]).tolist()
    scores = models.probabilities(np.column_stack([one.logits for one in each]), prevalence)

    ranked, order = [], verdicts.order(records).tolist()
    for place, i in enumerate(order, start=1):
        matched = list(compress(rules, matches[i]))
        whys = [
            " ".join([*(f"[rule, {rule}]" for rule in matched if rule.is_for(topic)), reason])
            for topic, reason in zip(topics, reasons[i], strict=True)
        ]
        own = scores[i].tolist(), keeps[i], whys, passages[i]
        ranked.append(with_verdict(records[i], place, doubts[i], models.names, *own))
    lines = [
        _describe_kept(ranked, models.names),
        describe_cuts(models, cut_offs),
        describe_bodies(models, sum(bool(record.body) for record in records), len(records)),
        _describe_rules(rules, matches, (logits >= cuts).any(axis=1) | rescued, verdicts.keep),
        describe_prevalence(models, prevalence),
        _describe_unsure(ranked),
    ]
    summary = for_caller("\n".join(filter(None, lines)))
    return Ranking(ranked, summary, warnings, models.names, order)


def with_verdict(
    record: Record,
    rank: int,
    unsure: str,
    topics: Sequence[str],
    scores: list[float],
    keeps: Sequence[bool],
    whys: Sequence[str],
    passages: Sequence[dict[str, Any]] = (),
) -> RankedRecord:
    """`scores`, `keeps` and `whys` have a value for each topic, or just one where there is none."""
    own = {part.name: getattr(record, part.name) for part in fields(Record)}
    own["passages"] = list(passages)
    if record.was_ranked:  # otherwise a "score" or a "keep" is the user's own, and stays
        own["extra"] = {k: v for k, v in record.extra.items() if not is_verdict_field(k)}
    if topics:
        own["scores"], own["whys"] = (dict(zip(topics, v, strict=True)) for v in (scores, whys))
        own["kept_for"] = list(compress(topics, keeps))
    why = whys[scores.index(score := max(scores))]
    return RankedRecord(**own, rank=rank, score=score, keep=any(keeps), unsure=unsure, why=why)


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
    model: Triage | TopicModels, records: Sequence[Record], progress: Progress
) -> Iterator[list[Document]]:
    size = _CHUNK_WITH_BODIES if any(record.body for record in records) else _CHUNK
    for start in range(0, len(records), size):
        progress(start / len(records), f"scoring {count(len(records), 'paper')}")
        yield model.encode(records[start : start + size])
    progress(1.0)


def telling_sentence(document: Document, evidence: Evidence) -> int:
    """Give the place of the sentence that raised the score most."""
    return int(np.argmax(np.where(document.lengths > 0, evidence.weights, -np.inf)))


def whys_of(document: Document, evidence: TopicEvidence) -> list[str]:
    """Give that sentence for each topic."""
    places = np.where(document.lengths[:, None] > 0, evidence.weights, -np.inf).argmax(axis=0)
    sentences = map(document.sentences.__getitem__, places.tolist())
    return [text[start:end] for text, (start, end) in sentences]


def _describe_kept(ranked: Sequence[RankedRecord], topics: Sequence[str]) -> str:
    kept = sum(record.keep for record in ranked)
    share = f" ({percent(kept / len(ranked))})" if ranked else ""
    text = f"Keep {kept:,} of {count(len(ranked), 'paper')}{share}; skip {len(ranked) - kept:,}."
    tally = Counter(topic for record in ranked for topic in record.kept_for)
    return f"{text}\n{describe_tally(tally, topics)}" if topics else text


def describe_tally(kept: Mapping[str, int], topics: Sequence[str]) -> str:
    return f"Kept for each topic: {'; '.join(f'{t} {kept.get(t, 0):,}' for t in topics)}."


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
