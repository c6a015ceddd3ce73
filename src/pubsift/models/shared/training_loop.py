"""The one training loop for all networks."""

import copy
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, f1_score, log_loss
from torch import Tensor, nn

from pubsift.models.shared.base import Examples
from pubsift.models.shared.device import half_precision, repeatable
from pubsift.models.shared.layers import randomness
from pubsift.models.shared.settings import setting
from pubsift.progress import Progress
from pubsift.text.vocabulary import Document

log = logging.getLogger(__name__)

MakeBatch = Callable[[Sequence[Document]], Any]

# An epoch takes at most this many papers of the larger class for each of the smaller, drawn anew
# each time. Without it, most batches at 1% relevant would hold no relevant paper.
_MOST_IMBALANCE = 5
_FEWEST_STEPS = 16  # in an epoch; a small set gets smaller batches
_SMALLEST_BATCH = 4
_FEWEST_TO_STOP_ON = 15  # held-out papers of each class; with fewer, the best epoch is mere luck
_WARM_UP = 0.1  # the share of fine-tuning over which the learning rate rises; then it falls
_SORTED_BATCHES = 16  # papers are sorted by length within runs of this many batches


@dataclass(frozen=True)
class TrainingSettings:
    learning_rate: float = setting(0.002, 1e-6, 1)
    batch_size: int = setting(32, 1, 4096)
    l2: float = setting(0.0, 0, 1)
    clip: float = setting(5.0, 1e-3, 1e6)
    epochs: int = setting(10, 1, 1000)
    patience: int = setting(2, 1, 1000)
    stop_on: Literal["average_precision", "f1"] = "average_precision"
    averaging: float = setting(
        1.0, 0, 100
    )  # the weights kept are a moving average over these epochs
    held_out: float = setting(0.2, 0.05, 0.5)  # the share that each network does not learn from
    abstract_dropout: float = setting(0.1, 0, 1)  # the share of papers shown as bare titles


def train_network(
    network: nn.Module,
    make_batch: MakeBatch,
    examples: Examples,
    held_out: Examples | None,
    settings: TrainingSettings,
    seed: int,
    progress: Progress,
    on_epoch: Callable[[float], None],
    fine_tuning: bool = False,
) -> None:
    """Leave `network` with the weights of its best epoch on `held_out`, or else of its last.

    Fine-tuning has mixed precision, batches of like lengths, and a rate that rises and falls.
    """
    if held_out and held_out.rarer.sum() < _FEWEST_TO_STOP_ON:
        held_out = None
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    device = trained[0].device
    optimiser = torch.optim.Adam(trained, settings.learning_rate, weight_decay=settings.l2)
    average = copy.deepcopy(network).eval()
    best, best_epoch, best_state, step = (-math.inf, -math.inf), 0, network.state_dict(), 0

    order = np.random.default_rng(seed)
    randomness.set(torch.Generator(device).manual_seed(seed))
    half = half_precision(device) if fine_tuning else None
    mixed = partial(torch.autocast, device.type, half, enabled=half is not None)
    scaler = torch.GradScaler(device.type, enabled=half is torch.float16)
    lengths = np.array([len(d.text) for d in examples.documents]) if fine_tuning else None
    targets = torch.as_tensor(examples.targets, dtype=torch.float32, device=device)
    emphasis = _emphasis(targets)

    with repeatable(device):
        for epoch in range(settings.epochs):
            batches = draw_batches(examples.labels, settings.batch_size, order, lengths)
            for place, chosen in enumerate(batches):
                done = (epoch + place / len(batches)) / settings.epochs
                progress(done, f"epoch {epoch + 1} on {device.type.upper()}")
                if fine_tuning:
                    at = done + 0.5 / len(batches) / settings.epochs
                    share = min(at / _WARM_UP, (1 - at) / (1 - _WARM_UP))
                    optimiser.param_groups[0]["lr"] = share * settings.learning_rate
                documents = [examples.documents[i] for i in chosen]
                with mixed():
                    logits = network(make_batch(_some_bare(documents, settings, order)))
                optimiser.zero_grad()
                loss = _loss(logits, targets[chosen], emphasis)
                torch.autograd.backward(scaler.scale(loss))
                scaler.unscale_(optimiser)
                nn.utils.clip_grad_norm_(trained, settings.clip)
                scaler.step(optimiser)
                scaler.update()
                step += 1
                # The reach grows from nothing, so that the random start leaves no trace.
                _move(
                    average, network, 1 / max(1, min(settings.averaging * len(batches), step / 4))
                )

            with mixed():
                merit = _merit(average, make_batch, held_out, settings) if held_out else (epoch, 0)
            log.debug("epoch %d: held-out %s %.4f", epoch + 1, settings.stop_on, merit[0])
            if held_out:
                on_epoch(merit[0])
            if merit > best:
                best, best_epoch, best_state = merit, epoch, copy.deepcopy(average.state_dict())
            elif epoch - best_epoch >= settings.patience:
                break
    network.load_state_dict(best_state)
    progress(1.0)


