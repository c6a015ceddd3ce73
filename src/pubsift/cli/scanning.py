"""The commands for all of PubMed: mirror and scan."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, note_written, working
from pubsift.cli.files import Output
from pubsift.errors import InputError, ServiceError
from pubsift.wording import count


def scan(
    model: shared.ModelName,
    paths: Annotated[
        list[Path], Argument(metavar="PATH", readable=False, help="Files or folders of papers.")
    ],
    output: Output,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="Give the best N, not all that are kept.")
    ] = None,
    recall: shared.Recall = None,
    best_f1: shared.BestF1 = False,
    exact: Annotated[
        bool, Option("--exact", help="Give every record to the full model, with no cascade.")
    ] = False,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Local processes.  [default: all cores]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster instead.")
    ] = None,
    work: Annotated[
        Path | None,
        Option(metavar="DIR", readable=False, help="Where to keep the work.  [default: OUT.scan]"),
    ] = None,
    clean: Annotated[bool, Option("--clean", help="Delete that work once it is done.")] = False,
    prevalence: shared.Prevalence = None,
    topic: shared.Topic = None,
    format: shared.Format = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Find the best papers in files of any size, such as all of PubMed."""
    with working() as progress:
        result = pubsift.scan_files(
            model,
            shared.reading(title_column, abstract_column, None, encoding)(paths),
            output,
            top=top,
            recall=shared.recall_of(recall, best_f1),
            prevalence=prevalence,
            topic=topic,
            exact=exact,
            workers=workers,
            scheduler=scheduler,
            work=work,
            clean=clean,
            format=format,
            progress=progress,
        )
    note(result.summary)
    note_written(result.written, output)
    if result.damaged:
        raise InputError(_listing(f"{output} lacks", result.damaged))


def mirror(
    folder: Annotated[Path, Argument(metavar="DIR", readable=False, help="It needs about 70 GB.")],
    url: Annotated[
        str | None, Option(metavar="ADDRESS", help="Another server with the same two folders.")
    ] = None,
) -> None:
    """Download all of PubMed, or bring a copy up to date."""
    with working() as progress:
        result = pubsift.mirror(folder, url=url, progress=progress)
    removed = f" Removed {result.removed:,} that a new baseline supersedes." * bool(result.removed)
    note(f"Downloaded {result.downloaded:,} of {count(result.files, 'file')}.{removed}")
    if result.failed:
        raise ServiceError(_listing(f"{folder} lacks", result.failed))
    if not result.pending:
        note(f"{folder} is up to date. To scan it: pubsift scan MODEL {folder} -o found.csv")


def _listing(opening: str, faults: list[str]) -> str:
    ending = "Once that is mended, the same command does only the rest."
    return "\n".join([f"{opening} {count(len(faults), 'file')}:", *faults, ending])
