"""A review in figures."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from pubsift.review.asking.assistance import Assistance, assistance_in
from pubsift.review.consensus import AWAITING, CONFLICT, VOTED, Agreement, agreements
from pubsift.review.entries import (
    BY_TOPIC,
    FULL_TEXT,
    IMPORT,
    IRRELEVANT,
    MAYBE,
    RELEVANT,
    SKIP,
    UNREAD,
)
from pubsift.review.methods import methods_paragraph
from pubsift.review.order.encoder import encoder_label
from pubsift.review.overview import Pilot, Tally, lasting_stop, outcomes_at, pilot_of, tally
from pubsift.review.prisma import Prisma, prisma_of
from pubsift.review.protocol import Protocol
from pubsift.review.search_log import Logged, search_log
from pubsift.review.sequence import earlier_results, results_so_far, stopping_for
from pubsift.review.stages import included
from pubsift.review.stopping import Stopping
from pubsift.review.store import Store
from pubsift.review.store.protocols import Amendment
from pubsift.review.store.sources import PREVIOUS


@dataclass(frozen=True)
class Counts:
    """A paper counts under the first source that had it, and its other records as duplicates."""

    records: int
    duplicates: int
    included: int
    excluded: int
    conflicts: int
    never_read: int
    skipped: int  # of those never read
    awaiting_vote: int
    maybe: int  # of those included

    @classmethod
    def of(cls, states: Counter[str]) -> "Counts":
        return cls(
            records=states["records"],
            duplicates=states["records"] - states["papers"],
            included=states[RELEVANT] + states[MAYBE],
            excluded=states[IRRELEVANT],
            conflicts=states[CONFLICT],
            never_read=states[UNREAD] + states[SKIP],
            skipped=states[SKIP],
            awaiting_vote=states[AWAITING],
            maybe=states[MAYBE],
        )

    @property
    def papers(self) -> int:
        return self.records - self.duplicates

    @property
    def screened(self) -> int:
        return self.papers - self.never_read


@dataclass(frozen=True)
class SourceCounts:
    name: str
    round: int
    added: str
    counts: Counts


@dataclass(frozen=True)
class TopicCounts:
    included: int
    excluded: int
    conflicts: int
    awaiting_vote: int
    not_judged: int
    stopping: dict[str, Stopping]  # by reviewer, of those who have read in its queue in this round
    agreements: list[Agreement]

    @classmethod
    def of(cls, store: Store, question: str) -> "TopicCounts":
        team = tally(store, question)
        return cls(
            included=team.included,
            excluded=team.excluded,
            conflicts=team.conflicts,
            awaiting_vote=team.awaiting_vote,
            not_judged=team.unread,
            stopping=results_so_far(store, question),
            agreements=agreements(outcomes_at(store, question)),
        )


@dataclass(frozen=True)
class Retracted:
    number: int
    id: str
    title: str

    @classmethod
    def of(cls, store: Store, number: int) -> "Retracted":
        record = store.papers.paper(number)
        return cls(number, record.id, record.title)

    def __str__(self) -> str:
        return f"Retracted, but among the included ({self.id}): {self.title}"


@dataclass(frozen=True)
class Status:
    total: Counts
    sources: list[SourceCounts]
    rounds: dict[int, Counts]
    reasons: dict[str, int]  # for exclusion; "" where none was given
    imported: int  # the papers whose only judgement came with a file, but for a previous version's
    doubtful_duplicates: int
    stopping: dict[str, Stopping]  # by reviewer
    agreements: list[Agreement]
    topic: str
    model: str
    seed: int
    version: str
    encoder: str
    search_rounds: int  # known papers are none
    earlier_stopping: dict[int, dict[str, Stopping]]  # by round and reviewer
    lasting_stops: dict[str, str]  # by reviewer: the verdict, where an earlier round's stop holds
    prisma: Prisma
    protocol: Protocol
    amendments: list[Amendment]
    searches: list[Logged]
    pilot: Pilot | None
    full_text: Tally
    full_text_agreements: list[Agreement]
    settled: int  # conflicts, at either stage
    retracted: list[Retracted]  # among those that are still in the review
    language_model: Assistance | None
    topics: dict[str, TopicCounts]
    by_topic: int  # the papers that a topic's queue brought to a decision on the abstract

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"methods": self.methods}

    @property
    def methods(self) -> str:
        return methods_paragraph(self)


def status_of(store: Store) -> Status:
    judgements, sizes = store.judgements, store.sources.sizes()
    sources = [source for source in store.sources.all() if sizes[source.number]]
    results = judgements.outcomes()
    listed, rounds = [], defaultdict[int, Counter[str]](Counter)
    tallies = defaultdict[int, Counter[str]](Counter)
    for paper, number in store.sources.of_papers().items():
        tallies[number].update(["papers", results[paper].state if paper in results else UNREAD])
    for source in sources:
        states, round = tallies[source.number], store.sources.round_of(source.round)
        states["records"] = sizes[source.number]
        is_watch = source.name.startswith(f"{source.database}, ")  # with its day and its query
        name = source.name if is_watch else source.database or source.name
        listed.append(SourceCounts(name, round, source.added, Counts.of(states)))
        rounds[round].update(states)
    decided = [outcome for outcome in results.values() if outcome.state not in (SKIP, UNREAD)]
    reviewers = judgements.reviewers or [store.reviewer(None)]
    texts, previous = outcomes_at(store, FULL_TEXT), store.sources.papers_found_by(PREVIOUS)
    settled = (one for one in (*decided, *texts.values()) if one.state != CONFLICT)
    return Status(
        total=Counts.of(sum(rounds.values(), Counter())),
        sources=listed,
        rounds={round: Counts.of(states) for round, states in rounds.items()},
        reasons=dict(Counter(o.reason for o in decided if o.state == IRRELEVANT).most_common()),
        imported=sum(
            outcome.state in VOTED and all(e.chosen == IMPORT or e.remark for e in outcome.entries)
            for paper, outcome in results.items()
            if paper not in previous
        ),
        doubtful_duplicates=len(store.duplicates.doubts()),
        stopping={name: stopping_for(store, name) for name in reviewers if sources},
        agreements=agreements(results),
        topic=store.settings.get("topic", ""),
        model=store.scores.model_name,
        seed=store.settings.get("seed"),
        version=version("pubsift"),
        encoder=encoder_label(store.settings.get("encoder", "")),
        search_rounds=len({store.sources.round_of(s.round) for s in sources if s.is_search}),
        earlier_stopping=earlier_results(store),
        lasting_stops={name: said for name in reviewers if (said := lasting_stop(store, name))},
        prisma=prisma_of(store),
        protocol=store.protocols.current,
        amendments=list(store.protocols.history()),
        searches=search_log(store),
        pilot=pilot_of(store),
        full_text=tally(store, FULL_TEXT),
        full_text_agreements=agreements(texts),
        settled=sum(bool(one.settlements) and not one.is_outdated for one in settled),
        retracted=[Retracted.of(store, n) for n in store.papers.retracted(included(store))],
        language_model=assistance_in(store),
        topics={topic.name: TopicCounts.of(store, topic.question) for topic in store.topics},
        by_topic=sum(any(vote.chosen == BY_TOPIC for vote in one.votes) for one in decided),
    )
