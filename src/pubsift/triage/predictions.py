"""A model's verdicts on a set of papers, for all its topics, from scoring each paper once."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pubsift.formats.cleaning.topic_cells import topic_key
from pubsift.models.shared.base import Floats, Mask
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.triage.cutoff import CutOff
from pubsift.triage.keep_decisions import Verdicts, tie_breaker
from pubsift.triage.outcome import Outcome
from pubsift.triage.ranking import bare_titles, score_all, unsure
from pubsift.triage.rules import Rule, match
from pubsift.triage.topics import TopicModels, cuts_for
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, for_caller

log = logging.getLogger(__name__)

_TIER = 1e4  # more than any log-odds, and the same for all topics, so that they can be pooled

Judged = NDArray[np.int8]  # for each paper: 1, 0 or `NOT_JUDGED`


@dataclass(frozen=True)
class Predictions:
    models: TopicModels
    records: Sequence[Record]
    cut_offs: dict[str, CutOff]
    rules: Sequence[Rule]
    logits: Floats  # [papers, topics]
    cuts: Floats  # [papers, topics]
    rescued: Mask
    matches: Mask  # [papers, rules]

    @classmethod
    def of(
        cls,
        models: TopicModels,
        records: Sequence[Record],
        cut_offs: Sequence[CutOff],
        keep_unsure: bool,
        rules: Sequence[Rule],
        progress: Progress,
    ) -> "Predictions":
        _warn_of_bodies(models, records)
        spelling = {topic_key(name): name for name in models.names}
        rules = [replace(r, topic=spelling.get(topic_key(r.topic), r.topic)) for r in rules]
        return cls(
            models,
            records,
            dict(zip(models.by_name, cut_offs, strict=True)),
            rules,
            score_all(models, records, progress),
            cuts_for(cut_offs, bare_titles(records)),
            np.array([keep_unsure and bool(unsure(record)) for record in records], bool),
            match(rules, records, models.vocabulary),
        )

    def verdicts(self, topic: str, only_rules: Sequence[int] | None = None) -> Verdicts:
        chosen = list(range(len(self.rules)) if only_rules is None else only_rules)
        column = [list(self.cut_offs).index(topic)]
        return Verdicts.by_topic(
            [topic],
            self.logits[:, column],
            self.cuts[:, column],
            self.rescued,
            [self.rules[place] for place in chosen],
            self.matches[:, chosen],
        )[0]

    def outcome(
        self, topic: str, judged: Judged, only_rules: Sequence[int] | None = None
    ) -> Outcome:
        verdicts, places = self.verdicts(topic, only_rules), np.flatnonzero(judged != NOT_JUDGED)
        merit, kept = (verdicts.logits - _TIER * verdicts.tiers)[places], verdicts.keep[places]
        return Outcome(judged[places] == 1, merit, kept, self._ties[places], places, len(judged))

    @cached_property
    def seen(self) -> Mask:
        """Which papers were in the training data."""
        return np.array(list(map(self.models.triages[0].has_seen, self.records)), bool)

    @cached_property
    def _ties(self) -> NDArray[np.uint64]:
        return np.array([tie_breaker(record.id) for record in self.records], np.uint64)


def _warn_of_bodies(models: TopicModels, records: Sequence[Record]) -> None:
    bodies = sum(bool(record.body) for record in records)
    if bodies and not models.reads_bodies:
        log.warning(
            "%s came with a full text, but the model scores titles and abstracts alone.",
            count(bodies, "paper"),
        )
    elif models.reads_bodies and not bodies:
        lack = "The model reads full texts, but no paper came with one; --full-text fetches some."
        log.warning("%s", for_caller(lack))
