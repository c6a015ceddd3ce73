"""The commands that say how good a model is."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, plain, working

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


def evaluate(
    model: shared.ModelName,
    labelled: shared.Labelled = None,
    relevant: shared.Listed = None,
    irrelevant: shared.Listed = None,
    topics: shared.Topics = None,
    topic: shared.Topic = None,
    against: Annotated[
        str | None, Option(metavar="MODEL", help="Compare with this model, on the same papers.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Break the results down, as by year. May be repeated."),
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="R", help="Cut at this recall, not at the best held-out F1.")
    ] = None,
    as_json: AsJson = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", readable=False, help="Write a page with plots.")
    ] = None,
    prevalence: shared.Prevalence = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    full_text: shared.FullText = False,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumns = None,
    encoding: shared.Encoding = None,
) -> None:
    """Measure a model on judged papers that it has not seen."""
    files = shared.reading(title_column, abstract_column, None, encoding)
    with working() as progress:
        result = pubsift.evaluate(
            model,
            files(labelled),
            relevant=shared.listed(relevant, files),
            irrelevant=shared.listed(irrelevant, files),
            topics=topics,
            topic=topic,
            against=against,
            by=by,
            recall=recall,
            prevalence=prevalence,
            keep_unsure=keep_unsure,
            rules=rules,
            full_text=full_text,
            report=report,
            label_column=label_column,
            progress=progress,
        )
    _show(result, as_json)
    if report:
        note(f"Wrote {report}.")


def info(model: shared.ModelName, as_json: AsJson = False) -> None:
    """Print a model's card: its data, its topics and what to expect of it."""
    from pubsift.api.card import card_of

    _show(card_of(pubsift.load(model)), as_json)


def audit(
    model: shared.ModelName,
    inputs: Annotated[
        list[Path],
        Argument(metavar="IN", readable=False, help="All the papers, both kept and skipped."),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="SHEET",
            readable=False,
            help="Write the sample to judge: .xlsx, .csv, .tsv, .jsonl or .ris.",
        ),
    ] = None,
    judged: Annotated[
        list[Path] | None,
        Option(
            metavar="SHEET",
            readable=False,
            help="The judged sheet. Repeat it for more judgements, as of all the kept papers.",
        ),
    ] = None,
    save: Annotated[
        Path | None,
        Option(metavar="MODEL", readable=False, help="Write a model that records the result."),
    ] = None,
    size: Annotated[
        int | None, Option(metavar="N", help="How many skipped papers to draw.  [default: 300]")
    ] = None,
    kept_size: Annotated[
        int | None,
        Option(metavar="N", help="How many kept ones.  [default: 100, or 0 if they are judged]"),
    ] = None,
    recall: shared.Recall = None,
    best_f1: shared.BestF1 = False,
    topic: shared.Topic = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    full_text: shared.FullText = False,
    seed: shared.Seed = 0,
    as_json: AsJson = False,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Sample the skipped papers, and measure the recall that was reached.

    Draw the sample with -o, judge it, and then give it back with --judged.
    """
    with working() as progress:
        result = pubsift.audit(
            model,
            inputs,
            output,
            judged=judged or None,
            save=save,
            size=size,
            kept_size=kept_size,
            recall=shared.recall_of(recall, best_f1),
            topic=topic,
            keep_unsure=keep_unsure,
            rules=rules,
            full_text=full_text,
            seed=seed,
            title_column=title_column,
            abstract_column=abstract_column,
            label_column=label_column,
            encoding=encoding,
            progress=progress,
        )
    _show(result, as_json)
    if output:
        note(
            f"Wrote {output}. {result.instructions} Then run this again, with --judged {output} "
            "in place of -o."
        )
    elif not judged:
        note("Nothing was written; -o SHEET.xlsx writes these papers, to be judged.")
    if save:
        note(f"Wrote {save}, which states this audit with its cut-off.")


def _show(result: Any, as_json: bool) -> None:
    text = json.dumps(result.to_dict(), allow_nan=False) if as_json else plain(str(result))
    print(text, flush=True)
