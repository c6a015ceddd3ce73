"""One run of a project's watches: fetch, rank with the project's model, and tell of the papers."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from pathlib import Path
from typing import Any

from pubsift.api.model import Model, Rules, read_rules, write_page
from pubsift.api.papers import PathLike, as_path
from pubsift.api.watch_outputs import Outputs, usual_digest, write_papers, write_summary
from pubsift.api.watch_ranking import Find, Finds, ranked, topics_of
from pubsift.errors import InputError, ProjectError, UsageError
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.progress import Progress
from pubsift.record import RankedRecord, Record
from pubsift.reports import digest
from pubsift.review import watching
from pubsift.review.session import Review
from pubsift.review.store import Store
from pubsift.review.store.watches import ABSTRACT, NEW, PUBLISHED, News, Watch
from pubsift.triage.ranking import describe_tally
from pubsift.triage.summary import describe_cuts
from pubsift.wording import count, not_among, some

log = logging.getLogger(__name__)

_HEADINGS = {NEW: "", PUBLISHED: "Now in a journal: ", ABSTRACT: "Now with an abstract: "}


@dataclass(frozen=True)
class Update:
    """`kept` counts the papers that reach the cut-off. With nothing new there may be no digest."""

    new: int
    abstracts: int  # that arrived for papers which had come without one
    kept: int
    digest: Path | None
    published: int = 0  # in a journal, from a preprint that the project has
    kept_for: dict[str, int] = field(default_factory=dict)  # by topic
    run: int | None = None  # only a run that tells of papers has a number
    date: str = ""
    model: str = ""
    watches: list[dict[str, Any]] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)  # of papers
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list, repr=False)  # ranked, if there is a model

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON summary."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        values |= {"digest": self.digest and str(self.digest), "outputs": [*map(str, self.outputs)]}
        return {"run": self.run, "date": self.date, "papers": len(values.pop("records"))} | values

    def __str__(self) -> str:
        parts = [f"Queued {count(self.new, 'new paper')}." if self.new else "No new papers."]
        if self.published:
            parts.append(f"{count(self.published, 'preprint')} appeared in a journal.")
        if self.abstracts:
            parts.append(f"{count(self.abstracts, 'abstract')} arrived.")
        if self.records:
            parts.append(f"Worth reading: {self.kept:,}.")
        if self.records and self.kept_for:
            parts.append(describe_tally(self.kept_for, list(self.kept_for)))
        if self.files:
            parts.append(f"Wrote {self.files}.")
        return " ".join(parts)

    @property
    def files(self) -> str:
        return some([str(p) for p in (*self.outputs, self.digest) if p and p != STANDARD_STREAM])


def as_day(day: date | str | None) -> date | None:
    if not isinstance(day, str):
        return day and date(day.year, day.month, day.day)
    try:
        year, month, number = [*map(int, day.replace("/", "-").split("-")), 1, 1][:3]
        if year >= 1700:
            return date(year, month, number)
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"{day!r} is not a day. Write it as 2026-01-31.")


def save_watch(
    store: Store,
    query: str,
    since: date | str | None,
    recall: float | None,
    source: str | None,
    rules: Rules | None,
) -> Watch:
    """The project keeps a copy of the rules, each in its own line. An empty list drops them."""
    text = None
    if rules is not None:
        parsed, topics = read_rules(rules), topics_of(store)
        for rule in parsed:
            if topics and rule.topic and rule.topic.casefold() not in map(str.casefold, topics):
                cause = not_among(rule.topic, "topic of this project or its model", topics)
                raise InputError(f"The rule in line {rule.line}: {cause}")
        lines = {rule.line: rule.text for rule in parsed}
        text = "\n".join(lines.get(line + 1, "") for line in range(max(lines, default=0)))
    return watching.save(store, query, as_day(since), recall, source, text)


def update(
    review: Review,
    page: PathLike | None,
    progress: Progress,
    *,
    output: PathLike | Sequence[PathLike] | None = None,
    format: str | None = None,
    summary: PathLike | Sequence[PathLike] | None = None,
    kept_only: bool = False,
    again: int | None = None,
    inputs: Sequence[Path] = (),
) -> Update:
    """The papers count as told only once every output is written."""
    store, inputs = review.store, [review.store.path, *inputs]
    outputs = Outputs.of(_paths(output), format, _paths(summary), as_path(page) if page else None)
    if again is not None:
        return _again(review, again, outputs, progress, kept_only, inputs)
    if not store.watches.all():
        raise UsageError(f"{store.path}: it watches nothing yet. Give a query to save.")
    outputs = replace(outputs, digest=outputs.digest or usual_digest(store.path))
    outputs.of_run(watching.next_run(store)).check(inputs)
    if not page and outputs.digest and outputs.digest.suffix.lower() not in ("", ".html", ".htm"):
        log.warning("%s names no format of papers, so it gets the digest's HTML.", outputs.digest)
    fetching, ranking = progress.split([("", 1), ("", 1)])
    faults = watching.gather(store, fetching)

    # A run that is killed before it can note its papers writes the same files again.
    run, news = watching.next_run(store), store.watches.untold()
    outputs = outputs.of_run(run if news else None)
    if faults and not news:  # an empty file would say that nothing is new
        outputs = replace(outputs, digest=None, papers={})
    report = _Report(review, news, run if news else None, outputs, kept_only, ranking)
    report.result.errors.extend(map(str, faults))
    report.write(to_streams=True)  # outside the transaction, since a pipe's reader may be slow
    with store.writing():
        if watching.next_run(store) != run:
            raise ProjectError(
                f"{store.path}: another run of its watches has just told of the new papers, so "
                "this one wrote no file. Run them one at a time."
            )
        report.write(to_streams=False)
        if news:
            watching.told(store, news, report.scores)
    if faults:
        rest = f" The rest is in {report.result.files}." if report.result.files else ""
        raise type(faults[0])(f"{faults[0]}{rest}")
    return report.result


def _paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    return list(map(as_path, [given] if isinstance(given, str | os.PathLike) else given or []))


def _again(
    review: Review,
    run: int,
    outputs: Outputs,
    progress: Progress,
    kept_only: bool,
    inputs: Sequence[Path],
) -> Update:
    """Write an earlier run's papers, as they rank today. Nothing is fetched."""
    store = review.store
    if run not in (runs := store.watches.runs()):
        known = f"Give one from {runs[0]} to {runs[-1]}." if runs else "None has found any yet."
        raise UsageError(f"{store.path}: it has no papers of a run {run}. {known}")
    if not outputs.paths:
        raise UsageError("--again needs a file to write the papers to. Name one with --output.")
    outputs = outputs.of_run(run)
    outputs.check(inputs)
    report = _Report(review, store.watches.told_in(run), run, outputs, kept_only, progress)
    report.write(to_streams=True)
    report.write(to_streams=False)
    return report.result


