"""A worker's task: score one file, and write its part."""

import heapq
import itertools
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np

from pubsift.formats.cleaning.annotations import annotations_of
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.values import prose
from pubsift.formats.output import replacing
from pubsift.formats.structured.pubmed_xml import Article, Deletion
from pubsift.record import Record
from pubsift.scan.inputs import Change, InputFile, changes
from pubsift.scan.parts import CHANGE, EVERY_VERSION, NO_TEXT, SCORED, Part, Rows, Stored, Tally
from pubsift.text.fields import fields_of
from pubsift.text.vocabulary import Document, with_body
from pubsift.triage.cascade import Cascade
from pubsift.triage.cutoff import CutOff
from pubsift.triage.keep_decisions import tie_breaker
from pubsift.triage.passages import with_passages
from pubsift.triage.ranking import unsure, whys_of
from pubsift.triage.topics import TopicModels, cuts_for

_BATCH, _SCORED_AT_ONCE = 512, 512
_HEARTBEAT = 2.0  # seconds


@dataclass(frozen=True)
class Task:
    file: InputFile
    part: Part
    cuts: list[CutOff]
    exact: bool
    options: ReadOptions
    # For the best N: how many records' text to store, whatever their score. Else all that are kept.
    quota: int | None = None
    only: frozenset[int] | None = None  # the positions to score and store, in a second reading


@dataclass(frozen=True, order=True)
class _Paper:
    logit: float  # the highest of `logits`
    position: int
    paper: Article | Record = field(compare=False)
    document: Document = field(compare=False)
    logits: list[float] = field(default_factory=list, compare=False)
    keeps: list[bool] = field(default_factory=list, compare=False)


def sift(model: TopicModels, task: Task) -> None:
    last_beat = time.monotonic()

    def reached(size: int) -> None:
        nonlocal last_beat
        if time.monotonic() > last_beat + _HEARTBEAT:
            last_beat = time.monotonic()
            with suppress(OSError):
                task.part.heartbeat.write_text(str(size))

    with replacing(task.part.path) as out:
        sieve, waiting = _Sieve(model, task, out), changes(task.file, task.options, reached)
        while batch := list(itertools.islice(waiting, _BATCH)):
            sieve.take(batch)
        sieve.finish()
    task.part.heartbeat.unlink(missing_ok=True)


