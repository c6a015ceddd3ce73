"""Searches for a model's best settings, and trains with them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from pubsift.api.material import Extras, Material
from pubsift.api.model import Model, file_of, write_page
from pubsift.api.papers import Columns, Input, Judgements, Papers, PathLike, as_path
from pubsift.api.training import recipe_with
from pubsift.errors import UsageError
from pubsift.formats.output import check_writable
from pubsift.models import MODELS
from pubsift.progress import Listener, Progress
from pubsift.reports.tuning import tuning_page
from pubsift.triage.training.plan import Plan
from pubsift.triage.training.trainer import Trainer
from pubsift.triage.training.tuning import Search, search


@dataclass(frozen=True)
class Tuned:
    model: Model
    settings: dict[str, Any]  # for `train`, with the model's and the preset's names
    search: Search
    files: list[Path]


def tune(
    papers: Papers | None = None,
    *,
    model: str,
    trials: int = 20,
    output: PathLike | None = None,
    relevant: Papers | None = None,
    irrelevant: Papers | None = None,
    background: Papers | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | PathLike | None = None,
    networks: int | None = None,
    vectors: PathLike | None = None,
    seed: int = 0,
    progress: Listener | None = None,
    **columns: Unpack[Columns],
) -> Tuned:
    """Search the settings that `settings` leaves free, and train a model with the best.

    With `output`, write the model there, and beside it the settings, a report, and the trials, from
    which the same call resumes.
    """
    recipe = recipe_with(settings, model, preset, seed=seed, networks=networks)
    if recipe.model == "auto":
        raise UsageError(f"Tuning is for one model. Give --model: {', '.join(MODELS)}.")
    if trials < 1:
        raise UsageError(f"The trials must number 1 or more, not {trials}.")
    given = (
        Input.of(part).with_columns(columns) for part in (papers, relevant, irrelevant, background)
    )
    labelled, accepted, rejected, easy = given
    judged, files = Judgements(labelled, accepted, rejected), []
    if output is not None:
        path = as_path(output)
        endings = ("settings.toml", "tuning.html", "tuning.db")
        files = [path, *(path.with_name(f"{path.stem}.{ending}") for ending in endings)]
        inputs = [*judged.paths, *easy.paths, *file_of(vectors), *file_of(settings)]
        check_writable(path, inputs, also=files[1:], holds_papers=False)

    searching, training = Progress(progress).split([("", trials), ("the best settings", 1)])
    extras = Extras(easy, vectors=vectors)
    material = Material.gather(judged, extras, seed, Progress(progress))
    # The search has folds of its own. On the final model's, its luck would flatter the cut-off.
    trainer = Trainer(Plan(material.papers.dealt_again(), [], seed), material.vocabulary)
    result = search(trainer, recipe, trials, files[3] if files else None, searching)
    changes = {**recipe.changes, **result.best.settings}
    best = {"model": recipe.model, "preset": recipe.preset} | changes
    trained = material.fit(replace(recipe, changes=changes), training)
    if files:
        trained.save(files[0])
        write_page((f"{name} = {json.dumps(value)}\n" for name, value in best.items()), files[1])
        write_page(tuning_page(result, recipe.model), files[2])
    return Tuned(trained, best, result, files)
