"""The command that lets a language model read the criteria: ask."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, note_written, plain, working
from pubsift.errors import UsageError


def ask(
    first: Annotated[
        Path,
        Argument(
            metavar="PROTOCOL.toml|PROJECT",
            readable=False,
            help="The criteria, or a project that has them.",
        ),
    ],
    llm: Annotated[
        str,
        Option(
            metavar="URL",
            envvar="PUBSIFT_LLM_URL",
            help="An OpenAI-compatible server, such as http://localhost:11434/v1. Its key, if it "
            "needs one, is read from PUBSIFT_LLM_KEY.",
        ),
    ],
    llm_model: Annotated[str, Option(metavar="NAME", help="The model, as that server names it.")],
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="IN", readable=False, help="After a protocol, the papers."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            readable=False,
            help="The file for the papers and their answers, such as answers.csv. - is a pipe.",
        ),
    ] = None,
    format: shared.Format = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Ask about N more papers at most.")
    ] = None,
    parallel: Annotated[int, Option(metavar="N", help="Requests that run side by side.")] = 4,
    measure: Annotated[
        bool,
        Option(
            "--measure",
            help="Print its accuracy on a finished review: on all of it, or a sample of --limit.",
        ),
    ] = False,
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Print the prompt and how much would go where; send nothing."),
    ] = False,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Put each paper and a protocol's criteria to a language model."""
    from pubsift.formats.project_file import is_project

    if inputs and is_project(first):
        raise UsageError(f"{first} has its own papers. To add more, use 'pubsift add'.")
    if not inputs and (measure or first.suffix.lower() == ".toml"):
        raise UsageError("Give a protocol and then the papers, as in: protocol.toml search.ris.")
    if inputs and not (output or measure or dry_run):
        raise UsageError("Give -o and a file for the answers, such as answers.csv.")
    options: dict[str, Any] = {"llm": llm, "llm_model": llm_model, "limit": limit}
    options |= {"parallel": parallel, "output": output, "format": format, "dry_run": dry_run}
    with working() as progress:
        if inputs:
            papers = shared.reading(title_column, abstract_column, label_column, encoding)(inputs)
            asked = pubsift.ask(first, papers, measure=measure, progress=progress, **options)
        else:
            with pubsift.Project(first, create=False) as project:
                asked = project.ask(progress=progress, **options)
    if dry_run:
        print(plain(asked.prompt))
        note(asked.sending)
        return
    if measure and str(output) != "-":
        print(plain(asked.summary))
    else:
        note(asked.summary)
    if output:
        note_written(len(asked), output)
