"""Each paper's study design, as the ready-made model sees it. It filters, and never votes."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pubsift.errors import ProjectError, UsageError
from pubsift.review.order.features import Float32s
from pubsift.review.store import Store
from pubsift.triage import modelfile
from pubsift.triage.cutoff import CutOff
from pubsift.triage.ranking import bare_titles
from pubsift.triage.topics import TopicModels, cuts_for
from pubsift.wording import not_among

DESIGNS = {
    "rct": "Randomised trial",
    "systematic-review": "Systematic review",
    "animal": "Animal study",
    "case-report": "Case report",
}
RECALL = 0.95  # of a filter

_SCORER = "study-design"
_FILE = Path(__file__).parents[1] / "data" / f"{_SCORER}.safetensors"
_BARE = "bare title"  # stored beside the scores, since such a paper has cut-offs of its own
_COLUMNS = (*DESIGNS, _BARE)
_SCORED_AT_ONCE = 32
_SECONDS = 0.1  # of scoring between two writes, each of which a judgement may have to wait for
_PAUSE = 0.5  # seconds


@dataclass(frozen=True)
class _Model:
    models: TopicModels
    columns: list[int]  # of `DESIGNS` among its topics
    cut_offs: list[CutOff]
    digest: str


@cache
def _model() -> _Model:
    models = modelfile.from_file(_FILE)
    return _Model(
        models,
        [models.names.index(name) for name in DESIGNS],
        [models.by_name[name].cut_off(RECALL) for name in DESIGNS],
        hashlib.sha256(_FILE.read_bytes()).hexdigest(),
    )


def design_named(name: str) -> str:
    if (design := "-".join(name.lower().replace("_", " ").split())) not in DESIGNS:
        raise UsageError(not_among(name, "study design", DESIGNS))
    return design


class Designs:
    """Reading it never waits. A paper that is yet to be scored passes no filter, and sorts last."""

    def __init__(self, store: Store) -> None:
        self._store, self._turn = store, threading.Lock()
        self._values = np.full((1, len(_COLUMNS)), np.nan, np.float32)  # by the paper's number
        self._waiting: list[int] = []
        self._unstored: list[int] = []
        self._revision = -1  # of the papers
        self._paused_until = 0.0

    @property
    def is_wanted(self) -> bool:
        return bool(self._store.settings.get("designs", True))

    def check_wanted(self) -> None:
        if not self.is_wanted:
            raise UsageError(
                f"{self._store.path.name} has study designs turned off. Turn them on under Set-up."
            )

    @property
    def progress(self) -> tuple[int, int] | None:
        """The papers that are scored, and all of them, while there is work left."""
        papers = self._store.papers
        if not self.is_wanted or (self._revision == papers.revision and not self._waiting):
            return None
        total = len(papers)
        return min(int(np.isfinite(self._values[:, 0]).sum()), total), total

    def of(self, paper: int) -> dict[str, float]:
        """Give the probability of each design."""
        logits = self._rows([paper])[0, :-1]
        if np.isnan(logits).any():
            return {}
        return dict(zip(DESIGNS, expit(logits).tolist(), strict=True))

    def likely(self, paper: int) -> list[str]:
        """Give the designs that are likelier than not, the likeliest first."""
        scores = self.of(paper)
        names = (name for name in scores if scores[name] >= 0.5 and self.passing(name, [paper]))
        return sorted(names, key=lambda name: -scores[name])

    def passing(self, design: str, papers: Iterable[int]) -> list[int]:
        """Of these papers, give those that reach the design's cut-off."""
        column, numbers = list(DESIGNS).index(design_named(design)), np.fromiter(papers, np.int64)
        rows = self._rows(numbers)
        if np.isnan(rows).all():  # the model may not be open yet
            return []
        cuts = cuts_for(_model().cut_offs, (rows[:, -1] > 0).tolist())
        return list(numbers[rows[:, column] >= cuts[:, column]].tolist())

    def sorted(self, design: str, papers: Iterable[int]) -> list[int]:
        column, numbers = list(DESIGNS).index(design_named(design)), np.fromiter(papers, np.int64)
        return list(numbers[np.argsort(-self._rows(numbers)[:, column], kind="stable")].tolist())

    def pause(self) -> None:
        """Hold the scoring in the background for a moment, while a reader waits for a paper."""
        self._paused_until = time.monotonic() + _PAUSE

    def _is_paused(self) -> bool:
        return time.monotonic() < self._paused_until

    def catch_up(self, keeps: bool = True) -> None:
        while self._score_some(keeps, stops=lambda: False):
            pass

    def score_in_background(self) -> bool:
        """Score for a moment, and say whether to go on at once."""
        return not self._is_paused() and self._score_some(keeps=True, stops=self._is_paused)

    def _score_some(self, keeps: bool, stops: Callable[[], bool]) -> bool:
        with self._turn:
            if self._revision != (revision := self._store.papers.revision):
                self._load(revision)
            until = time.monotonic() + _SECONDS
            while self._waiting and time.monotonic() < until:
                self._unstored += self._score(self._waiting[-_SCORED_AT_ONCE:])
                del self._waiting[-_SCORED_AT_ONCE:]
                if stops():
                    return False
            if self._unstored and keeps and not self._store.is_old:
                done, self._unstored = self._unstored, []
                with suppress(ProjectError):  # a file that can't be written is scored each time
                    self._keep(done)
            return bool(self._waiting)

    def _rows(self, papers: list[int] | NDArray[np.int64]) -> Float32s:
        values, numbers = self._values, np.asarray(papers, np.int64)
        return values[np.where(numbers < len(values), numbers, 0)]

    def _load(self, revision: int) -> None:
        store = self._store
        values = np.full((store.papers.records + 1, len(_COLUMNS)), np.nan, np.float32)
        is_paper = np.ones(len(values), bool)
        is_paper[[0, *(record for record in store.papers.absent() if record < len(values))]] = False
        if is_paper.any() and store.settings.get("design_model") == _model().digest:
            for column, question in enumerate(_COLUMNS):
                stored = store.scores.of(_SCORER, question)
                values[1:, column] = [stored.get(paper, np.nan) for paper in range(1, len(values))]
        self._waiting = np.flatnonzero(is_paper & np.isnan(values).any(axis=1)).tolist()
        self._values, self._revision, self._unstored = values, revision, []

    def _score(self, papers: list[int]) -> list[int]:
        model, records = _model(), list(map(self._store.papers.paper, papers))
        logits = model.models.logits(model.models.encode(records))[:, model.columns]
        self._values[papers] = np.column_stack([logits, bare_titles(records)])
        return papers

    def _keep(self, papers: list[int]) -> None:
        store = self._store
        with store.writing():
            if store.papers.revision != self._revision:  # a paper's text may have changed
                return
            if store.settings.get("design_model") != _model().digest:
                store.scores.drop(_SCORER)
                store.settings.set("design_model", _model().digest)
            for question, column in zip(_COLUMNS, self._values[papers].T.tolist(), strict=True):
                store.scores.add(_SCORER, zip(papers, column, strict=True), question)
