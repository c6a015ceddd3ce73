"""Scans inputs of any size, and keeps a copy of PubMed to scan."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

from pubsift.api.model import Model, as_model, file_of
from pubsift.api.papers import Columns, Input, PathLike, as_path
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.formats.project_file import is_project
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.scan import parts
from pubsift.scan.inputs import list_files
from pubsift.scan.run import Plan, Scan
from pubsift.sources import bulk
from pubsift.triage.cascade import KEPT, Cascade
from pubsift.triage.passages import describe_bodies
from pubsift.triage.ranking import describe_tally
from pubsift.triage.summary import describe_cuts
from pubsift.wording import count, for_caller, percent

_SUSPICIOUS = 0.2  # a share kept that suggests a model which has never seen the rest of PubMed


@dataclass(frozen=True)
class Scanned:
    """`passed` records reached the full model. `damaged` has a message for each file left out."""

    records: int
    passed: int
    written: int
    files: int
    reused: int  # files that an earlier run had finished
    damaged: list[str]
    summary: str


def scan_files(
    model: Model | PathLike,
    paths: PathLike | Iterable[PathLike] | Input,
    output: PathLike,
    *,
    top: int | None = None,
    recall: float | None = 0.95,
    prevalence: float | None = None,
    topic: str | None = None,
    exact: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    work: PathLike | None = None,
    clean: bool = False,
    format: str | None = None,
    progress: Listener | None = None,
    **columns: Unpack[Columns],
) -> Scanned:
    """Write the best `top` records, or all that reach the cut-off. `docs/scanning.md` says more."""
    given, output = Input.of(paths).with_columns(columns), as_path(output)
    if not given.items or len(given.paths) < len(given.items):
        raise UsageError("A scan reads files and folders. For papers in memory, use rank.")
    if workers is not None and scheduler:
        raise UsageError("--workers and --scheduler each say where to work. Give one of them.")
    if min(1 if number is None else number for number in (top, workers)) < 1:
        raise UsageError("--top and --workers must be 1 or more.")
    if output == STANDARD_STREAM and work is None:
        raise UsageError(
            "A scan keeps its work beside its output. With -o -, give --work a folder."
        )
    format = format_for(output, format or ("jsonl" if output == STANDARD_STREAM else None))
    check_writable(output, [*(path for path in given.paths if not path.is_dir()), *file_of(model)])
    folder = output.with_name(f"{output.name}.scan") if work is None else as_path(work)
    files = list_files(given.paths, folder)
    # In an input folder, only what an earlier scan wrote may be replaced. The rest are inputs.
    if parts.has_written(folder, output):
        files = [file for file in files if file.path.resolve() != output.resolve()]
    check_writable(output, [file.path for file in files])
    if folder.resolve() == output.resolve():
        raise UsageError(f"{output}: the output and the work folder need different names.")
    if project := next(filter(is_project, given.paths), None):
        raise InputError(f"{project}: this is a project. Use rank on it, or scan an export.")
    if not files:
        raise InputError(f"{given.name}: there are no files to scan. Check the path.")

    opened = as_model(model).topic(topic)
    models, cuts = opened.models, opened.cut_offs(recall, prevalence)
    job = Scan(
        Plan(models, cuts, top, exact, given.options, workers, scheduler),
        files,
        folder,
        Progress(progress),
    )
    job.run()
    totals = job.totals()
    if not totals.records + totals.deletions:
        job.tidy(keep=False)
        causes = "\n".join(job.faults) or f"{given.name}: it holds no papers. Check the path."
        raise InputError(causes)
    written = write_path(job.ranked(prevalence), output, format, models.names)
    if any(output.resolve().is_relative_to(path.resolve()) for path in given.paths):
        parts.note_written(folder, output)
    job.tidy(keep=not clean or bool(job.faults))

    read, kept = max(totals.records, 1), int(job.rows["keep"].sum())
    whole = len(files) - len(job.faults)
    lines = [
        f"Scanned {count(totals.records, 'record')} in {count(whole, 'file')}"
        + (f", of which an earlier run had finished {job.reused:,}" if job.reused else "")
        + (f", and applied {count(totals.deletions, 'deletion')}." if totals.deletions else "."),
        f"Of the best {written:,}, the cut-off keeps {kept:,}."
        if top
        else f"Kept {kept:,} ({percent(kept / read)}).",
        *([describe_tally(job.kept_for, models.names)] if models.names else []),
        describe_cuts(models, cuts),
    ]
    if not exact and Cascade.of(models, cuts):
        lines.append(
            f"The cascade passed {totals.passed:,} ({100 * totals.passed / read:.1f}%) to the full "
            f"model. It is set to keep {percent(KEPT)} of the relevant papers that the full model "
            "keeps; --exact turns it off."
        )
    if totals.with_body:
        lines.append(describe_bodies(models, totals.with_body, totals.records))
    if totals.without_text:
        lines.append(f"Passed over {count(totals.without_text, 'record')} with no text.")
    has_background = models.triages[0].background.any()
    if not top and kept > max(1000, _SUSPICIOUS * read) and not has_background:
        lines.append(
            "If that is too many, train with --background, to teach it the rest of PubMed."
        )
    summary = for_caller("\n".join(lines))
    return Scanned(
        totals.records, totals.passed, written, len(files), job.reused, job.faults, summary
    )


def mirror(
    folder: PathLike, *, url: str | None = None, progress: Listener | None = None
) -> bulk.Mirrored:
    """Download PubMed's baseline and update files, or those of them that are new or damaged."""
    return bulk.mirror(as_path(folder), url, Progress(progress))
