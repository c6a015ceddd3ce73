"""The arguments that several commands share."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pubsift.errors import UsageError

if TYPE_CHECKING:
    from pubsift.api.papers import Input

# `readable=False` leaves paths to the library, whose faults exit with 1 and name a remedy.
ModelName = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="A model file, or a ready-made one: study-design, ppi-mutation or ppi.",
    ),
]
Files = Annotated[
    list[Path],
    Argument(metavar="IN", readable=False, help="Files or folders of papers; - is a pipe."),
]
Labelled = Annotated[
    list[Path] | None,
    Argument(metavar="LABELLED", readable=False, help="Papers with their labels."),
]
Relevant = Annotated[
    list[Path] | None,
    Option(metavar="FILE", readable=False, help="Papers that are all relevant. May be repeated."),
]
Irrelevant = Annotated[
    list[Path] | None,
    Option(metavar="FILE", readable=False, help="Papers that are all irrelevant. May be repeated."),
]
OUTPUT_HELP = (
    "The file to write: .csv, .tsv, .xlsx, .ris, .bib, .jsonl, BioC as .json or .xml, "
    "or PMIDs as .txt."
)
Format = Annotated[
    str | None, Option(metavar="NAME", help="The output's format, in place of its extension.")
]
Recall = Annotated[
    float | None,
    Option(metavar="R", help="The share of the relevant papers to keep.  [default: 0.95]"),
]
BestF1 = Annotated[bool, Option("--best-f1", help="Cut at the best held-out F1, not at a recall.")]
Prevalence = Annotated[
    float | None,
    Option(metavar="P", help="Rescale scores for a pile in which this share is relevant."),
]
KeepUnsure = Annotated[
    bool, Option("--keep-unsure", help="Keep all papers with no abstract, or not in English.")
]
Rules = Annotated[
    Path | None,
    Option(metavar="FILE", readable=False, help="Rules that keep, skip or boost papers."),
]
Topic = Annotated[
    str | None, Option(metavar="NAME", help="Use only this topic of a model that has several.")
]
Topics = Annotated[
    str | None, Option(metavar="COLUMN", help="The column that lists each paper's topics.")
]
LabelColumns = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The column of labels, or 'none'. Repeat it, once for each topic."),
]
Listed = Annotated[
    list[str] | None,
    Option(metavar="[TOPIC=]FILE", help="Papers that are all of this kind. May be repeated."),
]
FullText = Annotated[
    bool, Option("--full-text", help="Fetch the full texts of the open-access papers.")
]
Seed = Annotated[int, Option(metavar="N", help="The same input and seed give the same result.")]
TitleColumn = Annotated[str | None, Option(metavar="NAME", help="The column of titles.")]
AbstractColumn = Annotated[str | None, Option(metavar="NAME", help="The column of abstracts.")]
LabelColumn = Annotated[str | None, Option(metavar="NAME", help="The column of labels, or 'none'.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, if it is guessed wrongly.")
]


def reading(
    title: str | None, abstract: str | None, label: str | None, encoding: str | None
) -> Callable[[list[Path] | None], "Input"]:
    """Give a function that joins paths to the options on how to read them."""
    from pubsift.api.papers import Input
    from pubsift.formats.cleaning.columns import ReadOptions

    options = ReadOptions(title, abstract, label, encoding)
    return lambda paths: Input(list(paths or []), options)


def listed(
    given: list[str] | None, files: Callable[[list[Path] | None], "Input"]
) -> "dict[str, Input]":
    """Give the files of `Listed` by topic, and under "" those that name none."""
    paths: defaultdict[str, list[Path]] = defaultdict(list)
    for text in given or []:
        topic, equals, path = text.partition("=")
        names_topic = equals and not os.path.lexists(text)
        paths[topic if names_topic else ""].append(Path(path if names_topic else text))
    return {topic: files(own) for topic, own in paths.items()}


def recall_of(recall: float | None, best_f1: bool) -> float | None:
    if best_f1 and recall is not None:
        raise UsageError("--recall and --best-f1 each set the cut-off. Give one of them.")
    return None if best_f1 else 0.95 if recall is None else recall
