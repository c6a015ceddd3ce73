"""A ranking, or a project's counts, as a table for a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pubsift.cli.console import plain
from pubsift.record import RankedRecord
from pubsift.wording import count

if TYPE_CHECKING:
    from pubsift.review.status import Counts, Status


def show_ranking(records: Iterable[RankedRecord]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Rank", justify="right", no_wrap=True)
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("Mark", no_wrap=True)
    table.add_column("Id", max_width=14, overflow="fold")
    table.add_column("Title, and the sentence that counted most", overflow="fold")
    for record in records:
        paper = Text()
        paper.append(_shortened(record.title) or "(no title)", "bold")
        if record.unsure:
            paper.append(f"\nunsure: {record.unsure}", "yellow")
        if record.kept_for:
            kept = (f"{topic} {record.scores[topic]:.2f}" for topic in record.kept_for)
            paper.append(f"\nfor: {plain('; '.join(kept))}", "green")
        if record.why != record.title:
            paper.append(f"\n> {_shortened(record.why)}", "dim")
        mark = Text("keep", "green") if record.keep else Text("skip")
        table.add_row(str(record.rank), f"{record.score:.3f}", mark, Text(record.id), paper)
    Console().print(table)


def show_status(status: "Status") -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Source", overflow="fold", min_width=12)
    undecided = [name for name in ("conflicts", "awaiting_vote") if getattr(status.total, name)]
    columns = ["records", "duplicates", "included", "excluded", *undecided, "never_read"]
    for name in ("round", *columns):
        table.add_column(name.capitalize().replace("_", " "), justify="right", no_wrap=True)

    def row(name: str, round: object, counts: "Counts", style: str = "") -> None:
        cells = (f"{getattr(counts, column):,}" for column in columns)
        table.add_row(Text(plain(name)), str(round), *cells, style=style)

    for round, counts in status.rounds.items():
        sources = [source for source in status.sources if source.round == round]
        for source in sources:
            row(source.name, round, source.counts)
        if len(sources) > 1 and len(status.rounds) > 1:
            row(f"round {round}", round, counts, "dim")
    row("all", "", status.total, "bold")
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    lines = [""]
    if status.total.skipped:
        lines.append(f"Among those never read: {count(status.total.skipped, 'skipped paper')}.")
    if status.doubtful_duplicates:
        lines.append(f"To settle: {count(status.doubtful_duplicates, 'doubtful duplicate')}.")
    for round, results in status.earlier_stopping.items():
        lines += [f"{name}: {result.summary(round)}" for name, result in results.items()]
    for name, result in status.stopping.items():
        verdict = status.lasting_stops.get(name) or f"{result.verdict} {result.outlook}"
        lines.append(f"{name}: {verdict}".rstrip())
    lines += [status.pilot.summary] if status.pilot else []
    lines += [*map(str, status.agreements), *_topics(status), *_full_texts(status)]
    lines += map(str, status.retracted)
    print("\n".join(map(plain, lines)), flush=True)


def _topics(status: "Status") -> Iterator[str]:
    for name, topic in status.topics.items():
        numbers = {
            "not in it": topic.excluded,
            "in conflict": topic.conflicts,
            "awaiting a vote": topic.awaiting_vote,
            "not judged": topic.not_judged,
        }
        listed = "".join(f", {number:,} {state}" for state, number in numbers.items() if number)
        yield f"Topic {name}: {count(topic.included, 'paper')}{listed}."
        yield from (f"  {reviewer}: {test.verdict}" for reviewer, test in topic.stopping.items())


def _full_texts(status: "Status") -> Iterator[str]:
    if (texts := status.full_text).unread < texts.papers:
        numbers = {
            "included": texts.included,
            "excluded": texts.excluded,
            "not retrieved": texts.not_retrieved,
            "in conflict": texts.conflicts,
            "awaiting a vote": texts.awaiting_vote,
            "unread": texts.unread,
        }
        listed = ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number)
        yield f"Of {count(texts.papers, 'full text')} sought: {listed}."
        yield from (one.describe("full text") for one in status.full_text_agreements)
        yield f"Studies included: {status.prisma.total_studies:,}."


def _shortened(text: str) -> str:
    return text if len(text) <= 240 else text[:237] + "..."
