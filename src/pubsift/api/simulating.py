"""Replays a finished review, to show what screening with pubsift would have saved."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from pubsift.api.model import write_page
from pubsift.api.papers import Input, Papers, PathLike, as_path
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.progress import Listener, Progress
from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import Simulation, replay, starting_pair
from pubsift.review.stopping import CONFIDENCE, RECALL
from pubsift.triage.cutoff import check_share
from pubsift.wording import count

log = logging.getLogger(__name__)


def simulate(
    papers: Papers,
    *,
    seed: int = 0,
    known: Sequence[int] | None = None,
    recall: float = RECALL,
    confidence: float = CONFIDENCE,
    report: PathLike | None = None,
    progress: Listener | None = None,
) -> Simulation:
    """Start from the papers at the places `known`, or from a pair that the seed draws."""
    check_share("recall", recall)
    check_share("confidence", confidence)
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    papers = Input.of(papers)
    if report is not None:
        check_writable(as_path(report), papers.paths)
    given = list(papers.records("needed", Progress(progress)))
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

    learner = Learner(Features(given[place] for place in places), seed)
    order = replay(learner, labels.__getitem__, start, progress=Progress(progress))
    result = Simulation.of(order, [labels[row] for row in order], len(start), recall, confidence)
    result = replace(result, order=[places[row] for row in order])
    if report is not None:
        from pubsift.reports.review import simulation_page

        write_page(simulation_page(", ".join(p.name for p in papers.paths), seed, result), report)
    return result
