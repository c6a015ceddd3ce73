"""The commands that learn: train, tune and vectors."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, working
from pubsift.errors import UsageError
from pubsift.models import MODELS

ModelFile = Annotated[
    Path, Option("--output", "-o", metavar="MODEL", readable=False, help="The file to write.")
]
Background = Annotated[
    list[Path] | None,
    Option(metavar="FILE", readable=False, help="Random papers, taken as easy negatives."),
]
Preset = Annotated[
    str,
    Option(
        metavar="NAME",
        help="A network's settings: default; paper, as published; small, for hrnn and transformer.",
    ),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Fix one of the model's settings. May be repeated."),
]
SettingsFile = Annotated[
    Path | None,
    Option(metavar="FILE", readable=False, help="Settings in TOML, as tune writes them."),
]
Networks = Annotated[
    int | None, Option(metavar="N", help="How many networks to average, from 1 to 5.")
]
Vectors = Annotated[
    Path | None,
    Option(metavar="FILE", readable=False, help="word2vec vectors, in place of the built-in."),
]


def train(
    output: ModelFile,
    labelled: shared.Labelled = None,
    relevant: shared.Listed = None,
    irrelevant: shared.Listed = None,
    topics: shared.Topics = None,
    topic: Annotated[
        str | None, Option(metavar="NAME", help="Train for only this one of the topics.")
    ] = None,
    background: Background = None,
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
    preset: Preset = "default",
    changes: Changes = None,
    settings: SettingsFile = None,
    networks: Networks = None,
    vectors: Vectors = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face encoder's name or folder; or none, for best."),
    ] = None,
    start_from: Annotated[
        str | None, Option(metavar="MODEL", help="Adapt this model, such as ppi, to the labels.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", readable=False, help="Unjudged papers to learn from. May be repeated."
        ),
    ] = None,
    self_train: Annotated[
        bool, Option("--self-train", help="Train again, with the surest unlabelled papers added.")
    ] = False,
    teacher: Annotated[
        str | None,
        Option(
            metavar="MODEL|ANSWERS",
            help="Learn this model's scores of the unlabelled papers; or the answers in a file "
            "that ask wrote, or in a project.",
        ),
    ] = None,
    fast: Annotated[
        bool, Option("--fast", help="Distil the networks into one small one, for quick scans.")
    ] = False,
    ranked_order: Annotated[
        bool, Option("--ranked-order", help="The papers were judged best first, not at random.")
    ] = False,
    seed: shared.Seed = 0,
    full_text: shared.FullText = False,
    name: Annotated[str, Option(metavar="TEXT", help="A name for the model's card.")] = "",
    description: Annotated[str, Option(metavar="TEXT", help="What it is for, for its card.")] = "",
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumns = None,
    encoding: shared.Encoding = None,
) -> None:
    """Train a model on judged papers."""
    from pubsift.formats.output import check_writable

    files = shared.reading(title_column, abstract_column, None, encoding)
    accepted, rejected = shared.listed(relevant, files), shared.listed(irrelevant, files)
    lists = [part.paths for part in (*accepted.values(), *rejected.values())]
    inputs = (labelled, *lists, background, unlabelled, [vectors, settings])
    models = [Path(other) for other in (start_from, teacher) if other]
    check_writable(
        output,
        [path for paths in (*inputs, models) for path in paths or [] if path],
        holds_papers=False,
    )
    with working() as progress:
        trained = pubsift.train(
            files(labelled),
            relevant=accepted,
            irrelevant=rejected,
            topics=topics,
            topic=topic,
            background=files(background),
            background_query=background_query,
            background_size=background_size,
            model=model,
            effort=effort,
            preset=preset,
            settings=_settings(settings, changes),
            networks=networks,
            vectors=vectors,
            encoder=encoder,
            start_from=start_from,
            unlabelled=files(unlabelled),
            self_train=self_train,
            teacher=teacher,
            fast=fast,
            ranked_order=ranked_order,
            seed=seed,
            full_text=full_text,
            name=name,
            description=description,
            label_column=label_column,
            progress=progress,
        )
        trained.save(output)
    note(f"{trained.summary}\nWrote {output}.")


def tune(
    output: ModelFile,
    model: Annotated[str, Option(metavar="NAME", help=f"{', '.join(MODELS)}.")],
    labelled: shared.Labelled = None,
    trials: Annotated[
        int, Option(metavar="N", help="In all, those of earlier runs included.")
    ] = 20,
    relevant: shared.Relevant = None,
    irrelevant: shared.Irrelevant = None,
    background: Background = None,
    preset: Preset = "default",
    changes: Changes = None,
    settings: SettingsFile = None,
    networks: Networks = None,
    vectors: Vectors = None,
    seed: shared.Seed = 0,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="The column of labels, or 'none'.")
    ] = None,
    encoding: shared.Encoding = None,
) -> None:
    """Search for a model's best settings. Run it again to resume."""
    column, *others = dict.fromkeys(label_column or [""])
    if others:
        raise UsageError("Tuning is for one topic. Give --label-column once.")
    files = shared.reading(title_column, abstract_column, column or None, encoding)
    with working() as progress:
        tuned = pubsift.tune(
            files(labelled),
            model=model,
            trials=trials,
            output=output,
            relevant=files(relevant),
            irrelevant=files(irrelevant),
            background=files(background),
            preset=preset,
            settings=_settings(settings, changes),
            networks=networks,
            vectors=vectors,
            seed=seed,
            progress=progress,
        )
    note(
        f"{tuned.search.summary}\n{tuned.model.summary}\nWrote {', '.join(map(str, tuned.files))}."
    )


def _settings(file: Path | None, changes: list[str] | None) -> dict[str, Any]:
    from pubsift.api.training import read_settings

    settings = read_settings(file)
    for name, equals, value in (change.partition("=") for change in changes or []):
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, such as dropout=0.3, not {name!r}.")
        settings[name.strip().replace("-", "_")] = value
    return settings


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
