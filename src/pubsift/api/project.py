"""A review project as users hold it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from pubsift.api.adding import Gathered
from pubsift.api.asking import Asked, ask_project
from pubsift.api.exporting import export, states_named
from pubsift.api.full_texts import FullTexts
from pubsift.api.model import Model, Rules, as_model
from pubsift.api.papers import Papers, PathLike, as_path
from pubsift.api.protocol import amend, as_search
from pubsift.api.reporting import write_report
from pubsift.api.topics import Listed
from pubsift.api.watching import Update, save_watch, update
from pubsift.errors import UsageError
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.review import studies, watching
from pubsift.review.asking.answers import Answer
from pubsift.review.asking.running import PARALLEL
from pubsift.review.asking.second_look import second_look
from pubsift.review.asking.showing import shown_to
from pubsift.review.chasing import Chased, chase
from pubsift.review.entries import (
    ABSTRACT,
    BY_TOPIC,
    IRRELEVANT,
    RELEVANT,
    SEARCH,
    TICKED,
    Entry,
    is_topic,
)
from pubsift.review.importing import Added
from pubsift.review.order.encoder import encoder_name
from pubsift.review.overview import Step, next_step
from pubsift.review.protocol import Protocol
from pubsift.review.search_log import Logged, describe, search_log
from pubsift.review.selecting import Selection, selected
from pubsift.review.sequence import aim_of, set_aim
from pubsift.review.session import Review
from pubsift.review.status import Status, status_of
from pubsift.review.store.connection import storable
from pubsift.review.store.protocols import Amendment
from pubsift.review.store.topics import tidy_topics
from pubsift.review.store.watches import Watch
from pubsift.review.studies import Suggestion
from pubsift.review.ticking import Ticks
from pubsift.triage import modelfile

Day = date | str


@dataclass(frozen=True)
class Paper:
    """A paper in a project. `chosen` says how the reviewer came to it: model, random or search."""

    number: int
    record: Record
    chosen: str = SEARCH
    topic: str | None = None  # whose queue brought it


class Project:
    """One SQLite file, which is made if it is not there. `docs/python.md` has an example.

    Where `reviewer` is left out, it is whoever started the project.
    """

    def __init__(self, path: PathLike, *, create: bool = True) -> None:
        self.path = as_path(path)
        self.review = Review(self.path, create)  # for the page; no part of the public API
        self._store = self.review.store
        self.full_texts = FullTexts(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.review.close()

    def __fspath__(self) -> str:
        """So a project can stand wherever a file of papers can."""
        return str(self.path)

    def __len__(self) -> int:
        return len(self._store.papers)

    def add(
        self,
        papers: Papers | None = None,
        *,
        relevant: Listed = None,
        irrelevant: Listed = None,
        topics: str | Sequence[str] | None = None,
        reviewer: str | None = None,
        source: str | None = None,
        method: str | None = None,
        date: Day | None = None,
        strategy: str | None = None,
        progress: Listener | None = None,
    ) -> Added:
        """Add papers with their labels, or a colleague's project with its judgements.

        `reviewer` says whose they are. Without it, labels are known to all reviewers. `source`,
        `method`, `date` and `strategy` go into the search log. `topics` is the column that lists
        each paper's topics, or a column of labels for each topic.
        """
        search = as_search(source, method, date, strategy)
        gathered = Gathered.of(papers, relevant, irrelevant, search, Progress(progress), topics)
        return gathered.add_to(self._store, reviewer, Progress(progress))

    def configure(
        self,
        *,
        topic: str | None = None,
        model: Model | PathLike | None = None,
        seed: int | None = None,
        recall: float | None = None,
        confidence: float | None = None,
        missed: int | None = None,
        encoder: PathLike | None = None,
        protocol: Protocol | Mapping[str, Any] | PathLike | None = None,
        votes: int | None = None,
        pilot: int | None = None,
        reviewer: str | None = None,
        topics: Iterable[str] | None = None,
        designs: bool | None = None,
    ) -> None:
        """Say how to order the papers, what the stopping test aims at, and what the protocol is.

        "" removes a start or the encoder. `recall` and `missed` each take the other's place.
        `reviewer` is who changes the protocol, its `votes` or the size of the `pilot`.
        `topics` are all the project's topics; one that is left out keeps its judgements, hidden.
        `designs=False` turns the scoring of study designs off.
        """
        if seed is not None and not 0 <= seed < 2**32:
            raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        aim = aim_of(self._store).changed(recall, confidence, missed)
        encoder = None if encoder is None else encoder_name(encoder)
        saved = as_model(model) if model else None
        topic = topic and " ".join(storable(topic).split())
        changes = {"topic": topic, "seed": seed, "encoder": encoder, "designs": designs}
        names = None if topics is None else tidy_topics(topics)
        if (protocol, votes, pilot) != (None, None, None):
            amend(self._store, protocol, votes, pilot, reviewer)
        if model is not None:
            name = (saved and saved.name) or "given in Python"
            content = modelfile.to_bytes(saved.models) if saved else None
            self._store.scores.keep_model(name, content, saved.topics if saved else [])
        if names is not None:
            self._store.topics.set(self._store.reviewer(reviewer), names)
        for name, value in changes.items():
            if value is not None:
                self._store.settings.set(name, value)
        if (recall, confidence, missed) != (None, None, None):
            set_aim(self._store, aim)

    @property
    def protocol(self) -> Protocol:
        return self._store.protocols.current

    @property
    def topics(self) -> list[str]:
        return self._store.topics.names

    def rename_topic(self, old: str, new: str, *, reviewer: str | None = None) -> None:
        self._store.topics.change(self._store.reviewer(reviewer), rename={old: new})

    def amendments(self) -> list[Amendment]:
        """Give the protocol's changes, the oldest first."""
        return list(self._store.protocols.history())

    def sources(self) -> list[Logged]:
        """Give the search log."""
        return search_log(self._store)

    def describe(
        self,
        id: int,
        *,
        source: str | None = None,
        method: str | None = None,
        date: Day | None = None,
        strategy: str | None = None,
    ) -> Logged:
        """Change a line of the search log."""
        return describe(self._store, id, as_search(source, method, date, strategy))

    def next(
        self,
        reviewer: str | None = None,
        stage: str = ABSTRACT,
        *,
        only: str | None = None,
        topic: str | None = None,
        design: str | None = None,
    ) -> Paper | None:
        """Learn from the reviewer's judgements, and give the likeliest paper that needs their vote.

        `only` keeps to those that are "awaiting" a further vote, "new", or in the "pilot", and
        `design` to those that may be of that study design. `topic` takes that topic's queue.
        """
        session = self.review.session(reviewer, stage, topic)
        number, chosen = session.next(only, design)
        return self._brought(number, chosen, session.stage) if number else None

    def _brought(self, number: int, chosen: str, stage: str) -> Paper:
        topic = self._store.topics.find(stage).name if is_topic(stage) else None
        return replace(self.paper(number), chosen=chosen, topic=topic)

    def paper(self, number: int) -> Paper:
        stored = self._store.papers
        return Paper(stored.paper_of(number), stored.paper(number))

    def papers(
        self,
        decision: str | Sequence[str] = "all",
        stage: str = ABSTRACT,
        *,
        topic: str | None = None,
        design: str | None = None,
        sort: str | None = None,
        scores: bool = False,
    ) -> list[Paper]:
        """Give what `records` gives, with the papers' numbers."""
        selection = Selection(states_named(decision, stage), stage, topic, design, sort)
        return [Paper(*found) for found in selected(self.review, selection, scores)]

    def search(self, text: str) -> list[Paper]:
        return list(map(self.paper, sorted(self.review.session().search(text))))

    def judge(
        self,
        paper: Paper | int,
        decision: str | int | None = None,
        *,
        topics: Ticks | None = None,
        topic: str | None = None,
        reviewer: str | None = None,
        note: str | None = None,
        tags: Iterable[str] | None = None,
        reason: str | None = None,
        stage: str = ABSTRACT,
        settles: bool = False,
    ) -> None:
        """Store "relevant" (or 1), "irrelevant" (or 0), "skip" or "unread"; it is then on disk.

        An abstract may also be "maybe", and a full text "not retrieved". `topics` lists all the
        topics that the paper has, or maps some to 1, 0 or None. With `topic`, the decision is on
        that topic alone, as it is for a paper from a topic's queue that is given no `topics`.
        """
        if (decision, topics, note, tags, reason) == (None,) * 5:
            raise UsageError("Give a decision, the paper's topics, or a note.")
        chosen, queue = (paper.chosen, paper.topic) if isinstance(paper, Paper) else (SEARCH, None)
        if topic is None and topics is None and stage == ABSTRACT:
            topic = queue
        brought_by = self._store.topics.find(queue).question if queue else ABSTRACT
        named: dict[object, str | None] = {1: RELEVANT, 0: IRRELEVANT, None: None}
        self.review.session(reviewer, stage, topic).judge(
            [_number(paper)],
            named.get(decision, str(decision)),
            chosen,
            note=note,
            tags=tags,
            reason=reason,
            settles=settles,
            topics=topics,
            queue=brought_by if topic or queue else None,
        )

    def undo(self, reviewer: str | None = None, stage: str | None = None) -> list[Paper]:
        """Take back the reviewer's last judgement, by a new entry, and give its papers."""
        papers: dict[int, Paper] = {}
        taken = self.review.session(reviewer).undo(stage=stage)
        for entry in sorted(taken, key=lambda entry: entry.chosen in (BY_TOPIC, TICKED)):
            if (number := self._store.papers.paper_of(entry.record)) not in papers:
                is_own = entry.chosen not in (BY_TOPIC, TICKED)
                came = self._brought(number, entry.chosen, entry.stage) if is_own else None
                papers[number] = came or self.paper(number)
        return list(papers.values())

    def history(self) -> list[Entry]:
        """Give every entry that was ever made, the oldest first."""
        return self._store.entries()

    def group(self, a: Paper | int, b: Paper | int, *, same: bool = True) -> None:
        """Say that two reports are of one study, or else that `b` is not of the study of `a`."""
        studies.group(self._store, _number(a), _number(b), same, self._store.reviewer(None))

    def studies(self) -> list[list[Paper]]:
        """Give the reports that are still in the review, grouped by study."""
        return [list(map(self.paper, group)) for group in studies.studies(self._store)]

    def suggested_studies(self) -> list[Suggestion]:
        """Give the pairs of reports that share a registration number, and are not decided."""
        return studies.suggestions(self._store)

    def records(
        self,
        decision: str | Sequence[str] = "all",
        stage: str = ABSTRACT,
        *,
        topic: str | None = None,
        design: str | None = None,
        sort: str | None = None,
        scores: bool = False,
    ) -> list[Record]:
        """Give the papers as `export` writes them, but with scores only if they are asked for.

        `topic` keeps those that the team has put in it, and `design` those that may be of that
        study design. `sort` is a design whose likeliest papers come first.
        """
        found = self.papers(decision, stage, topic=topic, design=design, sort=sort, scores=scores)
        return [paper.record for paper in found]

    def export(
        self,
        path: PathLike,
        *,
        decision: str | Sequence[str] = "all",
        format: str | None = None,
        stage: str = ABSTRACT,
        topic: str | None = None,
        design: str | None = None,
        sort: str | None = None,
        scores: bool = True,
    ) -> int:
        """Write the papers with the team's decisions, notes, topics and scores, and count them."""
        selection = Selection(states_named(decision, stage), stage, topic, design, sort)
        return export(self.review, as_path(path), format, selection, scores)

    def status(self, report: PathLike | None = None, *, folder: PathLike | None = None) -> Status:
        """Count the papers.

        `report` is a page with the PRISMA diagram, the methods and the lists that go with them, or
        as .svg or .png the diagram alone. `folder` gets each of those as a file.
        """
        result = status_of(self._store)
        if (report, folder) != (None, None):
            paths = (None if path is None else as_path(path) for path in (report, folder))
            write_report(self._store, result, *paths)
        return result

    def next_step(self, reviewer: str | None = None) -> Step:
        """Say what this reviewer should do next."""
        return next_step(self._store, self._store.reviewer(reviewer))

    def chase(
        self, *, backward: bool = True, forward: bool = True, progress: Listener | None = None
    ) -> Chased:
        """Queue what the included papers cite, and what cites them."""
        return chase(self._store, backward, forward, Progress(progress))

    def ask(
        self,
        *,
        llm: str,
        llm_model: str,
        limit: int | None = None,
        parallel: int = PARALLEL,
        output: PathLike | None = None,
        format: str | None = None,
        dry_run: bool = False,
        progress: Listener | None = None,
    ) -> Asked:
        """Put the protocol's criteria to a language model, for the likeliest papers first."""
        return ask_project(
            self.review, llm, llm_model, limit, parallel, output, format, dry_run, progress
        )

    def answers(
        self,
        paper: Paper | int,
        *,
        reviewer: str | None = None,
        stage: str = ABSTRACT,
        unhide: bool = False,
    ) -> list[Answer]:
        """Give the language model's answers: once the reviewer has judged, or with `unhide`."""
        return shown_to(self.review.session(reviewer, stage), _number(paper), unhide).answers

    def second_look(self, reviewer: str | None = None) -> list[Paper]:
        """Give the excluded papers that the language model or the learnt order most believes in."""
        return [self.paper(one.paper) for one in second_look(self.review.session(reviewer))]

    def watch(
        self,
        query: str,
        *,
        since: Day | None = None,
        recall: float | None = None,
        source: str | None = None,
        rules: Rules | None = None,
    ) -> Watch:
        """Save a query, or change a saved one. It starts today, unless `since` is given.

        `source` is "pubmed" or "europepmc". An empty list of `rules` drops the saved ones.
        """
        return save_watch(self._store, query, since, recall, source, rules)

    def unwatch(self, query: str, *, source: str | None = None) -> None:
        watching.remove(self._store, query, source)

    @property
    def watches(self) -> list[Watch]:
        return self._store.watches.all()

    def update(
        self,
        digest: PathLike | None = None,
        *,
        output: PathLike | Sequence[PathLike] | None = None,
        format: str | None = None,
        summary: PathLike | None = None,
        kept_only: bool = False,
        again: int | None = None,
        progress: Listener | None = None,
    ) -> Update:
        """Fetch what the saved queries have found since, queue it, and write a digest.

        `output` gets the ranked papers, and `summary` the run's JSON. `again` fetches nothing, and
        writes the papers of the run with that number.
        """
        return update(
            self.review,
            digest,
            Progress(progress),
            output=output,
            format=format,
            summary=summary,
            kept_only=kept_only,
            again=again,
        )

    def __repr__(self) -> str:
        return f"<pubsift project: {self.path}>"


def _number(paper: Paper | int) -> int:
    return paper.number if isinstance(paper, Paper) else int(paper)
