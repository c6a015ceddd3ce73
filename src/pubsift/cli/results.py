"""The commands that use a model: rank, explain and demo."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working

_TABLE_ROWS = 20

Page = Annotated[
    Path, Option("--output", "-o", metavar="OUT.html", readable=False, help="The page to write.")
]


def rank(
    model: shared.ModelName,
    inputs: shared.Files,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            readable=False,
            help=f"{shared.OUTPUT_HELP} Without it, a terminal gets a table and a pipe gets CSV.",
        ),
    ] = None,
    recall: shared.Recall = None,
    best_f1: shared.BestF1 = False,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Give only the best N.")] = None,
    kept_only: Annotated[bool, Option("--kept-only", help="Leave out the skipped papers.")] = False,
    prevalence: shared.Prevalence = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    topic: shared.Topic = None,
    full_text: shared.FullText = False,
    format: shared.Format = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Rank papers, and mark each to keep or skip."""
    from pubsift.api.papers import as_path
    from pubsift.cli.table import show_ranking
    from pubsift.formats.output import check_writable
    from pubsift.formats.streams.containers import STANDARD_STREAM
    from pubsift.formats.writing import format_for, write_path

    as_table = not output and not format and sys.stdout.isatty()
    output = output or STANDARD_STREAM
    format = format_for(output, format or ("csv" if output == STANDARD_STREAM else None))
    check_writable(output, [*inputs, Path(model), *filter(None, [rules])])
    with working() as progress:
        ranking = pubsift.load(model).rank(
            shared.reading(title_column, abstract_column, label_column, encoding)(inputs),
            recall=shared.recall_of(recall, best_f1),
            prevalence=prevalence,
            keep_unsure=keep_unsure,
            rules=rules,
            topic=topic,
            full_text=full_text,
            progress=progress,
        )
    wanted = ranking.kept if kept_only else ranking.records
    best = wanted[: top or (_TABLE_ROWS if as_table else None)]
    if as_table:
        show_ranking(best)
    else:
        with working():
            write_path(best, as_path(output), format, ranking.topics)
    note(ranking.summary)
    if len(best) < len(wanted):
        note(f"These are the best {len(best):,}; --top sets how many, and -o alone writes all.")
    if output != STANDARD_STREAM:
        note(f"Wrote {output}.")


def explain(
    model: shared.ModelName,
    inputs: shared.Files,
    output: Page,
    recall: shared.Recall = None,
    best_f1: shared.BestF1 = False,
    top: Annotated[int, Option(metavar="N", min=1, help="Show only the best N.")] = 2000,
    attention: Annotated[
        int,
        Option(
            metavar="N", min=0, help="Draw self-attention, if the model has it, for the best N."
        ),
    ] = 25,
    prevalence: shared.Prevalence = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    topic: shared.Topic = None,
    full_text: shared.FullText = False,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Write a page that shades the text behind each score."""
    with working() as progress:
        ranking = pubsift.load(model).explain(
            shared.reading(title_column, abstract_column, label_column, encoding)(inputs),
            output,
            top=top,
            attention=attention,
            recall=shared.recall_of(recall, best_f1),
            prevalence=prevalence,
            keep_unsure=keep_unsure,
            rules=rules,
            topic=topic,
            full_text=full_text,
            progress=progress,
        )
    note(f"{ranking.summary}\nWrote {output}, with the best {min(top, len(ranking)):,}.")


def demo(output: Page = Path("pubsift-demo.html")) -> None:
    """Rank and explain invented abstracts with a ready-made model."""
    from pubsift.api.model import DATA
    from pubsift.cli.table import show_ranking

    note(
        "Ranking invented abstracts with ppi-mutation, which looks for protein interactions that "
        "a mutation affects."
    )
    with working() as progress:
        model = pubsift.load("ppi-mutation")
        ranking = model.explain(DATA / "demo.jsonl", output, progress=progress)
    show_ranking(ranking)
    note(
        f"{ranking.summary}\n\nWrote {output}: open it in a browser to see why.\n"
        "With your own papers:\n"
        "  pubsift train judged.csv -o my.model\n"
        "  pubsift rank my.model new.csv -o ranked.csv"
    )
