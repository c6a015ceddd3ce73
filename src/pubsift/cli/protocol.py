"""The commands that document a review: protocol, sources and studies."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import reviewing
from pubsift.cli.console import note, plain, working
from pubsift.errors import UsageError
from pubsift.wording import count


def protocol(
    project: reviewing.ProjectFile,
    file: Annotated[
        Path | None,
        Argument(metavar="PROTOCOL.toml", readable=False, help="Without it, print the protocol."),
    ] = None,
    votes: Annotated[int | None, Option(metavar="N", help="The votes that a paper needs.")] = None,
    pilot: Annotated[
        int | None, Option(metavar="N", help="Draw N papers that all read first; 0 ends it.")
    ] = None,
    history: Annotated[bool, Option("--history", help="Print its changes.")] = False,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Who changes it.")] = None,
) -> None:
    """Set or print a review's question, criteria, reasons to exclude, and votes."""
    from pubsift.api.protocol import read_protocol

    given = read_protocol(file) if file else None
    with working(bar=False), pubsift.Project(project, create=bool(file)) as opened:
        before = len(opened.amendments())
        opened.configure(protocol=given, votes=votes, pilot=pilot, reviewer=reviewer)
        amendments, current = opened.amendments(), opened.protocol
    if history:
        for one in amendments:
            print(plain(f"{one.at}  {one.reviewer}: {one.text}"))
    elif (file, votes, pilot) != (None, None, None):
        note(" ".join(one.text for one in amendments[before:]) or "The protocol is unchanged.")
    else:
        sys.stdout.buffer.write(str(current).encode())  # TOML is UTF-8, whatever the locale
        if not current.question:
            note(f"{project} has no question yet. Fill this in, and give it as PROTOCOL.toml.")


def sources(
    project: reviewing.ProjectFile,
    number: Annotated[
        int | None,
        Argument(metavar="NUMBER", help="The one to describe, from the list."),
    ] = None,
    source: reviewing.SourceName = None,
    method: reviewing.Method = None,
    date: reviewing.SearchDay = None,
    strategy: reviewing.Strategy = None,
    strategy_file: reviewing.StrategyFile = None,
) -> None:
    """Print a review's search log, or say how a source was searched."""
    strategy = reviewing.strategy_of(strategy, strategy_file)
    if number is None and (source, method, date, strategy) != (None, None, None, None):
        raise UsageError(f"Give the source's number, which 'pubsift sources {project}' shows.")
    with working(bar=False), pubsift.Project(project, create=False) as opened:
        log = opened.sources()
        if number is not None:
            log = [
                opened.describe(number, source=source, method=method, date=date, strategy=strategy)
            ]
    for one in log:
        searched = f", searched {one.date}" if one.date else ""
        file = f" in {one.file}" if one.file != one.name else ""
        lines = [
            f"{one.id}. {one.name} ({one.method}{searched}): {count(one.records, 'record')}{file}"
        ]
        print(plain("\n     ".join([*lines, *one.strategy.splitlines()])))


_TwoPapers = tuple[int, int] | None


def studies(
    project: reviewing.ProjectFile,
    same: Annotated[
        _TwoPapers, Option(metavar="A B", help="These reports are of one study.")
    ] = None,
    apart: Annotated[_TwoPapers, Option(metavar="A B", help="B is not of A's study.")] = None,
) -> None:
    """List a review's reports by study, or say which belong together."""
    with working(bar=False), pubsift.Project(project, create=False) as opened:
        if same:
            opened.group(*same)
        if apart:
            opened.group(*apart, same=False)
        groups, suggested = opened.studies(), opened.suggested_studies()
    for group in groups:
        print("\n  + ".join(plain(f"{one.number}. {one.record.title}") for one in group))
    for one in suggested:
        pair = f"{one.a} {one.b}"
        note(f"{one.a} and {one.b} name {one.registration}: give --same {pair} or --apart {pair}.")
    if not groups:
        note("No paper has passed the abstract stage yet.")
