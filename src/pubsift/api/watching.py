"""One run of a project's watches: fetch, rank with the project's model, and write the digest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from pubsift.api.model import Model, write_page
from pubsift.api.training import train
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.reports.review import DigestPart, digest_page
from pubsift.review import watching
from pubsift.review.entries import LABELS
from pubsift.review.exporting import exported
from pubsift.review.order.queue import kept_model
from pubsift.review.session import Review
from pubsift.review.store import Store
from pubsift.review.store.watches import NEW
from pubsift.triage.topics import TopicModels
from pubsift.wording import count


@dataclass(frozen=True)
class Update:
    """`kept` counts the papers that reach the cut-off. With nothing new there may be no digest."""

    new: int
    abstracts: int  # that arrived for papers which had come without one
    kept: int
    digest: Path | None

    def __str__(self) -> str:
        parts = [f"Queued {count(self.new, 'new paper')}." if self.new else "No new papers."]
        parts += [f"{count(self.abstracts, 'abstract')} arrived."] * bool(self.abstracts)
        parts += [f"Worth reading: {self.kept:,}."] * bool(self.new + self.abstracts)
        return " ".join(parts + [f"Wrote {self.digest}."] * bool(self.digest))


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


def update(review: Review, path: Path | None, progress: Progress) -> Update:
    store = review.store
    if not (recalls := {watch.query: watch.recall for watch in store.watches.all()}):
        raise UsageError(f"{store.path}: it watches nothing yet. Give a query to save.")
    # A run that is killed before it can note its digest writes the same file again.
    number = store.settings.get("digests", 0) + 1
    target = path or store.path.with_name(f"{store.path.stem}.digest-{number:04}.html")
    check_writable(target, [store.path], holds_papers=False)
    fetching, ranking = progress.split([("", 1), ("", 1)])
    faults = watching.gather(store, fetching)

    parts, kept, basis = [], 0, ""
    if news := store.watches.untold():
        model, basis = _model(store, ranking)
        order = review.session().order().papers.tolist()
        for query, kind in dict.fromkeys((item.query, item.kind) for item in news):
            records = (item.record for item in news if (item.query, item.kind) == (query, kind))
            wanted = set(map(store.papers.paper_of, records))
            papers = [store.papers.paper(number) for number in order if number in wanted]
            title = query if kind == NEW else f"Now with an abstract: {query}"
            parts.append(_part(title, papers, model, recalls.get(query, 0.95)))
            kept += sum(getattr(record, "keep", True) for record in parts[-1].records)
    if written := bool(news or (path and not faults)):
        write_page(digest_page(store.path.name, date.today(), basis, parts), target)
    if news:
        watching.told(store, news)
    if faults:
        raise type(faults[0])(f"{faults[0]}" + f" The rest is in {target}." * written)
    new = sum(item.kind == NEW for item in news)
    return Update(new, len(news) - new, kept, target if written else None)


def _part(title: str, papers: list[Record], model: Model | None, recall: float) -> DigestPart:
    """The papers stay in the order of the review page. The model only makes the cut."""
    if not model or not papers:
        return DigestPart(title, papers)
    ranked = model.rank(papers, recall=recall, keep_unsure=True)
    places = {paper.pmid: place for place, paper in enumerate(papers)}
    in_order = sorted(ranked.records, key=lambda record: places[record.pmid])
    records = [replace(record, rank=rank) for rank, record in enumerate(in_order, start=1)]
    return DigestPart(title, records, ranked.summary, model.triage)


def _model(store: Store, progress: Progress) -> tuple[Model | None, str]:
    """The saved model serves until the project has found more relevant papers than it knew."""
    judged, saved = list(exported(store, LABELS)), kept_model(store)
    relevant = sum(record.label == 1 for record in judged)
    if not saved or relevant > saved.labels.sum():
        try:
            with _quietly():
                seed = store.settings.get("seed")
                model = train(judged, model="linear", seed=seed, progress=progress.listener)
            return model, f"Cut by a model of the project's {count(len(judged), 'judgement')}."
        except (InputError, UsageError):  # too few
            pass
    if saved:
        return Model(
            TopicModels.of(saved)
        ), f"Ranked by the saved model {store.scores.model_name}, and cut by it."
    return None, (
        "There is no cut-off until the project has two relevant and two irrelevant papers, or a "
        "saved model."
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """What training remarks on the labels would be the same in every run, and cron mails it."""
    log = logging.getLogger("pubsift.triage.training.dataset")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
