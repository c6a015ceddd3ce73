"""The command that saves queries, and runs them: watch."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working
from pubsift.cli.reviewing import ProjectFile
from pubsift.errors import UsageError


def watch(
    project: ProjectFile,
    query: Annotated[
        str | None,
        Argument(metavar="QUERY", help="A PubMed search to save. Without it, the saved ones run."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DAY", help="Start at 2026-01-31, say, and not today.")
    ] = None,
    recall: shared.Recall = None,
    model: Annotated[
        str | None, Option(metavar="MODEL", help="Make this the project's saved model.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT.html",
            readable=False,
            help="The digest.  [default: PROJECT.digest-NUMBER.html]",
        ),
    ] = None,
    listing: Annotated[bool, Option("--list", help="Show the saved queries.")] = False,
    remove: Annotated[bool, Option("--remove", help="Stop watching QUERY.")] = False,
) -> None:
    """Save a PubMed query, or fetch and rank what is new for the saved ones."""
    from pubsift.api.watching import as_day

    if remove and query is None:
        raise UsageError("--remove needs the query to stop watching; --list shows them.")
    day, saved, saving = as_day(since), model and pubsift.load(model), query and not remove
    with working() as progress, pubsift.Project(project, create=bool(saving)) as opened:
        if listing:
            for one in opened.watches:
                last = one.succeeded or "never"
                print(f"{one.query}\tsince {one.since}\trecall {one.recall:g}\tlast run {last}")
        elif query is not None and remove:
            opened.unwatch(query)
            note(f"{project} no longer watches that query. Its papers stay.")
        else:
            changed = [one.query for one in opened.watches if day or recall is not None]
            for text in changed if query is None else [query]:
                one = opened.watch(text, since=day, recall=recall)
                note(f"Watching {one.query!r} from {one.since}, at recall {one.recall:g}.")
            opened.configure(model=saved)
            if query is None or output:
                note(str(opened.update(output, progress=progress)))
            else:
                note(f"To fetch what is new, now or from cron: pubsift watch {project}")