class _Sieve:
    """Its batches depend on the file alone, so any worker gives the very same scores."""

    def __init__(self, model: TopicModels, task: Task, out: IO[bytes]) -> None:
        self._model, self._task, self._out = model, task, out
        self._cascade = None if task.exact else Cascade.of(model, task.cuts)
        self._changes: list[Rows] = [np.zeros(0, CHANGE)]
        self._scored: list[Rows] = [np.zeros(0, SCORED)]
        self._places: list[tuple[int, int, int]] = []  # position, offset and size of each stored
        self._waiting: list[_Paper] = []
        self._best: list[_Paper] = []
        self._read = self._passed = self._without_text = self._with_body = 0

    def take(self, batch: Sequence[Change]) -> None:
        rows = np.array([(*_identity(change), np.nan) for change in batch], CHANGE)
        only = self._task.only
        wanted = {
            position: change
            for position, change in enumerate(batch, start=self._read)
            if not isinstance(change, Deletion) and (only is None or position in only)
        }
        documents = self._model.vocabulary.encode(
            list(map(_texts, wanted.values())),
            [annotations_of(p) if isinstance(p, Record) else () for p in wanted.values()],
        )
        documents = self._model.triages[0].without_placeholders(documents)
        papers = [
            _Paper(np.nan, position, paper, _with_body(document, paper))
            for (position, paper), document in zip(wanted.items(), documents, strict=True)
            if document.title or document.abstract
        ]
        self._without_text += len(wanted) - len(papers)
        self._with_body += sum(paper.document.body is not None for paper in papers)
        if self._cascade and only is None:
            first = self._cascade.margins([paper.document for paper in papers])
            rows["first"][[paper.position - self._read for paper in papers]] = first
            passes = self._cascade.passes([paper.document for paper in papers], first)
            papers = list(itertools.compress(papers, passes))
        self._changes.append(rows)
        self._read += len(batch)
        self._waiting += papers
        if len(self._waiting) >= _SCORED_AT_ONCE:
            self._score()

    def finish(self) -> None:
        self._score()
        for start in range(0, len(self._best), _SCORED_AT_ONCE):
            self._store(self._best[start : start + _SCORED_AT_ONCE])
        scored = np.concatenate(self._scored)
        positions, offsets, sizes = np.array(self._places, np.int64).reshape(-1, 3).T
        rows = np.searchsorted(scored["position"], positions)
        scored["offset"][rows], scored["size"][rows] = offsets, sizes
        tally = Tally(self._passed, self._without_text, self._with_body)
        Part.finish(self._out, np.concatenate(self._changes), scored, tally)

    def _score(self) -> None:
        task, waiting, self._waiting = self._task, self._waiting, []
        documents = [paper.document for paper in waiting]
        if self._model.reads_fields:  # only now, since the cascade goes without them
            documents = [replace(p.document, fields=fields_of(p.paper)) for p in waiting]
        logits = self._model.logits(documents)
        keeps = logits >= cuts_for(task.cuts, [document.is_bare for document in documents])
        takes_all = task.quota is not None or task.only is not None
        papers = [
            replace(paper, logit=max(own), logits=own, keeps=kept)
            for paper, own, kept in zip(waiting, logits.tolist(), keeps.tolist(), strict=True)
            if takes_all or any(kept)
        ]
        self._passed += len(waiting)
        rows = [
            (p.position, p.logit, tie_breaker(_id(p.paper)), 0, 0, any(p.keeps)) for p in papers
        ]
        self._scored.append(np.array(rows, SCORED))
        if task.quota is None:
            self._store(papers)
            return
        for paper in papers:
            if len(self._best) < task.quota or paper > self._best[0]:
                full = len(self._best) == task.quota
                (heapq.heapreplace if full else heapq.heappush)(self._best, paper)

    def _store(self, papers: Sequence[_Paper]) -> None:
        """Unless it is to be exact, the first stage says why: a network's reasons cost fourfold."""
        documents = [paper.document for paper in papers]
        evidence = (self._cascade.stage if self._cascade else self._model).weigh_sentences(
            documents
        )
        for paper, weights in zip(papers, evidence, strict=True):
            record = _record(paper.paper)
            reasons = with_passages(self._model, paper.document, whys_of(paper.document, weights))
            packed = Stored(record, unsure(record), paper.logits, paper.keeps, *reasons).packed()
            self._places.append((paper.position, self._out.tell(), len(packed)))
            self._out.write(packed)


def _texts(paper: Article | Record) -> tuple[str, str]:
    if isinstance(paper, Record):
        return paper.title, paper.abstract
    return prose(paper.title), prose(paper.abstract)


def _with_body(document: Document, paper: Article | Record) -> Document:
    return with_body(document, paper) if isinstance(paper, Record) else document


def _record(paper: Article | Record) -> Record:
    return paper if isinstance(paper, Record) else paper.record()


def _id(paper: Article | Record) -> str:
    return paper.id if isinstance(paper, Record) else paper.pmid


def _identity(change: Change) -> tuple[int, int, bool]:
    """Give the PMID, or 0 for none, the version, and whether this deletes it."""
    pmid = change.pmid or ""
    number = int(pmid) if pmid.isdecimal() and len(pmid) < 10 else 0
    if isinstance(change, Deletion):
        return number, _version(change.version, EVERY_VERSION), True
    if not (change.title or change.abstract):
        return number, NO_TEXT, False
    text = str(change.extra.get("pmid_version")) if isinstance(change, Record) else change.version
    return number, _version(text, 1), False


def _version(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 5 else default
