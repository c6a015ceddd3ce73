"""Replays a finished review, as though its papers were screened on the page."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np

from pubsift.progress import SILENT, Progress
from pubsift.review.order.features import Float32s
from pubsift.review.order.sampling import with_sample
from pubsift.review.order.scorers import Learner, Mask
from pubsift.review.stopping import Aim, Reading, first_stop
from pubsift.triage.metrics import screening_loss, work_saved
from pubsift.wording import count, percent

# A model is learnt after each paper, and once this many are read after every second, and so on:
# else the time would grow with the square of the size. A quick reader outpaces the page likewise.
PACE = 500


def starting_pair(labels: Sequence[int], seed: int) -> list[int]:
    random = np.random.default_rng(seed)
    return [int(random.choice(np.flatnonzero(np.array(labels) == label))) for label in (1, 0)]


def replay(
    learner: Learner,
    judge: Callable[[int], int],
    known: Sequence[int],
    is_unsure: Mask,
    pace: int = PACE,
    progress: Progress = SILENT,
    answers: Float32s | None = None,
) -> list[int]:
    """Give the reading order. `judge` is asked for a paper's label once it has been picked."""
    labels, papers = {row: judge(row) for row in known}, len(learner.features)
    while len(labels) < papers:
        progress(len(labels) / papers, f"reading {count(papers, 'paper')}")
        read = list(labels)[len(known) :]
        reading = Reading(
            [labels[row] for row in read], papers - len(known), is_unsure[read].tolist()
        )
        rows, _ = with_sample(learner, learner.learn(labels, answers), labels, is_unsure, reading)
        unread = (row for row in rows.tolist() if row not in labels)
        for row in list(islice(unread, 1 + len(labels) // pace)):
            labels[row] = judge(row)
    return list(labels)


@dataclass(frozen=True)
class Simulation:
    """`order` has places in the input. `stopped_at` counts the starting papers too."""

    papers: int
    relevant: int
    loss: float
    wss95: float
    stopped_at: int
    recall_at_stop: float
    work_saved_at_stop: float
    target_recall: float
    confidence: float
    order: list[int]
    labels: list[int]  # in reading order
    missed: int | None = None  # the aim, in place of `target_recall`

    @classmethod
    def of(
        cls, order: list[int], labels: list[int], unsure: list[bool], known: int, aim: Aim
    ) -> "Simulation":
        found, falling = np.array(labels, bool), -np.arange(len(labels), dtype=np.float64)
        # As on the page, the test leaves out the papers that were known from the start.
        stop = known + first_stop(labels[known:], unsure[known:], aim)
        return cls(
            papers=len(labels),
            relevant=sum(labels),
            loss=screening_loss(found, falling),
            wss95=work_saved(found, falling),
            stopped_at=stop,
            recall_at_stop=sum(labels[:stop]) / sum(labels),
            work_saved_at_stop=1 - stop / len(labels),
            target_recall=aim.recall,
            confidence=aim.confidence,
            order=order,
            labels=labels,
            missed=aim.missed,
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        needed = round((0.95 - self.wss95) * self.papers)
        aim = f"{percent(self.target_recall)} recall"
        if self.missed is not None:
            aim = str(Aim(missed=self.missed))
        return (
            f"Replayed {count(self.papers, 'paper')}, {self.relevant:,} of them relevant.\n"
            f"Loss {self.loss:.3f} (0 is perfect, 0.5 is random).\n"
            f"WSS@95 {self.wss95:.3f}: 95% of the relevant papers were among the first "
            f"{needed:,}.\n"
            f"The stopping test ({aim}, {percent(self.confidence)} "
            f"confidence) fired after {count(self.stopped_at, 'paper')}, with "
            f"{percent(self.recall_at_stop)} found and {percent(self.work_saved_at_stop)} unread."
        )
