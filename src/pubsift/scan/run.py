"""A scan from start to end: share the files out, take up earlier work, and gather the best."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import astuple, dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from pubsift.errors import InputError, OutputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.progress import Progress
from pubsift.record import RankedRecord
from pubsift.scan import parts, top_n, workers
from pubsift.scan.inputs import InputFile
from pubsift.scan.parts import Part, Rows
from pubsift.scan.score_file import Task
from pubsift.triage import modelfile
from pubsift.triage.cutoff import CutOff
from pubsift.triage.passages import as_scores
from pubsift.triage.ranking import with_verdict
from pubsift.triage.topics import TopicModels
from pubsift.wording import count

log = logging.getLogger(__name__)

_WORTH_WORKERS = 3_000_000  # bytes; less is scanned before they have started
_MOST_WARNINGS = 20


@dataclass(frozen=True)
class Plan:
    model: TopicModels
    cuts: list[CutOff]
    top: int | None
    exact: bool
    options: ReadOptions
    workers: int | None
    scheduler: str | None


@dataclass(frozen=True)
class Totals:
    records: int
    deletions: int
    passed: int
    without_text: int
    with_body: int


class Scan:
    """`run` reads the files. Then `ranked` gives the result, and the attributes say how it went."""

    def __init__(self, plan: Plan, files: Sequence[InputFile], folder: Path, progress: Progress):
        self._plan, self._folder, self._progress = plan, folder.absolute(), progress
        self._serialized = workers.SerializedModel(modelfile.to_bytes(plan.model))
        settings = (parts.VERSION, version("pubsift"), plan.cuts, bool(plan.top), plan.exact)
        recipe = hashlib.sha256(self._serialized.content + repr((settings, plan.options)).encode())
        # A part holds the text of ten times its share of the best. For more, a file is read again.
        quota = plan.top and min(plan.top, 10 * plan.top // len(files) + 20)
        self._tasks = [
            Task(
                file,
                self._part(recipe.hexdigest(), file),
                plan.cuts,
                plan.exact,
                plan.options,
                quota,
            )
            for file in files
        ]
        self._going: dict[Part, Task] = {}
        self._bytes = self._bytes_done = self._warnings = 0
        self._parts: list[Part] = []
        self.rows = np.zeros(0, top_n.CANDIDATE)
        self.faults: list[str] = []
        self.reused = 0
        self.kept_for: Counter[str] = Counter()

    def run(self) -> None:
        try:
            self._folder.mkdir(exist_ok=True)
            outdated = parts.tidy(self._folder, [task.part for task in self._tasks])
        except OSError as error:
            raise OutputError(
                f"{self._folder}: can't keep the scan's work there: {error.strerror}. Give --work "
                "another folder."
            ) from None
        if outdated:
            log.warning(
                "Dropped the earlier results of %s: the file, the model or an option has changed.",
                count(outdated, "file"),
            )
        waiting = [task for task in self._tasks if not task.part.is_whole()]
        self.reused = len(self._tasks) - len(waiting)
        try:
            with self._workers(waiting) as run:
                faults = self._do(run, waiting)
                self.faults = [faults[task.part] for task in self._tasks if task.part in faults]
                self._tasks = [task for task in self._tasks if task.part not in faults]
                self._parts = [task.part for task in self._tasks]
                self.rows = self._choose(run)
        except BaseException:
            self.tidy(keep=True)
            raise

    def totals(self) -> Totals:
        sums = np.zeros(5, np.int64)
        for task in self._tasks:
            changes, _, tally = task.part.tables()
            deletions = changes["deletes"].sum()
            sums += len(changes) - deletions, deletions, *astuple(tally)
        return Totals(*sums.tolist())

    def ranked(self, prevalence: float | None) -> Iterator[RankedRecord]:
        model = self._plan.model
        for place, row in enumerate(self.rows, start=1):
            found = self._parts[row["part"]].stored(int(row["offset"]), int(row["size"]))
            scores = model.probabilities(np.array(found.logits), prevalence).tolist()
            own = scores, found.keeps, found.whys, as_scores(found.passages, model, prevalence)
            ranked = with_verdict(found.record, place, found.unsure, model.names, *own)
            self.kept_for.update(ranked.kept_for)
            yield ranked

    def tidy(self, keep: bool) -> None:
        with suppress(OSError):
            parts.tidy(self._folder, [task.part for task in self._tasks] if keep else [])
            self._folder.rmdir()  # if it is empty

    def _part(self, recipe: str, file: InputFile) -> Part:
        key = hashlib.sha256(
            repr((recipe, file.path.resolve(), file.stamp, file.is_optional)).encode()
        )
        return Part(self._folder / f"{key.hexdigest()[:32]}.found")

    def _workers(self, waiting: Sequence[Task]) -> AbstractContextManager[workers.Run]:
        plan = self._plan
        if plan.scheduler:
            from pubsift.scan.cluster import cluster

            return cluster(self._serialized, plan.scheduler)
        from loky import cpu_count

        is_large = sum(task.file.size for task in waiting) > _WORTH_WORKERS
        number = min(len(waiting), plan.workers or (cpu_count() if is_large else 1))
        if number > 1:
            return workers.local(self._serialized, number)
        return workers.alone(plan.model, self._show)

    def _do(self, run: workers.Run, tasks: Sequence[Task]) -> dict[Part, str]:
        faults = {}
        self._bytes, self._bytes_done = sum(task.file.size for task in tasks), 0
        self._going = {task.part: task for task in tasks}
        self._show()
        for result in run(sorted(tasks, key=lambda task: -task.file.size)):  # to end together
            if result:
                task, report = result
                del self._going[task.part]
                self._bytes_done += task.file.size
                if report.fault:
                    faults[task.part] = report.fault
                for warning in report.warnings[: max(0, _MOST_WARNINGS - self._warnings)]:
                    log.warning("%s", warning)
                self._warnings += len(report.warnings)
            self._show()
        return faults

    def _show(self) -> None:
        done, going = self._bytes_done, {part.heartbeat for part in list(self._going)}
        for heartbeat in going.intersection(self._folder.glob("*.at")):
            with suppress(OSError, ValueError):
                done += int(heartbeat.read_text())
        if going:
            self._progress(done / max(self._bytes, 1), f"{count(len(going), 'file')} to go")

    def _choose(self, run: workers.Run) -> Rows:
        if not (top := self._plan.top):
            return top_n.best(self._parts, None)
        rows = top_n.best(self._parts, 2 * top)
        # Where few records pass the cascade, the best of the others get their chance too.
        spare = 2 * top - len(rows)
        others = top_n.best(self._parts, spare, top_n.held_back) if spare else rows[:0]
        rows = np.concatenate([rows[:top], others])
        lacking, again = rows[rows["size"] == 0], {}
        for file in np.unique(lacking["file"]).tolist():
            only = frozenset(lacking["position"][lacking["file"] == file].tolist())
            task = self._tasks[file]
            part = Part(task.part.path.with_suffix(".again.found"))
            again[file] = replace(task, part=part, quota=None, only=only)
        for fault in self._do(run, list(again.values())).values():
            raise InputError(fault)
        found = [rows[rows["size"] > 0]]
        for file, task in again.items():
            found.append(top_n.candidates_in(task.part, file, len(self._parts)))
            self._parts.append(task.part)
        return top_n.in_order(np.concatenate(found))[:top]
