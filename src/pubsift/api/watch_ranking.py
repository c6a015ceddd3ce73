"""Ranks what the watches have found, each paper at the recall and by the rules of its watch."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pubsift.api.model import Model
from pubsift.api.training import train
from pubsift.errors import InputError, UsageError
from pubsift.progress import Progress
from pubsift.record import RankedRecord, Record
from pubsift.review.entries import LABELS
from pubsift.review.exporting import exported
from pubsift.review.store import Store
from pubsift.review.store.watches import News, Watch
from pubsift.triage import modelfile
from pubsift.wording import count

_PAPER = "watch_paper"  # an extra field: its number in the project
_NO_MODEL = (
    "There are no scores, no rules apply and there is no cut-off until the project has two "
    "relevant and two irrelevant papers, or a saved model."
)


@dataclass(frozen=True)
class Find:
    news: News
    watches: list[Watch]  # that found it; those that keep it come first
    record: Record  # with a verdict, if there is a model

    @property
    def keep(self) -> bool:
        return getattr(self.record, "keep", True)


@dataclass(frozen=True)
class Finds:
    papers: list[Find] = field(default_factory=list)  # the best first
    model: Model | None = None
    basis: str = ""  # says which model that is
    warnings: list[str] = field(default_factory=list)


def ranked(store: Store, news: Sequence[News], progress: Progress) -> Finds:
    by_paper: dict[int, News] = {}
    for item in news:  # two records may be one paper
        by_paper.setdefault(item.paper, item)
    finders = store.watches.finders(by_paper)
    finds = {
        paper: Find(item, finders[paper], _described(store, item, finders[paper]))
        for paper, item in by_paper.items()
    }
    model, basis = _model(store, progress)
    if not model:
        return Finds(list(finds.values()), warnings=[_NO_MODEL])

    piles: dict[tuple[float, str], list[Record]] = defaultdict(list)
    for find in finds.values():
        for setting in dict.fromkeys(map(_setting, find.watches)):
            piles[setting].append(find.record)
    verdicts: dict[int, dict[tuple[float, str], RankedRecord]] = defaultdict(dict)
    warnings = []
    for (recall, rules), pile in piles.items():
        ranking = model.rank(pile, recall=recall, keep_unsure=True, rules=rules.splitlines())
        warnings += ranking.warnings
        for record in ranking:
            verdicts[record.extra[_PAPER]][recall, rules] = record
    papers = [_combined(finds[paper], own, model.topics) for paper, own in verdicts.items()]
    if len(piles) > 1:
        papers.sort(key=lambda find: (not find.keep, -getattr(find.record, "score", 0)))
    papers = [
        replace(find, record=replace(find.record, rank=rank))  # type: ignore[call-arg]
        for rank, find in enumerate(papers, start=1)
    ]
    return Finds(papers, model, basis, list(dict.fromkeys(warnings)))


def _setting(watch: Watch) -> tuple[float, str]:
    return watch.recall, watch.rules


def _described(store: Store, news: News, watches: Sequence[Watch]) -> Record:
    record = store.papers.paper(news.paper)
    queries = "; ".join(dict.fromkeys(watch.query for watch in watches))
    record.extra |= {_PAPER: news.paper, "watch_query": queries, "watch_news": news.kind}
    record.extra |= {"watch_preprint": news.preprint} if news.preprint else {}
    return record


def _combined(
    find: Find, verdicts: dict[tuple[float, str], RankedRecord], topics: Sequence[str]
) -> Find:
    """A paper is kept, for a topic too, if any watch that found it keeps it."""
    watches = sorted(find.watches, key=lambda watch: not verdicts[_setting(watch)].keep)
    kept_for = [topic for topic in topics if any(topic in v.kept_for for v in verdicts.values())]
    return Find(find.news, watches, replace(verdicts[_setting(watches[0])], kept_for=kept_for))


def saved_model(store: Store) -> Model | None:
    content = store.scores.model_file()
    return Model(modelfile.from_bytes(content, "the project's model")) if content else None


def topics_of(store: Store) -> list[str]:
    """Give the topics that new papers would be scored for."""
    saved = saved_model(store)
    return saved.topics if saved else []


def _model(store: Store, progress: Progress) -> tuple[Model | None, str]:
    """The saved model serves until the project has found more relevant papers than it knew.

    One with topics goes on serving, since the project's own would answer another question.
    """
    judged, saved = list(exported(store, LABELS)), saved_model(store)
    relevant = sum(record.label == 1 for record in judged)
    if not saved or (not saved.topics and relevant > saved.triage.labels.sum()):
        try:
            with _quietly():
                seed = store.settings.get("seed")
                model = train(judged, model="linear", seed=seed, progress=progress.listener)
            return model, f"Cut by a model of the project's {count(len(judged), 'judgement')}."
        except (InputError, UsageError):  # too few
            pass
    if saved:
        return saved, f"Ranked by the saved model {store.scores.model_name}, and cut by it."
    return None, ""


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
