"""A cheap first stage that spares a costly model the papers which it would not keep anyway."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pubsift.models.linear import Linear
from pubsift.models.shared.base import Floats, Mask
from pubsift.text.vocabulary import Document
from pubsift.triage.cutoff import CutOff, HeldOut, relevant_needed
from pubsift.triage.model import Triage

KEPT = 0.99  # of the relevant papers that the full model keeps
_FEWEST = 10
_DEVIATIONS = 3.0


@dataclass(frozen=True)
class Cascade:
    stage: Linear
    threshold: float  # of the stage's own log-odds
    # They cost the full model little, and have a cut-off of their own there.
    passes_titles: bool

    def passes(self, documents: Sequence[Document], scores: Floats) -> Mask:
        """Say which go on to the full model, from the stage's `scores` of them."""
        titles = np.array([self.passes_titles and d.is_bare for d in documents], bool)
        return np.asarray(titles | (scores >= self.threshold))

    @classmethod
    def of(cls, model: Triage, cut: CutOff) -> "Cascade | None":
        """Give None where there is nothing to spare, or too little to set a threshold from."""
        first = model.members[0]
        stage, scores = first.models[0], first.held_out
        assert isinstance(stage, Linear)
        if stage.settings.entities:
            if first.untagged is None:
                return None
            scores = first.untagged
        elif [member.name for member in model.voters] == [first.name]:
            return None
        elif first.from_fields is not None:
            scores = scores - first.from_fields
        # A paper that no network held out may be one that it would keep, so it counts too.
        highest = np.maximum(model.held_out_logits, model.held_out_text_logits)
        wanted = model.labels & model.counted & ~(highest < cut.logit)
        scores = scores[wanted & np.isfinite(scores)]
        if len(scores) < _FEWEST or cut.logit == -math.inf:
            return None
        threshold = HeldOut(np.ones(len(scores), bool), scores).for_recall(KEPT).logit
        if len(scores) < relevant_needed(KEPT):  # too few to vouch for it, so leave a margin
            threshold = min(threshold, float(scores.mean() - _DEVIATIONS * scores.std(ddof=1)))
        return cls(stage.text_only(), threshold, model.titles is not None)
