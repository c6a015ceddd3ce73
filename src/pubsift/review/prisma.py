"""The numbers of PRISMA 2020's flow diagram."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pubsift.review.entries import FULL_TEXT, IRRELEVANT
from pubsift.review.overview import Tally, among
from pubsift.review.search_log import Logged, search_log
from pubsift.review.stages import included, sought
from pubsift.review.store import Store
from pubsift.review.store.sources import DATABASE, OTHER_METHODS, PREVIOUS, REGISTER
from pubsift.review.studies import study_of
from pubsift.review.team import last_stop

NO_REASON = "No reason given"


@dataclass(frozen=True)
class Flow:
    """The way of some records through a review.

    identified = duplicates + unread_after_stop + unread + screened
    screened   = excluded + awaiting_vote + conflicts + sought
    sought     = not_retrieved + not_yet_assessed + assessed
    assessed   = reports_excluded + reports_included
    """

    sources: dict[str, dict[str, int]]  # the records, by method and by name
    identified: int
    duplicates: int
    unread_after_stop: int
    unread: int
    screened: int
    excluded: int
    awaiting_vote: int
    conflicts: int
    sought: int
    not_retrieved: int
    not_yet_assessed: int
    assessed: int
    reports_excluded: dict[str, int]  # by reason
    reports_included: int


@dataclass(frozen=True)
class Prisma(Flow):
    """Its own flow is the sum of the two columns. The previous version is in neither."""

    databases: Flow  # and registers
    other_methods: Flow
    studies_included: int  # that the previous version did not have
    is_update: bool
    previous_studies: int
    previous_reports: int
    total_studies: int
    total_reports: int


def prisma_of(store: Store) -> Prisma:
    stop = last_stop(store)
    with store.snapshot():  # so that the boxes add up even while colleagues judge
        return _counted(store, stop)


def _counted(store: Store, stop: int) -> Prisma:
    """A paper that was found twice counts for the previous version, or else for the databases."""
    log, found_by = search_log(store), store.sources.papers_found_by
    previous = found_by(PREVIOUS)
    main = found_by(DATABASE, REGISTER) - previous
    other = found_by(*OTHER_METHODS) - previous - main
    later = set(store.sources.papers_since(stop + 1))

    def flow(papers: set[int], *methods: str) -> Flow:
        searches = [line for line in log if line.method in methods]
        return _flow(store, searches, papers, papers - later if stop else set())

    reports, heads = set(included(store, final=True)), study_of(store)

    def studies(papers: set[int]) -> int:
        return len({heads.get(paper, paper) for paper in papers})

    return Prisma(
        **vars(flow(main | other, DATABASE, REGISTER, *OTHER_METHODS)),
        databases=flow(main, DATABASE, REGISTER),
        other_methods=flow(other, *OTHER_METHODS),
        studies_included=studies(reports) - studies(reports & previous),
        is_update=bool(previous),
        previous_studies=studies(reports & previous),
        previous_reports=len(reports & previous),
        total_studies=studies(reports),
        total_reports=len(reports),
    )


def _flow(
    store: Store, searches: Sequence[Logged], papers: set[int], before_stop: Collection[int]
) -> Flow:
    sources: dict[str, dict[str, int]] = {}
    for line in searches:
        names = sources.setdefault(line.method, {})
        name = next((name for name in names if name.casefold() == line.name.casefold()), line.name)
        names[name] = names.get(name, 0) + line.records
    identified = sum(line.records for line in searches)

    outcomes = store.judgements.outcomes()
    abstracts = Tally.of(len(papers), among(outcomes, papers).values())
    left = Tally.of(len(before_stop), among(outcomes, before_stop).values()).unread
    wanted = papers.intersection(sought(store))
    read = among(store.judgements_at(FULL_TEXT).outcomes(), wanted).values()
    texts = Tally.of(len(wanted), read)
    reasons = Counter(one.reason or NO_REASON for one in read if one.state == IRRELEVANT)
    places = {reason: place for place, reason in enumerate(store.protocols.current.reasons)}
    ordered = sorted(reasons, key=lambda r: (places.get(r, len(places)), -reasons[r], r))
    return Flow(
        sources=sources,
        identified=identified,
        duplicates=identified - len(papers),
        unread_after_stop=left,
        unread=abstracts.unread - left,
        screened=len(papers) - abstracts.unread,
        excluded=abstracts.excluded,
        awaiting_vote=abstracts.awaiting_vote,
        conflicts=abstracts.conflicts,
        sought=len(wanted),
        not_retrieved=texts.not_retrieved,
        not_yet_assessed=texts.open,
        assessed=texts.included + texts.excluded,
        reports_excluded={reason: reasons[reason] for reason in ordered},
        reports_included=texts.included,
    )
