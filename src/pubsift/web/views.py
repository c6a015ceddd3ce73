"""Shapes what a session knows into the routes' replies.

Only `conflicts` tells of other reviewers' judgements of a paper.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from pubsift.api.model import READY_MADE
from pubsift.record import Record
from pubsift.reports.explanation import links_of
from pubsift.review import shading
from pubsift.review.consensus import CONFLICT, agreements
from pubsift.review.designs import DESIGNS
from pubsift.review.entries import ABSTRACT, MAYBE, NOT_RETRIEVED, RANDOM, SEARCH, Entry, is_topic
from pubsift.review.history import history_of
from pubsift.review.order.encoder import OFFERED, encoder_label
from pubsift.review.overview import Tally, is_simple, lasting_stop, outcomes_at
from pubsift.review.pilot import pilot_papers
from pubsift.review.searching import search_records
from pubsift.review.sequence import aim_of, earlier_results
from pubsift.review.session import Session
from pubsift.review.stopping import Aim, Reading, Stopping
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.team import judged_by
from pubsift.triage.ranking import lacks_abstract
from pubsift.web import replies
from pubsift.wording import count

PAGE = 25
_SUGGESTED = 30
_RARER = (MAYBE, NOT_RETRIEVED)  # decisions that are counted only where there are some
_WHY_SAMPLED = (
    "Drawn at random from the papers without an English abstract, so that the stopping test "
    "covers them."
)
_RECALLS, _MISSED = (0.8, 0.9, 0.95, 0.99), (0, 1, 2, 5)  # the aims on offer


def state(session: Session, usual: str | None) -> replies.State:
    store, own = session.store, session.judgements().values()
    place = f"{store.settings.get('id')} {store.path.resolve()}"  # so that a copy has another
    encoder, encoders = store.settings.get("encoder", ""), {"": "None", **dict(OFFERED.values())}
    encoders.setdefault(encoder, encoder_label(encoder))
    plan = protocol(store)
    return replies.State(
        protocol=plan,
        simple=is_simple(store),
        id=hashlib.sha256(storable(place).encode()).hexdigest()[:16],
        usual=store.reviewer(usual),
        named=bool(usual),
        last=store.judgements.last_reviewer(),
        readers=readers(store),
        project=storable(store.path.name),
        reviewer=session.reviewer,
        reviewers=sorted({*store.reviewers, store.reviewer(None)}),
        papers=len(store.papers),
        counts=_counts(session),
        doubts=len(store.duplicates.doubts()),
        topic=store.settings.get("topic", ""),
        model=store.scores.model_name,
        ready_made=list(READY_MADE),
        words=shading.words_of(session),
        tags=_commonest(tag for entry in own for tag in entry.tags),
        reasons=list(dict.fromkeys(plan.reasons + _commonest(entry.reason for entry in own))),
        encoder=encoder,
        encoders=[replies.Encoder(name=name, label=label) for name, label in encoders.items()],
        encoding=_so_far(session.review.queue.embedder.progress),
        encoder_fault=session.review.queue.embedder.fault,
        language_model=asked.name if (asked := store.answers.model) else "",
        topics=[replies.Topic(name=topic.name, stage=topic.question) for topic in store.topics],
        removed_topics=[topic.name for topic in store.topics.with_removed() if topic.removed],
        model_topics=store.scores.model_topics,
        designs=DESIGNS if session.review.designs.is_wanted else {},
        scoring_designs=_so_far(session.review.designs.progress),
    )


def _counts(session: Session) -> dict[str, int]:
    return {name: n for name, n in session.pile().counts().items() if n or name not in _RARER}


def protocol(store: Store) -> replies.Protocol:
    return replies.Protocol(**asdict(store.protocols.current), pilot=len(pilot_papers(store)))


def next_paper(session: Session, only: str | None, design: str | None) -> replies.Next:
    scoring, is_learnt = session.review.designs.progress, bool(session.learnt().fit)
    number, chosen = session.next(only, design)
    worker, queue = session.review.worker, session.review.queue
    is_sampled = chosen == RANDOM and number in session.learnt().sampled
    return replies.Next(
        paper=paper(session, number) if number else None,
        chosen=chosen,
        preparing=queue.is_preparing,
        fault=(worker.fault if worker else "") or queue.embedder.fault,
        encoding=_so_far(queue.embedder.progress),
        why=_WHY_SAMPLED if is_sampled else "",
        learnt=is_learnt,
        scoring_designs=_so_far(scoring),
    )


def _so_far(progress: tuple[int, int] | None) -> replies.Encoding | None:
    return replies.Encoding(done=progress[0], total=progress[1]) if progress else None


def paper(session: Session, number: int) -> replies.Paper:
    number = session.store.papers.paper_of(number)
    record, judgement = session.store.papers.paper(number), session.judgement(number)
    title, abstract = shading.shade(session, number, record)
    earlier = session.at(ABSTRACT).judgement(number) if session.stage != ABSTRACT else None
    designs = session.review.designs
    scores = designs.of(number) if designs.is_wanted else {}
    return replies.Paper(
        **citation(number, record),
        shaded=replies.Shaded(title=title, abstract=abstract),
        judgement=_entry(judgement) if judgement else None,
        earlier=_entry(earlier) if earlier else None,
        pilot=number in pilot_papers(session.store),
        topics=session.ticks(number),
        designs=scores,
        likely_designs=designs.likely(number) if scores else [],
    )


def papers(
    session: Session, show: str, text: str, offset: int, design: str | None, sort: str | None
) -> replies.Papers:
    scoring = session.review.designs.progress
    listing = session.listing(show, text, design, sort)
    page, chosen = listing.papers[offset : offset + PAGE], SEARCH if offset else listing.chosen
    session.show_page(page, chosen)
    return replies.Papers(
        items=[paper(session, number) for number in page],
        total=len(listing.papers),
        size=PAGE,
        chosen=chosen,
        elsewhere=listing.elsewhere,
        scoring_designs=_so_far(scoring),
    )


def undone(session: Session, entries: list[Entry], stage: str | None) -> replies.Undone:
    if not entries:
        return replies.Undone(undone=0, paper=None, entry=None, remarks=None, ticks=[])
    first = entries[0]
    shown_at = stage if stage and (is_topic(stage) or is_topic(first.stage)) else first.stage
    return replies.Undone(
        undone=len({session.store.judgements.paper_of(entry) for entry in entries}),
        paper=paper(session.at(shown_at), first.record),
        entry=_entry(first),
        remarks=next((_entry(entry) for entry in entries if not is_topic(entry.stage)), None),
        ticks=[e.stage for e in entries if is_topic(e.stage) and e.label and e.stage != stage],
    )


def history(session: Session, offset: int) -> replies.Paged[replies.Past]:
    page, total = history_of(session, offset, PAGE)
    items = [
        replies.Past(
            number=past.paper,
            title=session.store.papers.paper(past.paper).title,
            entry=_entry(past.entry),
            undone=past.undone,
            stands=past.stands,
            topics=past.topics,
        )
        for past in page
    ]
    return replies.Paged[replies.Past](items=items, total=total, size=PAGE)


def duplicates(session: Session, show: str, text: str, offset: int) -> replies.Paged[replies.Pair]:
    store = session.store
    pairs = (
        store.duplicates.merges() if show == "merged" else store.duplicates.doubts(show == "apart")
    )
    if text.strip():
        found = search_records(store.papers, text)
        pairs = [pair for pair in pairs if pair.a in found or pair.b in found]

    def side(number: int) -> replies.Side:
        stored = store.papers.record(number)
        return replies.Side(**citation(number, stored.record), source=stored.source)

    items = [
        replies.Pair(a=side(pair.a), b=side(pair.b), why=pair.why)
        for pair in pairs[offset : offset + PAGE]
    ]
    return replies.Paged[replies.Pair](items=items, total=len(pairs), size=PAGE)


def conflicts(session: Session, offset: int) -> replies.Conflicts:
    listed = session.conflicts()
    in_topics = {
        topic.name: sum(one.state == CONFLICT for _, one in session.at(topic.question).conflicts())
        for topic in session.store.topics
    }
    items = [
        replies.Conflict(
            paper=paper(session, number),
            votes=list(map(_entry, outcome.votes)),
            settlement=None if outcome.state == CONFLICT else _entry(outcome.settlements[0]),
            settlements=list(map(_entry, outcome.settlements)),
            state=outcome.state,
            outdated=outcome.is_outdated,
        )
        for number, outcome in listed[offset : offset + PAGE]
    ]
    return replies.Conflicts(
        items=items,
        total=len(listed),
        size=PAGE,
        open=sum(outcome.state == CONFLICT for _, outcome in listed),
        outdated=sum(outcome.is_outdated for _, outcome in listed),
        agreements=list(map(str, agreements(outcomes_at(session.store, session.stage)))),
        topics={name: number for name, number in in_topics.items() if number},
    )


def imports(store: Store) -> replies.Imports:
    records, judgements = store.imports.sizes()
    rounds = {source.number: source.round for source in store.sources.all() if source.is_search}
    items = [
        replies.Import(
            id=one.number,
            name=one.name,
            kind=one.kind,
            added=one.added,
            records=records[one.number],
            judgements=judgements[one.number],
            round=rounds.get(one.source or 0),
            withdrawn=one.is_withdrawn,
            source=one.source,
        )
        for one in reversed(store.imports.all())
        if not one.via
    ]
    return replies.Imports(items=items)


def progress(session: Session, with_aims: bool) -> replies.Progress:
    store, reading = session.store, session.reading()
    aim, round = aim_of(store), store.sources.round
    test = Stopping.of(reading, aim)
    of_topic = is_topic(session.stage)
    lasting = "" if of_topic else lasting_stop(store, session.reviewer)
    return replies.Progress(
        **asdict(test),
        verdict=lasting or test.verdict,
        outlook="" if lasting else test.outlook,
        basis=_basis(test, reading, round) + _of_topics(session),
        round=round,
        rounds=[
            replies.Round(round=earlier, text=results[session.reviewer].summary(earlier))
            for earlier, results in earlier_results(store).items()
            if session.reviewer in results and not of_topic
        ],
        found_at=[place for place, label in enumerate(reading.labels, start=1) if label],
        aims=_aims(reading, aim) if with_aims else [],
        aims_note=(
            "If no more relevant papers turn up. A share gets cheaper as they do: 95% can spare "
            "one paper for every 19 found. Choose before you start."
        ),
        team=_team(store, session.stage if of_topic else ABSTRACT),
        counts=_counts(session),
    )


def _of_topics(session: Session) -> str:
    if is_topic(session.stage):
        return " It is of this topic alone, and counts only the papers that its own queue brought."
    if session.store.topics.names:
        return " It also leaves out what a topic's queue brought, and vouches for no single topic."
    return ""


def _basis(test: Stopping, reading: Reading, round: int) -> str:
    since = f" since search round {round} began" if round > 1 else ""
    text = (
        f"The test of Callaghan and Müller-Hansen (2020) gives p = {test.p:.2g}, from "
        f"{test.read:,} of {count(test.papers, 'paper')}{since}. It leaves out imported labels and "
        "papers that you picked yourself, and takes skipped ones as unread."
    )
    if reading.unsure_unread:
        text += (
            f" It needs the papers without an English abstract ({reading.unsure_unread:,} unread) "
            "read at the same pace as the others."
        )
    return text


def _aims(reading: Reading, current: Aim) -> list[replies.Aim]:
    aims = {replace(current, recall=recall, missed=None) for recall in _RECALLS}
    aims |= {current, *(replace(current, missed=missed) for missed in _MISSED)}
    costs = {aim: reading.more(aim) for aim in aims}
    return [
        replies.Aim(
            label=str(aim),
            recall=aim.recall if aim.missed is None else None,
            missed=aim.missed,
            more=costs[aim],
            unread=reading.unread - costs[aim],
            current=aim == current,
        )
        for aim in sorted(aims, key=lambda aim: (aim.missed is not None, aim.missed, -aim.recall))
    ]


def _team(store: Store, stage: str) -> replies.Team:
    outcomes = store.judgements_at(stage).outcomes().values()
    tally = Tally.of(len(store.papers), outcomes)
    return replies.Team(
        **vars(tally),
        never_read=tally.unread,
        outdated=sum(outcome.is_outdated for outcome in outcomes),
        readers=readers(store, stage),
    )


def readers(store: Store, stage: str = ABSTRACT) -> list[replies.Reader]:
    return [replies.Reader(name=name, judged=n) for name, n in judged_by(store, stage).items()]


def citation(number: int, record: Record) -> dict[str, Any]:
    names = ("id", "title", "abstract", "journal", "year", "volume", "issue", "pages", "retracted")
    authors = record.authors if len(record.authors) <= 6 else [*record.authors[:6], "et al."]
    return {name: getattr(record, name) for name in names} | {
        "number": number,
        "authors": authors,
        "terms": [*record.publication_types, *record.mesh, *record.keywords][:60],
        "links": links_of(record),
        "lacks_abstract": lacks_abstract(record),
    }


def _entry(entry: Entry) -> replies.Entry:
    return replies.Entry.model_validate(entry, from_attributes=True)


def _commonest(values: Iterable[str]) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(_SUGGESTED)]