def draw_batches(
    labels: NDArray[np.bool_],
    batch_size: int,
    order: np.random.Generator,
    lengths: NDArray[np.int64] | None,
) -> list[NDArray[np.int64]]:
    if labels.ndim == 1:
        fewer, more = sorted([np.flatnonzero(labels), np.flatnonzero(~labels)], key=len)
    else:  # of several topics, only the papers that have none are thinned out
        fewer, more = np.flatnonzero(labels.any(axis=1)), np.flatnonzero(~labels.any(axis=1))
    chosen = np.concatenate([fewer, order.permutation(more)[: _MOST_IMBALANCE * len(fewer)]])
    size = min(batch_size, max(_SMALLEST_BATCH, len(chosen) // _FEWEST_STEPS))
    chosen, number = order.permutation(chosen), math.ceil(len(chosen) / size)
    if lengths is None:
        return np.array_split(chosen, number)
    runs = np.arange(len(chosen)) // (_SORTED_BATCHES * size)
    batches = np.array_split(chosen[np.lexsort((lengths[chosen], runs))], number)
    return [batches[place] for place in order.permutation(number)]


def _emphasis(targets: Tensor) -> Tensor | None:
    """Give the weight of each topic's relevant papers, since no draw can balance all topics."""
    if targets.ndim == 1:
        return None
    return ((1 - targets).nansum(dim=0) / targets.nansum(dim=0).clamp(1)).sqrt().clamp(1)


def _loss(logits: Tensor, targets: Tensor, emphasis: Tensor | None) -> Tensor:
    """A NaN target, of a paper that is not judged for a topic, teaches nothing."""
    return nn.functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), targets.isfinite().to(targets.dtype), pos_weight=emphasis
    )


def _some_bare(
    documents: list[Document], settings: TrainingSettings, order: np.random.Generator
) -> list[Document]:
    if not settings.abstract_dropout:
        return documents
    bare = order.random(len(documents)) < settings.abstract_dropout
    return [d.title_alone() if b and d.title else d for d, b in zip(documents, bare, strict=True)]


def _move(average: nn.Module, network: nn.Module, share: float) -> None:
    with torch.no_grad():
        for mean, value in zip(average.parameters(), network.parameters(), strict=True):
            if value.requires_grad:
                mean.lerp_(value, share)


def _merit(
    network: nn.Module, make_batch: MakeBatch, held_out: Examples, settings: TrainingSettings
) -> tuple[float, float]:
    """Give the measure to stop on, and the loss to settle its ties."""
    documents, size = held_out.documents, 2 * settings.batch_size
    with torch.inference_mode():
        parts: list[Tensor] = [
            network(make_batch(documents[start : start + size]))
            for start in range(0, len(documents), size)
        ]
    scores = torch.cat(parts).cpu().double().sigmoid().numpy()
    scores = np.nan_to_num(scores, nan=0.5)  # a network that has diverged knows nothing
    measures, losses = [], []
    for targets, own in zip(held_out.columns.T, scores.reshape(len(scores), -1).T, strict=True):
        labels, own = targets[np.isfinite(targets)] > 0.5, own[np.isfinite(targets)]
        if labels.any():
            by_f1 = settings.stop_on == "f1"
            measures.append(
                f1_score(labels, own >= 0.5) if by_f1 else average_precision_score(labels, own)
            )
            losses.append(log_loss(labels, own, labels=[False, True]))
    return float(np.mean(measures)), -float(np.mean(losses))
