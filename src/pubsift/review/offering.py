"""Which papers are left for one reviewer at one stage. It tells nothing of how others voted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from pubsift.review.consensus import AWAITING, VOTED
from pubsift.review.entries import ABSTRACT, FULL_TEXT, SKIP, UNREAD, Entry, decisions_at
from pubsift.review.pilot import pilot_papers
from pubsift.review.stages import sought
from pubsift.review.store import Store

CLOSED = "closed"  # the state of a paper that has enough votes without this reviewer's


class Pile:
    """It is of one moment: make another after a judgement."""

    def __init__(self, store: Store, reviewer: str, stage: str = ABSTRACT) -> None:
        self._store, self._reviewer, self._stage = store, reviewer, stage
        self._judgements, self._absent = store.judgements_at(stage), store.papers.absent()
        self._sought = set(sought(store)) if stage == FULL_TEXT else None
        self._needs_votes = self._judgements.protocol.votes is not None

    def __len__(self) -> int:
        return len(self._store.papers if self._sought is None else self._sought)

    def __contains__(self, paper: int) -> bool:
        return paper not in self._absent if self._sought is None else paper in self._sought

    @cached_property
    def pilot(self) -> dict[int, None]:
        return dict.fromkeys(pilot_papers(self._store) if self._stage == ABSTRACT else [])

    def state(self, paper: int) -> str:
        """Give the reviewer's decision, which may be UNREAD, or else CLOSED."""
        return self._state(paper, self._judgements.seen_by(self._reviewer, paper))

    def is_left(self, paper: int) -> bool:
        return paper in self and self.state(paper) in (UNREAD, SKIP)

    def waiting(self, order: Iterable[int]) -> Iterator[int]:
        """Give the pilot's unread papers, those in `order`, and the skipped ones, oldest first."""
        for papers in (self.pilot, order):
            yield from (paper for paper in papers if paper in self and self.state(paper) == UNREAD)
        view = self._judgements.view(self._reviewer)
        yield from (p for p, entry in view.items() if entry.decision == SKIP and self.is_left(p))

    def awaiting(self) -> set[int]:
        """Give the papers that have a colleague's vote, and need this reviewer's."""
        outcomes = self._judgements.outcomes().items()
        return {paper for paper, one in outcomes if one.state == AWAITING and self.is_left(paper)}

    def found_after(self, round: int) -> set[int]:
        return set(filter(self.is_left, self._store.sources.papers_since(round + 1)))

    def closed(self) -> set[int]:
        if not self._needs_votes:
            return set()
        return {paper for paper, state in self.states.items() if state == CLOSED}

    def counts(self) -> dict[str, int]:
        tally = Counter(self.states.values())
        tally[UNREAD] += len(self) - len(self.states)
        return {decision: tally[decision] for decision in decisions_at(self._stage)}

    @cached_property
    def states(self) -> dict[int, str]:
        """Those of the papers that may be other than unread."""
        view = self._judgements.view(self._reviewer)
        papers = self._judgements.standing() if self._needs_votes else view
        return {paper: self._state(paper, view.get(paper)) for paper in papers if paper in self}

    def _state(self, paper: int, own: Entry | None) -> str:
        decision = own.decision if own else UNREAD
        if not self._needs_votes or (own and own.reviewer and own.answer):
            return decision
        team = self._judgements.outcome_of(paper).state
        if own and own.answer:  # an imported label, which a colleague may have overruled
            return UNREAD if team == AWAITING else decision
        return CLOSED if team in VOTED and paper not in self.pilot else decision
