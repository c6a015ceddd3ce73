"""The command that saves queries, and runs them: watch."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working
from pubsift.cli.reviewing import ProjectFile
from pubsift.errors import UsageError
from pubsift.wording import count

if TYPE_CHECKING:
    from pubsift.review.store.watches import Watch


def watch(
    project: ProjectFile,
    query: Annotated[
        str | None,
        Argument(metavar="QUERY", help="A search to save. Without it, the saved ones run."),
    ] = None,
    source: Annotated[
        str | None,
        Option(
            metavar="NAME", help="pubmed, or europepmc, which has preprints.  [default: pubmed]"
        ),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DAY", help="Start at 2026-01-31, say, and not today.")
    ] = None,
    recall: shared.Recall = None,
    rules: shared.Rules = None,
    no_rules: Annotated[bool, Option("--no-rules", help="Drop the saved rules.")] = False,
    model: Annotated[
        str | None, Option(metavar="MODEL", help="Make this the project's saved model.")
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            readable=False,
            help="The ranked papers, as .csv, .jsonl, .ris or any format of rank; or the digest, "
            "as .html. May be repeated. {run} in a name is the run's number.  "
            "[default: PROJECT.digest-{run}.html]",
        ),
    ] = None,
    format: shared.Format = None,
    kept_only: Annotated[bool, Option("--kept-only", help="Write no skipped papers.")] = False,
    summary: Annotated[
        Path | None, Option(metavar="OUT.json", readable=False, help="Write the run's summary.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print that summary.")] = False,
    again: Annotated[
        int | None, Option(metavar="RUN", help="Fetch nothing, and write an earlier run's papers.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="Show the saved queries.")] = False,
    remove: Annotated[bool, Option("--remove", help="Stop watching QUERY.")] = False,
) -> None:
    """Save a query of PubMed or Europe PMC, or fetch and rank what is new for the saved ones."""
    from pubsift.api import watching
    from pubsift.api.model import read_rules
    from pubsift.api.watch_outputs import Outputs
    from pubsift.progress import Progress
    from pubsift.review.watching import check_source
    from pubsift.review.watching import remove as unwatch

    summaries = [*filter(None, [summary]), *([Path("-")] if as_json else [])]
    outputs = Outputs.of(output or [], format, summaries)
    changes = since is not None or recall is not None or rules or no_rules
    if remove and query is None:
        raise UsageError("--remove needs the query to stop watching; --list shows them.")
    if rules and no_rules:
        raise UsageError("--rules saves rules, and --no-rules drops them. Give one of the two.")
    if source and query is None and not changes:
        raise UsageError("--source goes with a query to save. A run takes all the saved ones.")
    if (listing or remove) and (output or format or summary):
        raise UsageError("--list and --remove write no file. Run the watches by themselves.")
    check_source(source)
    read_rules(rules)  # so that a fault in them starts no project
    inputs = [path for path in (project, rules, model and Path(model)) if path]
    outputs.of_run(None).check(inputs)
    day, saved, saving = watching.as_day(since), model and pubsift.load(model), query and not remove
    with working() as listener, pubsift.Project(project, create=bool(saving)) as opened:
        store = opened.review.store
        if listing and as_json:
            print(json.dumps({"watches": list(map(asdict, opened.watches))}))
        elif listing:
            for one in opened.watches:
                print(_line(one))
        elif query is not None and remove:
            unwatch(store, query, source)
            note(f"{project} no longer watches that query. Its papers stay.")
        else:
            every = [(w.query, w.source) for w in opened.watches if source in (None, w.source)]
            with store.writing():
                opened.configure(model=saved)
                changed = [
                    watching.save_watch(store, text, day, recall, where, [] if no_rules else rules)
                    for text, where in ([(query, source)] if query is not None else every)
                    if changes or query is not None
                ]
            for one in changed:
                note(_saved(one))
            if query is None or outputs.paths or again is not None:
                result = watching.update(
                    opened.review,
                    None,
                    Progress(listener),
                    output=output,
                    format=format,
                    summary=summaries,
                    kept_only=kept_only,
                    again=again,
                    inputs=inputs,
                )
                wrote = f"Wrote the papers of run {again} to {result.files or 'standard output'}."
                note(str(result) if again is None else wrote)
            else:
                note(f"To fetch what is new, now or from cron: pubsift watch {project}")


def _rules(watch: "Watch") -> str:
    return count(sum(map(bool, watch.rules.splitlines())), "rule")


def _saved(watch: "Watch") -> str:
    from pubsift.review.watching import SOURCES

    rules = f", with a copy of {_rules(watch)}" if watch.rules else ""
    return (
        f"Watching {watch.query!r} from {watch.since}, at recall {watch.recall:g}, in "
        f"{SOURCES[watch.source]}{rules}."
    )


def _line(watch: "Watch") -> str:
    last = f"last run {watch.succeeded or 'never'}"
    cells = [watch.query, f"since {watch.since}", f"recall {watch.recall:g}", last, watch.source]
    return "\t".join([*cells, _rules(watch)])
