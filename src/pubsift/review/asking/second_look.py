"""The papers that a reviewer excluded and that a machine believes in, for them to read again."""

from dataclasses import dataclass

import numpy as np

from pubsift.review.asking.answers import UNDECIDED
from pubsift.review.asking.assistance import scores_at
from pubsift.review.asking.showing import shown_to
from pubsift.review.entries import ABSTRACT
from pubsift.review.order.queue import Order
from pubsift.review.session import Session
from pubsift.wording import count

_MOST = 15  # from each machine
_FOLDS = 5


@dataclass(frozen=True)
class Doubted:
    paper: int
    why: str


def second_look(session: Session) -> list[Doubted]:
    """Those that both believe in come first. It tells nothing of a colleague's votes."""
    labels = {p: e.label for p, e in session.judgements().items() if e.label is not None}
    excluded = [paper for paper, label in labels.items() if not label]
    scores = scores_at(session.store, session.stage)
    places = _held_out_places(session.order(), labels) if session.stage == ABSTRACT else {}
    relevant = [place for paper, place in places.items() if labels[paper]]
    beaten = {p: sum(places[p] > place for place in relevant) for p in excluded if p in places}

    excluded.sort(key=lambda paper: -places.get(paper, 0))
    by_order = [paper for paper in excluded if beaten.get(paper)][:_MOST]
    excluded.sort(key=lambda paper: -scores.get(paper, 0))
    by_answers = [paper for paper in excluded if scores.get(paper, 0) > UNDECIDED][:_MOST]

    whys: dict[int, list[str]] = {}
    for paper in by_answers:
        shown_to(session, paper)  # to be listed for its answers is to be told of them
        found = "every criterion met" if scores[paper] == 1 else "no criterion failed"
        whys[paper] = [f"The language model finds {found}."]
    for paper in by_order:
        of_all = count(len(relevant), "relevant paper")
        line = f"The learnt order puts it above {beaten[paper]:,} of your {of_all}."
        whys.setdefault(paper, []).append(line)
    return [Doubted(p, " ".join(whys[p])) for p in sorted(whys, key=lambda p: -len(whys[p]))]


def _held_out_places(order: Order, labels: dict[int, int]) -> dict[int, float]:
    """Rank each judged paper, from 0 to 1, by an order that was not told of its judgement."""
    if not order.learner:
        return {}
    papers = np.sort(order.papers[: len(order.learner.features)]).tolist()
    rows = {paper: row for row, paper in enumerate(papers) if paper in labels}
    dealt, places = sorted(rows, key=labels.__getitem__), dict[int, float]()
    if sum(labels[paper] for paper in dealt) < 2:
        return {}
    for fold in range(_FOLDS):
        held_out = set(dealt[fold::_FOLDS])
        fit = order.learner.learn({rows[p]: labels[p] for p in dealt if p not in held_out})
        below = np.searchsorted(np.sort(fit.scores), fit.scores)
        places |= {paper: float(below[rows[paper]] / len(below)) for paper in held_out}
    return places
