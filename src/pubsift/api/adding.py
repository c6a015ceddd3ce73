"""Reads what is to be added to a project: files of papers, and colleagues' copies."""

import itertools
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pubsift.api.papers import Input, Papers
from pubsift.errors import InputError, UsageError
from pubsift.formats.project_file import is_project
from pubsift.progress import Progress
from pubsift.review import importing
from pubsift.review.entries import (
    IRRELEVANT,
    RELEVANT,
)
from pubsift.review.exporting import was_exported
from pubsift.review.importing import Added
from pubsift.review.merging import Copy, merge_copy
from pubsift.review.placing import Batch
from pubsift.review.store import Store
from pubsift.review.store.sources import PREVIOUS, Search


@dataclass(frozen=True)
class Gathered:
    """Input that has been read whole, so that a bad file leaves no project, nor half of one."""

    batches: list[Batch]
    projects: list[Path]

    @classmethod
    def of(
        cls,
        papers: Papers | None,
        relevant: Papers | None,
        irrelevant: Papers | None,
        search: Search,
        progress: Progress,
    ) -> "Gathered":
        parts = {None: Input.of(papers), 1: Input.of(relevant), 0: Input.of(irrelevant)}
        if not any(part.items for part in parts.values()):
            raise UsageError("Give files of papers to add, or --relevant and --irrelevant.")
        projects = [path for path in parts[None].paths if is_project(path)]
        batches: list[Batch] = []
        for label, part in parts.items():
            in_memory = [item for item in part.items if not isinstance(item, str | os.PathLike)]
            batches += _batches(Input(list(in_memory), part.options), label, progress)
            for path in part.paths:
                if label is not None or path not in projects:
                    batches += _batches(Input([path], part.options), label, progress)
        for path in projects:
            Store(path).close()
        if not batches and projects and search != Search():
            raise UsageError(
                "A colleague's project brings its own search log. Leave out the source, method, "
                "date and strategy."
            )
        return cls([_found_by(search, batch) for batch in batches], projects)

    def add_to(self, store: Store, reviewer: str | None, progress: Progress) -> Added:
        name, added = store.reviewer(reviewer) if reviewer else "", Added()
        if any(path.samefile(store.path) for path in self.projects):
            raise InputError(f"{store.path}: a project can't be added to itself.")
        if self.batches:
            added += importing.add(store, self.batches, progress, name)
        for path in self.projects:
            with closing(Store(path)) as other:
                copy = Copy.of(other)
            added += merge_copy(store, copy, progress, name)
        return added


def _batches(papers: Input, label: int | None, progress: Progress) -> Iterator[Batch]:
    """Give a batch for each file, since a folder or an archive may hold several."""
    files: list[str] = []
    kind = {None: "papers", 1: RELEVANT, 0: IRRELEVANT}[label]
    records = list(papers.records("checked" if label is None else "unused", progress, True, files))
    if label is not None:
        records = [replace(record, label=label) for record in records]
    for file, pairs in itertools.groupby(zip(files, records, strict=True), lambda pair: pair[0]):
        yield Batch(Path(file).name or "given in Python", [record for _, record in pairs], kind)


def _found_by(search: Search, batch: Batch) -> Batch:
    """What a review's previous version had counts as included, unless it says otherwise."""
    if search.method != PREVIOUS:
        return replace(batch, search=search)
    records = [
        replace(one, label=1) if one.label is None and not was_exported(one) else one
        for one in batch.records
    ]
    return replace(batch, records=records, search=search)
