"""The commands that say how good a model is."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working


def evaluate(
    model: shared.ModelName,
    labelled: shared.Labelled = None,
    relevant: shared.Relevant = None,
    irrelevant: shared.Irrelevant = None,
    recall: Annotated[
        float | None, Option(metavar="R", help="Cut at this recall, not at the best held-out F1.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", readable=False, help="Write a page with plots.")
    ] = None,
    prevalence: shared.Prevalence = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Measure a model on judged papers that it has not seen."""
    files = shared.reading(title_column, abstract_column, label_column, encoding)
    with working() as progress:
        result = pubsift.evaluate(
            model,
            files(labelled),
            relevant=files(relevant),
            irrelevant=files(irrelevant),
            recall=recall,
            prevalence=prevalence,
            keep_unsure=keep_unsure,
            rules=rules,
            report=report,
            progress=progress,
        )
    print(json.dumps(result.to_dict()) if as_json else result, flush=True)
    if report:
        note(f"Wrote {report}.")


def info(model: shared.ModelName) -> None:
    """Print a model's card."""
    raise NotImplementedError


def audit(model: shared.ModelName) -> None:
    """Sample the skipped papers, and measure the recall that was reached."""
    raise NotImplementedError
