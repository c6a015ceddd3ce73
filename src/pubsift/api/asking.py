"""Puts papers and a protocol's criteria to a language model, from files or from a project."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pubsift.api.model import file_of
from pubsift.api.papers import Input, Papers, PathLike, as_path, noting_bodies
from pubsift.api.protocol import as_protocol
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.review.asking import records as fields
from pubsift.review.asking.accuracy import Accuracy
from pubsift.review.asking.answers import UNDECIDED, Answer
from pubsift.review.asking.assistance import RANKED_ORDER
from pubsift.review.asking.cached import CachedAnswers
from pubsift.review.asking.project_run import ProjectRun
from pubsift.review.asking.prompt import Prompt, abstract_parts
from pubsift.review.asking.running import (
    PARALLEL,
    Request,
    Run,
    Sending,
    check_sizes,
    describe_failures,
)
from pubsift.review.protocol import Protocol
from pubsift.review.session import Review
from pubsift.sources.chat import LanguageModel
from pubsift.triage.training.dataset import gathered_in_ranked_order, judged_papers
from pubsift.wording import count

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asked:
    """The papers, best first, each with `score` and `answers` in its `extra`."""

    records: list[Record]
    asked: int  # the papers that were answered in this run
    failures: list[str]  # a cause for each paper that failed in it
    sending: str  # where this run's text was to go, and how much
    prompt: str

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def _scores(self) -> list[tuple[int | None, float]]:
        scores = ((record.label, fields.score_in(record)) for record in self.records)
        return [(label, score) for label, score in scores if score is not None]

    @property
    def answered(self) -> int:
        return len(self._scores)

    @property
    def accuracy(self) -> Accuracy:
        """Against the labels of those papers that have one."""
        return Accuracy.of((label, score) for label, score in self._scores if label is not None)

    @property
    def summary(self) -> str:
        fails = sum(score < UNDECIDED for _, score in self._scores)
        unclear = sum(score == UNDECIDED for _, score in self._scores)
        lines = [
            f"{self.answered:,} of {count(len(self), 'paper')} have answers; {self.asked:,} were "
            f"asked about in this run. Of those with answers, {self.answered - fails:,} pass"
            + (f" ({unclear:,} with every answer unclear)" if unclear else "")
            + f" and {fails:,} fail a criterion."
        ]
        if self.failures:
            lines.append(describe_failures(self.failures))
        if not self.accuracy.papers:
            lines.append("Nobody has checked these answers: judge a sample before you trust them.")
            return "\n".join(lines)
        caveat = [RANKED_ORDER] if gathered_in_ranked_order(self.records) else []
        return "\n".join([*lines, str(self.accuracy), *caveat])

    def __repr__(self) -> str:
        return f"<Answers about {self.answered:,} of {count(len(self), 'paper')}>"


def ask(
    protocol: Protocol | Mapping[str, Any] | PathLike,
    papers: Papers,
    *,
    llm: str,
    llm_model: str,
    limit: int | None = None,
    parallel: int = PARALLEL,
    measure: bool = False,
    output: PathLike | None = None,
    format: str | None = None,
    dry_run: bool = False,
    progress: Listener | None = None,
) -> Asked:
    """Ask about each paper that has no stored answers. `docs/language-models.md` has the rest.

    With `measure` it takes only the labelled papers, and `limit` is the size of a sample of them.
    """
    model, given, whole = LanguageModel.at(llm, llm_model), Input.of(papers), Progress(progress)
    check_sizes(limit, parallel)
    target = _target(output, format, [*given.paths, *file_of(protocol)])
    if not (prompt := Prompt(as_protocol(protocol), model.name)).protocol.question:
        raise UsageError("A protocol needs a question. Give one.")
    records = list(noting_bodies(given.records("needed" if measure else "unused", whole), "ask"))
    if measure:
        records = _sample(judged_papers(records, given.name), limit, given.name)
    requests = [Request(prompt.digest(parts), parts) for parts in map(abstract_parts, records)]

    with CachedAnswers() as cache:
        known: dict[str, list[Answer]] = {}
        for request in requests:
            if stored := cache.find(request.digest):
                known[request.digest] = stored[0]
        new = {one.digest: one for one in requests if one.parts and one.digest not in known}
        waiting = list(new.values())[:limit]
        size = sum(prompt.characters(request.parts) for request in waiting)
        sending, run = Sending(model, len(waiting), size), Run(model, prompt, parallel, bool(known))
        if waiting and not dry_run:
            _announce(sending)
            whole(0.0, doing := f"asking about {count(len(waiting), 'paper')}")
            for request, answers in run.answers(waiting):
                cache.keep(request.digest, answers)
                known[request.digest] = answers
                whole((run.answered + len(run.failures)) / len(waiting), doing)

    answered = []
    for record, request in zip(records, requests, strict=True):
        cause = run.failures.get(request.digest) or fields.cause_for(record)
        answers = known.get(request.digest, [])
        answered.append(fields.with_answers(record, answers, model.name, cause))
    return _finished(answered, run, sending, None if dry_run else target)


def ask_project(
    review: Review,
    llm: str,
    llm_model: str,
    limit: int | None,
    parallel: int,
    output: PathLike | None,
    format: str | None,
    dry_run: bool,
    progress: Listener | None,
) -> Asked:
    store, model = review.store, LanguageModel.at(llm, llm_model)
    target, asking = (
        _target(output, format, [store.path]),
        ProjectRun(store, model, limit, parallel),
    )
    if not dry_run:
        _announce(asking.sending)
        store.answers.set_up(model.url, model.name)
        asking.ask(lambda name: map(int, review.session(name).order().papers), Progress(progress))
    records = list(fields.answered_papers(store, asking.prompt))
    return _finished(records, asking.run, asking.sending, None if dry_run else target)


def _announce(sending: Sending) -> None:
    if sending.papers and not sending.model.is_local:
        log.warning("%s", sending)


def _target(
    output: PathLike | None, format: str | None, inputs: list[Path]
) -> tuple[Path, str] | None:
    if output is None:
        return None
    path = as_path(output)
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    if format == "pmids":
        raise UsageError(f"{path}: a list of PMIDs can't hold answers. Use .csv or .jsonl.")
    check_writable(path, inputs)
    return path, format


def _finished(
    records: list[Record], run: Run, sending: Sending, target: tuple[Path, str] | None
) -> Asked:
    records = fields.best_first(records)
    if target:
        write_path(records if target[1] == "jsonl" else map(fields.readable, records), *target)
    run.check()
    failures = list(run.failures.values())
    return Asked(records, run.answered, failures, str(sending), run.prompt.instructions)


def _sample(judged: Sequence[Record], size: int | None, source: str) -> list[Record]:
    """Take each kind in turn, since relevant papers are few. A larger sample holds a smaller."""
    drawn = [judged[place] for place in np.random.default_rng(0).permutation(len(judged))]
    kinds = [[record for record in drawn if record.label == label] for label in (1, 0)]
    if not all(kinds):
        raise InputError(f"{source}: measuring needs both relevant and irrelevant papers.")
    turns = [(turn, record) for kind in kinds for turn, record in enumerate(kind)]
    return [record for _, record in sorted(turns, key=lambda pair: pair[0])][:size]
