"""Ranks what the watches have found, each paper at the recall and by the rules of its watch."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pubsift.api.model import Model, read_rules
from pubsift.api.training import train
from pubsift.errors import InputError, UsageError
from pubsift.progress import Progress
from pubsift.record import RankedRecord, Record
from pubsift.review.entries import LABELS
from pubsift.review.exporting import TOPICS, TOPICS_JUDGED, exported
from pubsift.review.order.priors import kept_models
from pubsift.review.store import Store
from pubsift.review.store.watches import News, Watch
from pubsift.wording import count, some

log = logging.getLogger(__name__)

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
    warnings: list[str] = []
    scored = set(map(str.casefold, model.topics))
    if left_out := [name for name in store.topics.names if name.casefold() not in scored]:
        _warn(f"No paper is kept for {some(left_out)}: the model has no such topic yet.", warnings)
    for (recall, rules), pile in piles.items():
        lines = _usable(rules, model, warnings)
        ranking = model.rank(pile, recall=recall, keep_unsure=True, rules=lines)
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


def _usable(rules: str, model: Model, warnings: list[str]) -> list[str]:
    """A topic can lose its model after the rules were saved, and that must stop no run."""
    lines = rules.splitlines()
    for rule in read_rules(lines):
        if rule.topic and rule.topic.casefold() not in map(str.casefold, model.topics):
            lines[rule.line - 1] = ""
            _warn(f"The rule in {rule} is not used: the model has no such topic.", warnings)
    return lines if any(lines) else []


def _warn(warning: str, warnings: list[str]) -> None:
    log.warning("%s", warning)
    warnings.append(warning)


def topics_of(store: Store) -> list[str]:
    """Give the topics that new papers may be scored for: the saved model's, and the project's."""
    saved = kept_models(store)
    names = [*(saved.names if saved else []), *store.topics.names]
    return list({name.casefold(): name for name in names}.values())


def _model(store: Store, progress: Progress) -> tuple[Model | None, str]:
    """The saved model serves until the project has found more relevant papers than it knew.

    It goes on serving if the project's own would lack one of its topics.
    """
    saved = kept_models(store)
    knew = sum(triage.labels.sum() for triage in saved.triages) if saved else 0
    needed = set(map(str.casefold, saved.names if saved else []))
    for judged, relevant, topics in _training_sets(store):
        if relevant > knew and (topics or not needed):
            try:
                with _quietly():
                    seed, listener = store.settings.get("seed"), progress.listener
                    own = train(judged, topics=topics, model="linear", seed=seed, progress=listener)
            except (InputError, UsageError):  # too few
                continue
            if needed <= set(map(str.casefold, own.topics)):
                return own, f"Cut by a model of the project's {count(len(judged), 'judgement')}."
    if saved:
        return Model(saved), f"Ranked by the saved model {store.scores.model_name}, and cut by it."
    return None, ""


def _training_sets(store: Store) -> Iterator[tuple[list[Record], int, str | None]]:
    """Give the judged papers, their relevant ones' number and their topics' field: best first."""
    if store.topics.names:
        ticked = [
            record
            for record in exported(store)
            if any(label is not None for label in record.extra[TOPICS_JUDGED].values())
        ]
        yield ticked, sum(len(record.extra[TOPICS]) for record in ticked), TOPICS
    judged = list(exported(store, LABELS))
    yield judged, sum(record.label == 1 for record in judged), None


@contextmanager
def _quietly() -> Iterator[None]:
    """What training remarks on the labels would be the same in every run, and cron mails it."""
    remarks = logging.getLogger("pubsift.triage.training.dataset")
    level = remarks.level
    remarks.setLevel(logging.ERROR)
    try:
        yield
    finally:
        remarks.setLevel(level)
