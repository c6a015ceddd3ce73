"""Replays a finished review, to show what screening with pubsift would have saved."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from pubsift.api.model import write_page
from pubsift.api.papers import Columns, Input, Papers, PathLike, as_path, noting_bodies
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.review.order.encoder import AT_ONCE, Float16s, SentenceEncoder, encoder_name
from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Embeddings, Learner
from pubsift.review.order.simulation import Simulation, replay, starting_pair
from pubsift.review.stopping import CONFIDENCE, RECALL, Aim, is_unsure
from pubsift.wording import count

log = logging.getLogger(__name__)


def simulate(
    papers: Papers,
    *,
    seed: int = 0,
    known: Sequence[int] | None = None,
    recall: float = RECALL,
    confidence: float = CONFIDENCE,
    missed: int | None = None,
    topic: str = "",
    encoder: PathLike = "",
    report: PathLike | None = None,
    progress: Listener | None = None,
    **columns: Unpack[Columns],
) -> Simulation:
    """Start from the papers at the places `known`, or from a pair that the seed draws."""
    aim, encoder = Aim(recall, confidence, missed), encoder_name(encoder or "")
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    papers = Input.of(papers).with_columns(columns)
    if report is not None:
        check_writable(as_path(report), papers.paths, holds_papers=False)
    given = list(noting_bodies(papers.records("needed", Progress(progress)), "A simulation"))
    places = [place for place, record in enumerate(given) if record.label is not None]
    labels = [given[place].label or 0 for place in places]
    if len(set(labels)) < 2:
        raise InputError(
            f"{papers.name}: a replay needs both relevant and irrelevant papers, and it has "
            f"{sum(labels):,} and {len(labels) - sum(labels):,}. --label-column names the labels."
        )
    if len(places) < len(given):
        log.warning("Left out %s without a label.", count(len(given) - len(places), "paper"))
    if strays := [place for place in known or [] if place not in places]:
        raise UsageError(f"{papers.name}: there is no labelled paper at place {strays[0]}.")
    start = [places.index(place) for place in dict.fromkeys(known or [])]
    start = start or starting_pair(labels, seed)

    records, topic = [given[place] for place in places], topic or ""
    encoding, reading = Progress(progress).split([("", 3 if encoder else 0), ("", 1)])
    embeddings = _encoded(encoder, records, topic, encoding) if encoder else None
    learner = Learner(Features(records), seed, topic, embeddings=embeddings)
    unsure = np.array(list(map(is_unsure, records)))
    order = replay(learner, labels.__getitem__, start, unsure, progress=reading)
    read = [labels[row] for row in order]
    result = Simulation.of(order, read, unsure[order].tolist(), len(start), aim)
    result = replace(result, order=[places[row] for row in order])
    if report is not None:
        from pubsift.reports.review import simulation_page

        write_page(simulation_page(", ".join(p.name for p in papers.paths), seed, result), report)
    return result


def _encoded(name: str, records: Sequence[Record], topic: str, progress: Progress) -> Embeddings:
    parts: list[Float16s] = []

    def show() -> None:
        progress(len(parts) * AT_ONCE / len(records), f"encoding {count(len(records), 'paper')}")

    with SentenceEncoder(name) as encoder:
        for start in range(0, len(records), AT_ONCE):
            show()
            parts.append(encoder.encode(records[start : start + AT_ONCE], show))
        of_topic = encoder.encode([Record(title=topic)], show)[0] if topic else None
    papers = np.concatenate(parts).astype(np.float32)
    return Embeddings(papers, None if of_topic is None else of_topic.astype(np.float32))
