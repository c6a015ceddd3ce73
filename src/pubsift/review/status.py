"""A review in figures, and in the words of a methods section."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from pubsift.review.consensus import CONFLICT, Agreement, agreements
from pubsift.review.entries import (
    IMPORT,
    IRRELEVANT,
    LABELS,
    MODEL,
    NOBODY,
    RANDOM,
    RELEVANT,
    SKIP,
    UNREAD,
    Entry,
)
from pubsift.review.stopping import CONFIDENCE, RECALL, Stopping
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"methods": self.methods}

    @property
    def methods(self) -> str:
        total = self.total
        start = [f"the saved model {self.model}"] * bool(self.model)
        start += [f"the description “{self.topic}”"] * bool(self.topic)
        parts = [
            f"We gathered {count(total.records, 'record')} from "
            f"{count(len(self.sources), 'source')} in {count(len(self.rounds), 'search round')}, "
            f"and removed {count(total.duplicates, 'duplicate')}.",
            f"Titles and abstracts were screened with pubsift {self.version} (seed {self.seed}), "
            "which put the unread records in order with a ridge regression on TF-IDF weighted "
            "words, index terms and word vectors, retrained after each judgement"
            + (f" and started from {' and '.join(start)}." if start else "."),
        ]
        if len(self.stopping) > 1:
            parts.append(f"{len(self.stopping)} reviewers screened, each in an order of their own.")
        parts += map(str, self.agreements)
        parts += [
            _describe_test(result, f"For {name}, the" if len(self.stopping) > 1 else "The")
            for name, result in self.stopping.items()
        ]
        parts.append(
            f"Of {count(total.screened, 'screened record')}, {total.included:,} were included and "
            f"{total.excluded:,} excluded"
            + (f", with {total.conflicts:,} still in conflict" if total.conflicts else "")
            + (f"; {self.imported:,} of these decisions were imported." if self.imported else ".")
        )
        if total.never_read:
            parts.append(f"The other {count(total.never_read, 'record')} went unread.")
        return " ".join(parts)


def _describe_test(result: Stopping, opening: str) -> str:
    test = f"{opening} stopping test of Callaghan and Müller-Hansen (2020)"
    if result.read == result.papers:
        return f"{test} was not needed, since no record was left unread."
    return (
        f"{test} {'rejected' if result.may_stop else 'had not yet rejected'} a recall below "
        f"{percent(result.recall)} at {percent(result.confidence)} confidence after "
        f"{result.read:,} of {count(result.papers, 'record')} (p = {result.p:.3g})."
    )


def sequence(store: Store, reviewer: str) -> tuple[list[int], int]:
    """Give the stopping test's labels in reading order, and the papers that it draws from."""
    with store.reading():
        judgements, latest, papers = store.judgements, store.sources.round, len(store.papers)
        view, entries = judgements.view(reviewer), list(judgements.entries)
    first: dict[int, Entry] = {}
    for entry in entries:
        is_vote = not entry.settles and not entry.remark
        if entry.reviewer in (reviewer, NOBODY) and is_vote and judgements.holds(entry):
            if entry.decision in LABELS:
                first.setdefault(judgements.paper_of(entry), entry)
            else:
                first.pop(judgements.paper_of(entry), None)
    labels = [
        LABELS[view[paper].decision]
        for paper, entry in first.items()
        if entry.round >= latest and entry.chosen in (MODEL, RANDOM)
        if paper in view and view[paper].decision in LABELS
    ]
    return labels, papers - sum(e.decision in LABELS for e in view.values()) + len(labels)


def stopping_for(store: Store, reviewer: str) -> Stopping:
    aims = store.settings.get("recall", RECALL), store.settings.get("confidence", CONFIDENCE)
    return Stopping.of(*sequence(store, reviewer), *aims)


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
    )
