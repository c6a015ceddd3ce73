"""Finds the training labels that held-out scores say are probably wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from pubsift.triage.model import Member
from pubsift.triage.training.blend import Blend, calibrate
from pubsift.triage.training.dataset import TrainingSet

_MOST = 25
_LEAST_CHANCE = 0.9  # that the label is wrong


def label_errors(
    papers: TrainingSet, members: Sequence[Member], blend: Blend
) -> list[dict[str, Any]]:
    """Give the worst first. The linear first stage speaks for papers that no network held out."""
    scores = {member.name: member.held_out for member in members}
    first, counted = members[0], papers.counted
    fallback = calibrate({first.name: first.held_out[counted]}, papers.labels[counted])
    logits = blend.logits(scores)
    logits = np.where(np.isfinite(logits), logits, fallback.logits(scores))
    # Take the milder of the true prevalence and an even one, since a rare class always scores low.
    share = papers.labels[counted].mean()
    even = logits - np.log(share / (1 - share))
    against = np.where(papers.labels, -np.maximum(logits, even), np.minimum(logits, even))
    chance = np.where(papers.background, 0, expit(against))
    return [
        {
            "id": papers.records[i].id,
            "title": papers.records[i].title[:300],
            "label": int(papers.labels[i]),
            "score": round(float(expit(logits[i])), 4),
        }
        for i in np.argsort(-chance, kind="stable")[:_MOST]
        if chance[i] >= _LEAST_CHANCE
    ]
