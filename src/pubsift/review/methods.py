"""A review in the words of a methods section."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pubsift.review.stopping import Stopping
from pubsift.review.store.sources import PREVIOUS
from pubsift.wording import count, percent

if TYPE_CHECKING:
    from pubsift.review.status import Status

_WAYS = {"citation": "citation searching", "website": "website", "organisation": "organisation"}


def methods_paragraph(status: "Status") -> str:
    screening = _screening, _language_model, _tests, _abstracts, _topics
    parts = _searches, *screening, _full_texts, _update
    return " ".join(sentence for part in parts for sentence in part(status))


def _searches(status: "Status") -> Iterator[str]:
    prisma = status.prisma
    found = [(way, *one) for way, names in prisma.sources.items() for one in names.items()]
    rounds = f" in {count(status.search_rounds, 'search round')}" if status.search_rounds else ""
    yield (
        f"We gathered {count(prisma.identified, 'record')} from {count(len(found), 'source')}"
        f"{rounds}, and removed {count(prisma.duplicates, 'duplicate')}."
    )
    searches = [line for line in status.searches if line.method != PREVIOUS]
    if any(line.name != line.file or line.date for line in searches):
        named = []
        for method, name, records in found:
            days = [line.date for line in searches if (line.method, line.name) == (method, name)]
            facts = [_WAYS[method]] if _WAYS.get(method, name.lower()) != name.lower() else []
            facts += [f"last searched {max(days)}"] if any(days) else []
            named.append(f"{name} ({', '.join([*facts, count(records, 'record')])})")
        yield f"The {'sources were' if len(named) > 1 else 'source was'} {_listed(named)}."


def _screening(status: "Status") -> Iterator[str]:
    start = [f"the saved model {status.model}"] if status.model else []
    if status.topic:
        start.append(f"the description “{status.topic}”")
    if status.protocol.question:
        start.append(f"the review’s question, “{status.protocol.question}”")
    if status.protocol.include:
        start.append("the criteria for inclusion")
    encoder = f", and the sentence encoder {status.encoder}" if status.encoder else ""
    yield (
        f"Titles and abstracts were screened with pubsift {status.version} (seed {status.seed}), "
        "which put the unread records in order with a linear support vector machine and naive "
        f"Bayes on TF-IDF weighted words, index terms and word vectors{encoder}, "
        "retrained after each judgement"
        + (f" and started from {_listed(start)}." if start else ".")
    )
    if len(status.stopping) > 1:
        yield f"{len(status.stopping)} reviewers screened, each in an order of their own."
    if (votes := status.protocol.votes or 1) > 1:
        yield (
            f"A decision needed the votes of {votes} reviewers, who did not see each other’s votes "
            "while they screened."
        )
    elif len(status.stopping) > 1:
        yield "One reviewer’s vote was enough for a decision."
    if status.pilot:
        yield f"A random sample of {count(status.pilot.papers, 'record')} served as a pilot."
        yield from (one.describe("pilot record") for one in status.pilot.agreements)
    yield from map(str, status.agreements)


def _language_model(status: "Status") -> Iterator[str]:
    if status.language_model:
        yield from status.language_model.sentences()


def _tests(status: "Status") -> Iterator[str]:
    latest = max(status.rounds, default=1)
    results = status.earlier_stopping | {latest: status.stopping}
    for round, by_reviewer in results.items():
        for name, result in by_reviewer.items():
            if status.earlier_stopping and result.papers and not result.read:
                continue  # this round's papers were picked out, as after citation searching
            whose = [f"in search round {round}"] if latest > 1 else []
            if len(status.stopping) > 1:
                whose.append(f"for {name}")
            opening = ", ".join([*whose, "the"])
            yield _test(result, opening[0].upper() + opening[1:])
    tests = (test for by_reviewer in results.values() for test in by_reviewer.values())
    if any(test.may_stop and test.read < test.papers for test in tests):
        yield (
            "A stretch of reading counted only as far as it had also gone through any records "
            "without an English abstract."
        )


def _test(result: Stopping, opening: str) -> str:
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


def _abstracts(status: "Status") -> Iterator[str]:
    prisma, rest = status.prisma, []
    if prisma.conflicts:
        rest.append(f"{prisma.conflicts:,} still in conflict")
    if prisma.awaiting_vote:
        rest.append(f"{prisma.awaiting_vote:,} awaiting a vote")
    passed = "went on to the full text" if _has_full_texts(status) else "were included"
    yield (
        f"Of {count(prisma.screened, 'screened record')}, {prisma.sought:,} {passed} and "
        f"{prisma.excluded:,} {'were ' if _has_full_texts(status) else ''}excluded"
        + (f", with {_listed(rest)}" if rest else "")
        + (f"; {status.imported:,} of these decisions were imported." if status.imported else ".")
    )
    if unread := prisma.unread + prisma.unread_after_stop:
        yield f"The other {count(unread, 'record')} went unread" + (
            " after the stop." if not prisma.unread else "."
        )


def _topics(status: "Status") -> Iterator[str]:
    if status.topics:
        sizes = [f"{name} ({one.included:,})" for name, one in status.topics.items()]
        yield f"We sorted records into {count(len(sizes), 'topic')}: {_listed(sizes)}."
    if status.by_topic:
        yield (
            f"The stopping test for all records left out the {count(status.by_topic, 'record')} "
            "that came up in a topic’s own order."
        )
    for name, one in status.topics.items():
        for reviewer, result in one.stopping.items():
            whose = f" and {reviewer}" if len(status.stopping) > 1 else ""
            yield _test(result, f"For the topic {name}{whose}, the")


def _full_texts(status: "Status") -> Iterator[str]:
    prisma = status.prisma
    if _has_full_texts(status):
        pending = prisma.not_yet_assessed
        yield (
            f"Of the {count(prisma.sought, 'report')} sought, we assessed {prisma.assessed:,}, "
            f"and could not retrieve {prisma.not_retrieved:,}"
            + (f"; {pending:,} had not been decided yet." if pending else ".")
        )
        yield from (one.describe("full text") for one in status.full_text_agreements)
        if excluded := prisma.reports_excluded:
            reasons = "; ".join(f"{reason}, {number:,}" for reason, number in excluded.items())
            yield f"We excluded {count(sum(excluded.values()), 'report')} ({reasons})."
        yield (
            f"We included {_studies(prisma.studies_included)}, in "
            f"{count(prisma.reports_included, 'report')}."
        )
    if status.settled:
        yield f"In all, we settled {count(status.settled, 'disagreement')}."


def _update(status: "Status") -> Iterator[str]:
    if (prisma := status.prisma).is_update:
        yield (
            f"With the previous version’s {_studies(prisma.previous_studies)}, the review has "
            f"{_studies(prisma.total_studies)}, in {count(prisma.total_reports, 'report')}."
        )


def _has_full_texts(status: "Status") -> bool:
    return status.full_text.unread < status.full_text.papers


def _studies(number: int) -> str:
    return "1 study" if number == 1 else f"{number:,} studies"


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
