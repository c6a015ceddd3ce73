"""Lets the labels choose the linear model's penalty, and how much each kind of feature counts.

The preset holds unless a change does clearly better on held-out papers. Following every small gain
ranks worse, and would flatter the held-out scores that set the cut-off. Several topics
choose together, from their mean loss, and among fewer changes, since each costs more to try.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.models.linear import Linear
from pubsift.models.shared.base import Examples, Floats, Mask
from pubsift.models.shared.field_model import WEIGHT_OF, FieldModel, FieldScorer
from pubsift.models.shared.linear_features import LinearFeatures
from pubsift.models.shared.regression import held_out_logits
from pubsift.progress import Progress
from pubsift.triage.training.blend import losses

_Choices = Mapping[str, Sequence[float]]

_TEXT_CHOICES: _Choices = {
    "c": (1.0, 16.0),
    "subword_weight": (0.3, 1.4),
    "title_weight": (0.2, 1.1),
    "vector_weight": (0.15, 0.9),
    "focus_weight": (0.7, 1.6),
    "encoder_weight": (0.3, 1.5),
}
_TOPICS_PRESET: dict[str, Any] = {"c": 16.0, "focus_weight": 0.35}
_TOPICS_CHOICES = {"c": (4.0,), "focus_weight": (0.0, 1.0)}
_FIELD_CHOICES = (0.0, 1.5)
_STANDARD_ERRORS = 2.0  # by which a change must lower the held-out loss
_ROUNDS = 2  # each makes the one best change
_FOLDS, _TOPICS_FOLDS = 4, 2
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
    settings, choices, number = model.settings, _TEXT_CHOICES, _FOLDS
    if examples.columns.shape[1] > 1:
        settings = replace(settings, **{n: v for n, v in _TOPICS_PRESET.items() if n not in fixed})
        choices, number = _TOPICS_CHOICES, _TOPICS_FOLDS
    if examples.rarer.max() < _FEWEST:
        return settings
    sample = _sample(examples.columns)
    examples = examples.where(sample)
    folds = [slices[sample] % number == fold for fold in range(number)]
    reading, *rounds = progress.split([("", 0.2 * model.cost), *[("", 1)] * _ROUNDS])
    features = model.features(examples.documents, reading)

    text_logits = cache(partial(_text_logits, features, examples.columns, folds))
    logits = text_logits(settings)
    for part in rounds:
        tried = [(0.0, settings, logits)]
        others = list(_variations(settings, choices, fixed))
        for place, other in enumerate(others):
            part(place / len(others))
            theirs = text_logits(other)
            tried.append((_sure_gain(examples.columns, logits, theirs), other, theirs))
        gain, settings, logits = max(tried, key=lambda trial: trial[0])
        if not gain:
            break

    for name in sorted(set(WEIGHT_OF.values()).difference(fixed)):
        weight: Any = _field_weight(name, getattr(settings, name), logits, examples, folds)
        settings = replace(settings, **{name: weight})
    progress(1.0)
    return settings


def _sample(targets: Floats) -> Mask:
    chosen, rng = np.zeros(len(targets), bool), np.random.default_rng(0)
    for column in targets.T:
        for label in (0, 1):
            papers = rng.permutation(np.flatnonzero(column == label))
            chosen[papers[: _MOST // targets.shape[1]]] = True
    return chosen


def _variations(settings: Any, choices: _Choices, fixed: Collection[str]) -> Iterator[Any]:
    for name, values in choices.items():
        if hasattr(settings, name) and name not in fixed:
            others = (value for value in values if value != getattr(settings, name))
            yield from (replace(settings, **{name: value}) for value in others)


def _text_logits(
    features: LinearFeatures, targets: Floats, folds: list[Mask], settings: Any
) -> Floats:
    logits = np.zeros(targets.shape)
    for held in folds:
        blocks = list(features.blocks(settings, targets, ~held).values())
        logits[held] = held_out_logits(blocks, targets, settings.c, held)
    return logits


def _field_weight(
    name: str, preset: float, text: Floats, examples: Examples, folds: list[Mask]
) -> float:
    """Judge it only on the papers that have the field, so that having it earns nothing."""
    added = np.zeros(text.shape)
    for held in folds:
        scorer = FieldScorer(FieldModel.fit(examples.where(~held), {name: 1.0}))
        added[held] = scorer.logits(examples.where(held).documents)
    targets, usual = np.where(added != 0, examples.columns, np.nan), text + preset * added
    gains = {weight: _sure_gain(targets, usual, text + weight * added) for weight in _FIELD_CHOICES}
    best = max(gains, key=lambda weight: gains[weight])
    return best if gains[best] > 0 else preset


def _sure_gain(targets: Floats, before: Floats, after: Floats) -> float:
    gains, counted = np.zeros(len(targets)), np.zeros(len(targets), bool)
    for column, old, new in zip(targets.T, before.T, after.T, strict=True):
        judged = np.isfinite(column)
        if np.bincount(labels := column[judged] > 0.5, minlength=2).min() >= _FEWEST:
            gains[judged] += losses(old[judged], labels) - losses(new[judged], labels)
            counted |= judged
    if not len(gains := gains[counted]):
        return 0.0
    return float(gains.mean() - _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)))
