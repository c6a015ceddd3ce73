"""The commands that learn: train and vectors."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working
from pubsift.models import MODELS


def train(
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", readable=False, help="The file to write.")
    ],
    labelled: shared.Labelled = None,
    relevant: shared.Relevant = None,
    irrelevant: shared.Irrelevant = None,
    background: Annotated[
        list[Path] | None,
        Option(metavar="FILE", readable=False, help="Random papers, taken as easy negatives."),
    ] = None,
    background_query: Annotated[
        str | None,
        Option(metavar="QUERY", help="Sample the background from this PubMed query, by year."),
    ] = None,
    background_size: Annotated[
        int | None, Option(metavar="N", help="How many to sample; by default 500 to 5,000.")
    ] = None,
    model: Annotated[str, Option(metavar="NAME", help=f"auto, {', '.join(MODELS)}.")] = "auto",
    effort: Annotated[
        str, Option(metavar="LEVEL", help="How much to try: quick, standard or best.")
    ] = "standard",
    preset: Annotated[
        str, Option(metavar="NAME", help="A network's settings: default, or paper as published.")
    ] = "default",
    networks: Annotated[
        int | None, Option(metavar="N", help="How many networks to average, from 1 to 5.")
    ] = None,
    vectors: Annotated[
        Path | None,
        Option(metavar="FILE", readable=False, help="word2vec vectors, in place of the built-in."),
    ] = None,
    ranked_order: Annotated[
        bool, Option("--ranked-order", help="The papers were judged best first, not at random.")
    ] = False,
    seed: shared.Seed = 0,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Train a model on judged papers."""
    from pubsift.formats.output import check_writable

    inputs = (labelled, relevant, irrelevant, background, [vectors] if vectors else None)
    check_writable(output, [path for paths in inputs for path in paths or []])
    files = shared.reading(title_column, abstract_column, label_column, encoding)
    with working() as progress:
        trained = pubsift.train(
            files(labelled),
            relevant=files(relevant),
            irrelevant=files(irrelevant),
            background=files(background),
            background_query=background_query,
            background_size=background_size,
            model=model,
            effort=effort,
            preset=preset,
            networks=networks,
            vectors=vectors,
            ranked_order=ranked_order,
            seed=seed,
            progress=progress,
        )
        trained.save(output)
    note(f"{trained.summary}\nWrote {output}.")


def vectors(
    inputs: shared.Files,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="VECTORS",
            readable=False,
            help="The file to write: .bin is binary, .safetensors is 8-bit, any other is text.",
        ),
    ],
    dimensions: Annotated[int, Option(metavar="N", help="The length of a vector.")] = 200,
    window: Annotated[int, Option(metavar="N", help="Words of context on each side.")] = 5,
    min_count: Annotated[int, Option(metavar="N", help="Leave out words rarer than this.")] = 4,
    epochs: Annotated[int, Option(metavar="N", help="Passes over the text.")] = 10,
    seed: shared.Seed = 0,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Train word2vec vectors on any papers, for train --vectors."""
    with working() as progress:
        words = pubsift.train_vectors(
            shared.reading(title_column, abstract_column, "none", encoding)(inputs),
            output,
            dimensions=dimensions,
            window=window,
            min_count=min_count,
            epochs=epochs,
            seed=seed,
            progress=progress,
        )
    note(f"Wrote {words:,} vectors of {dimensions} dimensions to {output}.")
