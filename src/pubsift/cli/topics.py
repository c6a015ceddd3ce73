"""The command that sets a project's topics."""

from typing import Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import reviewing
from pubsift.cli.console import note, plain, working
from pubsift.errors import UsageError


def topics(
    project: reviewing.ProjectFile,
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Topics to add. Without any, list them.")
    ] = None,
    remove: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Hide a topic. Adding it again brings its judgements back."),
    ] = None,
    rename: Annotated[
        tuple[str, str] | None, Option(metavar="OLD NEW", help="Its judgements stay with it.")
    ] = None,
    from_model: Annotated[
        bool, Option("--from-model", help="Add the topics of the project's saved model.")
    ] = False,
) -> None:
    """List, add, rename or remove the topics that a project's papers are sorted into."""
    from pubsift.review.store.topics import tidy_topics

    names = tidy_topics(names or [])  # before a project is made for them
    with working(bar=False), pubsift.Project(project, create=bool(names)) as opened:
        store = opened.review.store
        taken = store.scores.model_topics if from_model else []
        if from_model and not taken:
            raise UsageError(
                f"{project} has no saved model with topics. Give one with 'pubsift review --model'."
            )
        added, renamed = [*names, *taken], dict([rename] if rename else [])
        store.topics.change(store.reviewer(None), added, remove or [], renamed)
        present = opened.topics
    for name in present:
        print(plain(name), flush=True)
    if not present:
        note(f"{project} has no topics. To add some: pubsift topics {project} NAME...")
