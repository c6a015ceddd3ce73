"""How far the team is at each stage, and what one reviewer should do next."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from pubsift.review.consensus import AWAITING, CONFLICT, Agreement, Outcome, agreements
from pubsift.review.entries import (
    ABSTRACT,
    FULL_TEXT,
    IRRELEVANT,
    MAYBE,
    NOT_RETRIEVED,
    RELEVANT,
    SKIP,
    STAGES,
    UNREAD,
)
from pubsift.review.offering import Pile
from pubsift.review.pilot import pilot_papers
from pubsift.review.sequence import earlier_results, stopping_for
from pubsift.review.stages import sought
from pubsift.review.store import Store
from pubsift.review.studies import suggestions
from pubsift.review.team import last_stop, searched_before
from pubsift.wording import count


@dataclass(frozen=True)
class Tally:
    """What the team has made of some papers at one stage."""

    papers: int
    included: int
    excluded: int
    not_retrieved: int
    conflicts: int
    awaiting_vote: int
    unread: int

    @classmethod
    def of(cls, papers: int, outcomes: Collection[Outcome]) -> "Tally":
        states = Counter(outcome.state for outcome in outcomes)
        return cls(
            papers=papers,
            included=states[RELEVANT] + states[MAYBE],
            excluded=states[IRRELEVANT],
            not_retrieved=states[NOT_RETRIEVED],
            conflicts=states[CONFLICT],
            awaiting_vote=states[AWAITING],
            unread=papers - len(outcomes) + states[SKIP] + states[UNREAD],
        )

    @property
    def open(self) -> int:
        return self.conflicts + self.awaiting_vote + self.unread


@dataclass(frozen=True)
class Pilot:
    papers: int
    judged: dict[str, int]  # by reviewer
    conflicts: int
    agreements: list[Agreement]

    @property
    def summary(self) -> str:
        found = (one.describe("pilot record") for one in self.agreements)
        return " ".join(
            [f"The pilot is a random sample of {count(self.papers, 'record')}.", *found]
        )


@dataclass(frozen=True)
class Step:
    name: str
    text: str
    count: int = 0
    stage: str = ABSTRACT


def outcomes_at(store: Store, stage: str) -> dict[int, Outcome]:
    """A full text's judgements count only as long as its abstract stands passed."""
    outcomes = store.judgements_at(stage).outcomes()
    return among(outcomes, sought(store)) if stage == FULL_TEXT else outcomes


def among(outcomes: Mapping[int, Outcome], papers: Collection[int]) -> dict[int, Outcome]:
    return {paper: outcomes[paper] for paper in papers if paper in outcomes}


def tally(store: Store, stage: str) -> Tally:
    papers = len(sought(store) if stage == FULL_TEXT else store.papers)
    return Tally.of(papers, outcomes_at(store, stage).values())


def pilot_of(store: Store) -> Pilot | None:
    if not (papers := pilot_papers(store)):
        return None
    outcomes = among(store.judgements.outcomes(), papers)
    voters = ({vote.reviewer for vote in one.votes if vote.reviewer} for one in outcomes.values())
    judged = Counter(name for names in voters for name in names)
    conflicts = sum(one.state == CONFLICT for one in outcomes.values())
    return Pilot(len(papers), dict(sorted(judged.items())), conflicts, agreements(outcomes))


def is_simple(store: Store) -> bool:
    """Is this one person, who screens only abstracts?"""
    has_full_texts = store.judgements_at(FULL_TEXT).entries or len(store.documents)
    has_protocol = any(not change.topics for change in store.protocols.changes())
    return len(store.judgements.reviewers) < 2 and not (has_full_texts or has_protocol)


def has_stopped(store: Store) -> bool:
    """Do as many tests allow a stop as a paper needs votes, with no later search unread?"""
    if not (round := last_stop(store, store.protocols.current.votes or 1)):
        return False
    later = store.sources.papers_since(round + 1)
    return not Tally.of(len(later), among(store.judgements.outcomes(), later).values()).unread


def lasting_stop(store: Store, reviewer: str) -> str:
    """Say so, if the reviewer could stop in an earlier round and has read all found since."""
    tests = {round: by.get(reviewer) for round, by in earlier_results(store).items()}
    round = max((round for round, test in tests.items() if test and test.may_stop), default=0)
    if not round or not left_in(pile := Pile(store, reviewer)) or pile.found_after(round):
        return ""
    return f"You can stop: the aim was met in search round {round}, and no later find is unread."


def studies_to_check(store: Store) -> int:
    return len(suggestions(store)) if store.judgements_at(FULL_TEXT).entries else 0


def left_in(pile: Pile) -> int:
    counts = pile.counts()
    return counts[UNREAD] + counts[SKIP]


def next_step(store: Store, reviewer: str) -> Step:
    if not len(store.papers):
        return Step("add", "Add the files of your searches.")
    done = Step("report", "Nothing is left to judge. Get the report.")
    return next((step for step in _steps(store, reviewer) if step.count), done)


def _steps(store: Store, reviewer: str) -> Iterator[Step]:
    """Give them in the order of a review. One with nothing to count is done."""
    pile = Pile(store, reviewer)
    n = sum(map(pile.is_left, pile.pilot))
    yield Step("pilot", f"Read the pilot sample: {count(n, 'paper')} to go.", n)
    if (pilot := pilot_of(store)) and min(pilot.judged.values(), default=0) == pilot.papers:
        n = pilot.conflicts
        yield Step("conflicts", f"Discuss and settle {count(n, 'conflict')} of the pilot.", n)
    yield _screening(store, reviewer, pile)
    n = len(pile.awaiting())
    yield Step("awaiting", f"Vote on {count(n, 'paper')} that a colleague has read.", n)

    abstracts, texts = (tally(store, stage) for stage in STAGES)
    n = abstracts.conflicts
    yield Step("conflicts", f"Settle {count(n, 'conflict')}.", n)
    for topic in store.topics:
        n = tally(store, topic.question).conflicts
        text = f"Settle {count(n, 'conflict')} over the topic {topic.name}."
        yield Step("conflicts", text, n, topic.question)
    n = left_in(Pile(store, reviewer, FULL_TEXT))
    yield Step("full_text", f"Assess {count(n, 'full text')}.", n, FULL_TEXT)
    n = texts.conflicts
    yield Step("conflicts", f"Settle {count(n, 'conflict')} over full texts.", n, FULL_TEXT)
    n = studies_to_check(store)
    yield Step("studies", f"Check {count(n, 'pair')} of reports that may be of one study.", n)
    n = abstracts.awaiting_vote + texts.awaiting_vote
    yield Step("wait", f"Wait for a colleague's vote on {count(n, 'paper')}.", n)


def _screening(store: Store, reviewer: str, pile: Pile) -> Step:
    left = left_in(pile)
    if left and (stopping_for(store, reviewer).may_stop or has_stopped(store)):
        left = 0
    earlier = (tests.get(reviewer) for tests in earlier_results(store).values())
    if left and any(test.may_stop for test in earlier if test):
        # A few more papers after a stop are sooner read than the test is passed again.
        n = len(pile.found_after(searched_before(store)))
        if n <= left / 2:
            return Step("new", f"Screen {count(n, 'paper')} found since the stop.", n)
    return Step("screen", f"Screen titles and abstracts: {left:,} unread.", left)
