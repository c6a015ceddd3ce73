"""A review in figures, and in the words of a methods section."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from pubsift.review.consensus import CONFLICT, Agreement, agreements
from pubsift.review.entries import (
    IMPORT,
    IRRELEVANT,
    RELEVANT,
    SKIP,
    UNREAD,
)
from pubsift.review.order.encoder import encoder_label
from pubsift.review.sequence import earlier_results, stopping_for
from pubsift.review.stopping import Stopping
from pubsift.review.store import Store
from pubsift.wording import count, percent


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

    @classmethod
    def of(cls, tally: Counter[str]) -> "Counts":
        return cls(
            records=tally["records"],
            duplicates=tally["records"] - tally["papers"],
            included=tally[RELEVANT],
            excluded=tally[IRRELEVANT],
            conflicts=tally[CONFLICT],
            never_read=tally["papers"] - tally[RELEVANT] - tally[IRRELEVANT] - tally[CONFLICT],
            skipped=tally[SKIP],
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
class Status:
    total: Counts
    sources: list[SourceCounts]
    rounds: dict[int, Counts]
    reasons: dict[str, int]  # for exclusion; "" where none was given
    imported: int  # the papers whose only judgement came with a file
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"methods": self.methods}

    @property
    def methods(self) -> str:
        total = self.total
        start = [f"the saved model {self.model}"] if self.model else []
        if self.topic:
            start.append(f"the description “{self.topic}”")
        rounds = f" in {count(self.search_rounds, 'search round')}" if self.search_rounds else ""
        encoder = f", and the sentence encoder {self.encoder}" if self.encoder else ""
        parts = [
            f"We gathered {count(total.records, 'record')} from "
            f"{count(len(self.sources), 'source')}{rounds}, "
            f"and removed {count(total.duplicates, 'duplicate')}.",
            f"Titles and abstracts were screened with pubsift {self.version} (seed {self.seed}), "
            "which put the unread records in order with a linear support vector machine and naive "
            f"Bayes on TF-IDF weighted words, index terms and word vectors{encoder}, "
            "retrained after each judgement"
            + (f" and started from {' and '.join(start)}." if start else "."),
        ]
        if len(self.stopping) > 1:
            parts.append(f"{len(self.stopping)} reviewers screened, each in an order of their own.")
        parts += map(str, self.agreements)
        parts += self._tests()
        parts.append(
            f"Of {count(total.screened, 'screened record')}, {total.included:,} were included and "
            f"{total.excluded:,} excluded"
            + (f", with {total.conflicts:,} still in conflict" if total.conflicts else "")
            + (f"; {self.imported:,} of these decisions were imported." if self.imported else ".")
        )
        if total.never_read:
            parts.append(f"The other {count(total.never_read, 'record')} went unread.")
        return " ".join(parts)

    def _tests(self) -> Iterator[str]:
        latest = max(self.rounds, default=1)
        results = self.earlier_stopping | {latest: self.stopping}
        for round, by_reviewer in results.items():
            for name, result in by_reviewer.items():
                whose = [f"in search round {round}"] if latest > 1 else []
                if len(self.stopping) > 1:
                    whose.append(f"for {name}")
                opening = ", ".join([*whose, "the"])
                yield describe_test(result, opening[0].upper() + opening[1:])
        if any(result.may_stop for tests in results.values() for result in tests.values()):
            yield (
                "A stretch of reading counted only as far as it had also gone through any records "
                "without an English abstract."
            )


def describe_test(result: Stopping, opening: str = "The") -> str:
    test = f"{opening} stopping test of Callaghan and Müller-Hansen (2020)"
    if result.read == result.papers:
        return f"{test} was not needed, since no record was left unread."
    claim = f"a recall below {percent(result.recall)}"
    if result.missed is not None:
        claim = f"{result.missed + 1:,} or more missed relevant records"
    return (
        f"{test} {'rejected' if result.may_stop else 'had not yet rejected'} {claim} at "
        f"{percent(result.confidence)} confidence after {result.read:,} of "
        f"{count(result.papers, 'record')}, {result.found:,} of them relevant (p = {result.p:.3g})."
    )


def status_of(store: Store) -> Status:
    judgements, sizes = store.judgements, store.sources.sizes()
    sources = [source for source in store.sources.all() if sizes[source.number]]
    results = judgements.outcomes()
    listed, rounds = [], defaultdict[int, Counter[str]](Counter)
    tallies = defaultdict[int, Counter[str]](Counter)
    for paper, number in store.sources.of_papers().items():
        tallies[number].update(["papers", results[paper].state if paper in results else UNREAD])
    for source in sources:
        tally, round = tallies[source.number], store.sources.round_of(source.round)
        tally["records"] = sizes[source.number]
        listed.append(SourceCounts(source.name, round, source.added, Counts.of(tally)))
        rounds[round].update(tally)
    decided = [outcome for outcome in results.values() if outcome.state not in (SKIP, UNREAD)]
    reviewers = judgements.reviewers or [store.reviewer(None)]
    return Status(
        total=Counts.of(sum(rounds.values(), Counter())),
        sources=listed,
        rounds={round: Counts.of(tally) for round, tally in rounds.items()},
        reasons=dict(Counter(o.reason for o in decided if o.state == IRRELEVANT).most_common()),
        imported=sum(
            all(e.chosen == IMPORT or e.remark for e in outcome.entries) for outcome in decided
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
    )