class _Report:
    """All that a run has to write, worked out before any of it is."""

    def __init__(
        self,
        review: Review,
        news: Sequence[News],
        run: int | None,
        outputs: Outputs,
        kept_only: bool,
        progress: Progress,
    ) -> None:
        store, today = review.store, date.today()
        finds = ranked(store, news, progress) if news else Finds()
        self._outputs = outputs
        self._topics = finds.model.topics if finds.model else topics_of(store)
        if outputs.digest:
            parts = _by_topic(finds) if finds.model and self._topics else _by_query(review, finds)
            page = digest.digest_page(store.path.name, today, finds.basis, finds.warnings, parts)
            self._page = list(page)
        if news and not finds.model and outputs.papers:
            log.warning("%s", finds.warnings[0])
        self._records = [find.record for find in finds.papers if find.keep or not kept_only]
        self.scores = {
            find.news.paper: {"": find.record.score, **find.record.scores}
            for find in finds.papers
            if isinstance(find.record, RankedRecord)
        }
        kinds = Counter(find.news.kind for find in finds.papers)
        kept_for = Counter(t for find in finds.papers for t in getattr(find.record, "kept_for", ()))
        self.result = Update(
            new=kinds[NEW],
            abstracts=kinds[ABSTRACT],
            published=kinds[PUBLISHED],
            kept=sum(find.keep for find in finds.papers),
            kept_for={topic: kept_for[topic] for topic in self._topics},
            run=run,
            date=str(today),
            model=finds.basis,
            watches=_of_each_watch(store, finds.papers),
            digest=outputs.digest,
            outputs=list(outputs.papers),
            warnings=finds.warnings,
            records=[find.record for find in finds.papers],
        )

    def write(self, to_streams: bool) -> None:
        """A summary comes after the files that it names."""
        outputs = self._outputs
        for path, format in outputs.papers.items():
            if (path == STANDARD_STREAM) == to_streams:
                write_papers(self._records, path, format, self._topics)
        if not to_streams:
            if outputs.digest:
                write_page(self._page, outputs.digest)
            for path in outputs.summaries:
                write_summary(self.result.to_dict(), path)


def _of_each_watch(store: Store, finds: Sequence[Find]) -> list[dict[str, Any]]:
    rows = []
    for watch in store.watches.all():
        own = [find for find in finds if watch in find.watches]
        names = ("query", "source", "since", "recall", "succeeded")
        counts = {"papers": len(own), "kept": sum(find.keep for find in own)}
        rows.append({name: getattr(watch, name) for name in names} | counts)
    return rows


def _by_query(review: Review, finds: Finds) -> list[digest.Part]:
    """The papers stay in the order of the review page. The model only makes the cut."""
    groups: dict[tuple[Watch, str], list[Record]] = {}
    order = review.session().order().papers.tolist() if finds.papers else []
    places = {paper: place for place, paper in enumerate(order)}
    for find in sorted(finds.papers, key=lambda find: places.get(find.news.paper, 0)):
        groups.setdefault((find.watches[0], find.news.kind), []).append(find.record)
    parts = []
    for watch, kind in sorted(groups, key=lambda key: (key[0].query, [*_HEADINGS].index(key[1]))):
        title = f"{_HEADINGS[kind]}{watch.query} ({watching.SOURCES[watch.source]})"
        if model := finds.model:
            promise = _promise(model, [watch])
            parts.append(digest.Part(title, groups[watch, kind], promise, model.triage))
        else:
            parts.append(digest.Part(title, groups[watch, kind]))
    return parts


def _by_topic(finds: Finds) -> list[digest.Part]:
    assert finds.model
    watches = [watch for find in finds.papers for watch in find.watches]
    records = [find.record for find in finds.papers if isinstance(find.record, RankedRecord)]
    parts = []
    for topic in finds.model.topics:
        model = finds.model.topic(topic)
        kept = [
            replace(record, score=record.scores[topic], why=record.whys[topic])
            for record in sorted(records, key=lambda record: -record.scores[topic])
            if topic in record.kept_for
        ]
        parts.append(digest.Part(topic, kept, _promise(model, watches), model.triage))
    if skipped := [record for record in records if not record.keep]:
        parts.append(digest.Part("Kept for no topic", skipped))
    return parts


def _promise(model: Model, watches: Sequence[Watch]) -> str:
    """Of several watches, the one with the lowest recall sets what holds for all."""
    text = describe_cuts(model.models, model.cut_offs(min(w.recall for w in watches), None))
    if any(watch.rules for watch in watches):
        text += " The recall promise does not cover papers that a rule skips."
    return text
