"""Lets the labels choose the linear model's penalty, and how much each kind of feature counts.

The preset holds unless a change does clearly better on held-out papers. Following every small gain
ranks worse, and would flatter the held-out scores that set the cut-off.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.models.linear import Linear
from pubsift.models.shared.base import Examples, Floats, Mask
from pubsift.models.shared.field_model import WEIGHT_OF, FieldModel
from pubsift.models.shared.linear_features import LinearFeatures
from pubsift.models.shared.regression import held_out_logits
from pubsift.progress import Progress
from pubsift.triage.training.blend import losses

_TEXT_CHOICES = {
    "c": (1.0, 16.0),
    "subword_weight": (0.3, 1.4),
    "title_weight": (0.2, 1.1),
    "vector_weight": (0.15, 0.9),
    "focus_weight": (0.7, 1.6),
    "encoder_weight": (0.3, 1.5),
}
_FIELD_CHOICES = (0.0, 1.5)
_STANDARD_ERRORS = 2.0  # by which a change must lower the held-out loss
_ROUNDS = 2  # each makes the one best change
_FOLDS = 4
_FEWEST = 8  # papers of each class
_MOST = 1500  # of each class; more would cost time, and change no choice


def chosen_settings(
    model: Linear,
    examples: Examples,
    slices: NDArray[np.int64],
    fixed: Collection[str],
    progress: Progress,
) -> Any:
    """Give the model's settings, with those that are not `fixed` changed where that helps."""
    if np.bincount(examples.labels, minlength=2).min() < _FEWEST:
        return model.settings
    sample = _sample(examples.labels)
    examples = examples.where(sample)
    folds = [slices[sample] % _FOLDS == fold for fold in range(_FOLDS)]
    reading, *rounds = progress.split([("", 0.2 * model.cost), *[("", 1)] * _ROUNDS])
    features, settings = model.features(examples.documents, reading), model.settings

    logits = _text_logits(features, settings, examples, folds)
    for part in rounds:
        tried = [(0.0, settings, logits)]
        others = list(_variations(settings, fixed))
        for place, other in enumerate(others):
            part(place / len(others))
            theirs = _text_logits(features, other, examples, folds)
            tried.append((_sure_gain(examples.labels, logits, theirs), other, theirs))
        gain, settings, logits = max(tried, key=lambda trial: trial[0])
        if not gain:
            break

    for name in sorted(set(WEIGHT_OF.values()).difference(fixed)):
        weight: Any = _field_weight(name, getattr(settings, name), logits, examples, folds)
        settings = replace(settings, **{name: weight})
    progress(1.0)
    return settings


def _sample(labels: Mask) -> Mask:
    chosen, rng = np.zeros(len(labels), bool), np.random.default_rng(0)
    for label in (False, True):
        chosen[rng.permutation(np.flatnonzero(labels == label))[:_MOST]] = True
    return chosen


def _variations(settings: Any, fixed: Collection[str]) -> Iterator[Any]:
    for name, values in _TEXT_CHOICES.items():
        if hasattr(settings, name) and name not in fixed:
            others = (value for value in values if value != getattr(settings, name))
            yield from (replace(settings, **{name: value}) for value in others)


def _text_logits(
    features: LinearFeatures, settings: Any, examples: Examples, folds: list[Mask]
) -> Floats:
    logits, targets = np.zeros(len(examples)), examples.targets
    for held in folds:
        blocks = list(features.blocks(settings, targets, ~held).values())
        logits[held] = held_out_logits(blocks, targets, settings.c, held)
    return logits


def _field_weight(
    name: str, preset: float, text: Floats, examples: Examples, folds: list[Mask]
) -> float:
    """Judge it only on the papers that have the field, so that having it earns nothing."""
    added = np.zeros(len(examples))
    for held in folds:
        model = FieldModel.fit(examples.where(~held), {name: 1.0})
        added[held] = model.logits(examples.where(held).documents)
    having = added != 0
    labels, text, added = examples.labels[having], text[having], added[having]
    if np.bincount(labels, minlength=2).min() < _FEWEST:
        return preset
    gains = {w: _sure_gain(labels, text + preset * added, text + w * added) for w in _FIELD_CHOICES}
    best = max(gains, key=lambda weight: gains[weight])
    return best if gains[best] > 0 else preset


def _sure_gain(labels: Mask, before: Floats, after: Floats) -> float:
    gains = losses(before, labels) - losses(after, labels)
    return float(gains.mean() - _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)))
