"""A cheap first stage that spares a costly model the papers which it would not keep anyway."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pubsift.models.linear import Linear
from pubsift.models.shared.base import Floats, Mask, Together, as_one
from pubsift.text.vocabulary import Document
from pubsift.triage.cutoff import CutOff, HeldOut, relevant_needed
from pubsift.triage.model import Triage
from pubsift.triage.topics import TopicModels

KEPT = 0.99  # of the relevant papers that the full model keeps
_FEWEST = 10
_DEVIATIONS = 3.0


@dataclass(frozen=True)
class Cascade:
    stage: Together  # of each topic's linear model, on the text alone
    thresholds: Floats  # of their own log-odds
    # They cost the full model little, and have a cut-off of their own there.
    passes_titles: bool
    passes_bodies: bool  # which the stage can't read, and the full model can

    def margins(self, documents: Sequence[Document]) -> Floats:
        """Give how far each paper is above the threshold, in the topic where that is most."""
        margins: Floats = (self.stage.score(documents) - self.thresholds).max(axis=1)
        return margins

    def passes(self, documents: Sequence[Document], margins: Floats) -> Mask:
        """Say which go on to the full model."""
        titles = np.array([self.passes_titles and d.is_bare for d in documents], bool)
        bodies = np.array([self.passes_bodies and bool(d.body) for d in documents], bool)
        return np.asarray(titles | bodies | (margins >= 0))

    @classmethod
    def of(cls, models: TopicModels, cuts: Sequence[CutOff]) -> "Cascade | None":
        """Give None where there is nothing to spare, or too little to set a threshold from."""
        if not any(map(_is_costly, models.triages)):
            return None
        thresholds = np.array(list(map(_threshold, models.triages, cuts)))
        if not np.isfinite(thresholds).all():
            return None
        stages = [_first_stage(model).text_only() for model in models.triages]
        has_titles = models.triages[0].titles is not None
        return cls(as_one(stages), thresholds, has_titles, models.reads_bodies)


def _first_stage(model: Triage) -> Linear:
    stage = model.members[0].models[0]
    assert isinstance(stage, Linear)
    return stage


def _is_costly(model: Triage) -> bool:
    names = [member.name for member in model.voters]
    return _first_stage(model).settings.entities or names != [model.members[0].name]


def _threshold(model: Triage, cut: CutOff) -> float:
    first = model.members[0]
    if _first_stage(model).settings.entities:
        if first.untagged is None:
            return -math.inf
        scores = first.untagged
    else:
        scores = first.held_out - (0 if first.from_fields is None else first.from_fields)
    # A paper that no network held out may be one that it would keep, so it counts too.
    highest = np.maximum(model.held_out_abstract_logits, model.held_out_text_logits)
    wanted = model.labels & model.counted & ~(highest < cut.logit)
    scores = scores[wanted & np.isfinite(scores)]
    if len(scores) < _FEWEST or cut.logit == -math.inf:
        return -math.inf
    threshold = HeldOut(np.ones(len(scores), bool), scores).for_recall(KEPT).logit
    if len(scores) < relevant_needed(KEPT):  # too few to vouch for it, so leave a margin
        return min(threshold, float(scores.mean() - _DEVIATIONS * scores.std(ddof=1)))
    return threshold
