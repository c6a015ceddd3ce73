"""One run over a project: the full texts that are sought, then the abstracts, likeliest first."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest

from pubsift.errors import UsageError
from pubsift.progress import Progress
from pubsift.review.asking.answers import Answer, score_of
from pubsift.review.asking.cached import CachedAnswers
from pubsift.review.asking.full_texts import best_passages
from pubsift.review.asking.prompt import LONGEST_PAPER, Prompt, abstract_parts
from pubsift.review.asking.running import Request, Run, Sending, check_sizes
from pubsift.review.entries import ABSTRACT, FULL_TEXT
from pubsift.review.stages import sought
from pubsift.review.store import Store
from pubsift.review.store.answers import Row
from pubsift.review.store.connection import now
from pubsift.review.store.documents import Attachment
from pubsift.sources.chat import LanguageModel
from pubsift.wording import count

Ranked = Callable[[str], Iterable[int]]  # gives a reviewer's order

_BETWEEN_LOOKS = 20  # papers, after which it looks at the order again
_UNREAD_FOR_A_JUDGED = 3  # the judged ones measure it, so they can't wait until the end


def readable_files(store: Store) -> dict[int, Attachment]:
    """Give the full text to read of each paper that is sought."""
    files = [one for one in reversed(store.documents.all()) if one.has_text]
    wanted = set(sought(store)) if files else set()
    return {one.paper: one for one in files if one.paper and one.paper in wanted}


class ProjectRun:
    """Making one only reads. It covers the papers that were there then, as `sending` says."""

    def __init__(
        self, store: Store, model: LanguageModel, limit: int | None, parallel: int
    ) -> None:
        check_sizes(limit, parallel)
        if not (protocol := store.protocols.current).question:
            raise UsageError(
                f"{store.path}: it has no protocol, so there is nothing to ask. Write its question "
                "and criteria in the page, or give them with 'pubsift protocol'."
            )
        self._store, self._limit, self.prompt = store, limit, Prompt(protocol, model.name)
        self._revision = store.papers.revision
        self._known: dict[int, float] = {}  # the scores of abstracts that have been answered
        self._papers = defaultdict[str, list[int]](list)  # by digest, those that have not
        self._sizes: dict[str, int] = {}
        self._cached: list[Row] = []  # the answers that were given outside this project
        stored = store.answers.scores_by_digest(self.prompt)
        with CachedAnswers() as cache:
            for paper, record in store.papers:
                if (digest := self.prompt.digest(parts := abstract_parts(record))) in stored:
                    self._known[paper] = stored[digest]
                elif cached := cache.find(digest):
                    self._known[paper] = score_of(cached[0])
                    self._cached.append(Row.of(digest, self.prompt, ABSTRACT, paper, *cached))
                elif parts:
                    self._papers[digest].append(paper)
                    self._sizes[digest] = self.prompt.characters(parts)
        self._all_files = readable_files(store)
        files = {self.prompt.digest(one.digest): one for one in self._all_files.values()}
        self._files = {digest: one for digest, one in files.items() if digest not in stored}
        self.run = Run(model, self.prompt, parallel, has_worked=bool(stored or self._known))

    @property
    def sending(self) -> Sending:
        """The order may yet change, so within a limit this counts the longest abstracts."""
        longest = self.prompt.characters([]) + LONGEST_PAPER
        sizes = [longest] * len(self._files) + sorted(self._sizes.values(), reverse=True)
        sizes = sizes[: self._limit]
        return Sending(self.run.model, len(sizes), sum(sizes), min(len(sizes), len(self._files)))

    @property
    def is_outdated(self) -> bool:
        """Are there other criteria, papers or full texts by now?"""
        present = self._store.papers.revision, readable_files(self._store)
        return not self._is_wanted or present != (self._revision, self._all_files)

    def ask(
        self,
        ranked: Ranked,
        progress: Progress,
        stop: threading.Event | None = None,
        until_outdated: bool = False,
    ) -> None:
        store, run, total = self._store, self.run, self.sending.papers
        run.stop = stop or run.stop
        with store.writing():
            store.answers.add(self._cached)
            if self._is_wanted and store.papers.revision == self._revision:
                scored = store.answers.scores()
                store.answers.keep_scores({p: s for p, s in self._known.items() if p not in scored})

        def requests() -> Iterator[Request]:
            for request in islice(self._requests(ranked, until_outdated), self._limit):
                done = run.answered + len(run.failures)
                progress(done / total, f"asking about {count(total, 'paper')}")
                yield request

        with CachedAnswers() as cache:
            for request, answers in run.answers(requests()):
                self._keep(request.digest, answers)
                if request.digest not in self._files:
                    cache.keep(request.digest, answers)

    @property
    def _is_wanted(self) -> bool:
        return self._store.answers.revision[0] == self.prompt.name

    def _requests(self, ranked: Ranked, until_outdated: bool) -> Iterator[Request]:
        waiting = {papers[0]: digest for digest, papers in self._papers.items()}
        batch = list(self._files)
        while True:
            for digest in batch:
                if not self._is_wanted:
                    return
                # Another program may be asking too.
                if not self._store.answers.get(digest) and (request := self._request(digest)):
                    yield request
            if not waiting or (until_outdated and self.is_outdated):
                return
            papers = self._next_papers(ranked, waiting)
            batch = [waiting.pop(paper) for paper in papers]

    def _next_papers(self, ranked: Ranked, waiting: dict[int, str]) -> list[int]:
        """It follows whoever judged last. Of the judged papers, it takes each kind in turn."""
        judgements = self._store.judgements
        reviewer = self._store.reviewer(judgements.last_reviewer())
        labels = {paper: e.label for paper, e in judgements.view(reviewer).items()}
        kinds = ([p for p in reversed(labels) if labels[p] == label] for label in (1, 0))
        judged = (p for pair in zip_longest(*kinds) for p in pair if p in waiting)
        unread = (p for p in ranked(reviewer) if p in waiting and labels.get(p) is None)
        turns = zip_longest(*[unread] * _UNREAD_FOR_A_JUDGED, judged)
        papers = list(islice((p for turn in turns for p in turn if p), _BETWEEN_LOOKS))
        return papers or list(waiting)  # which have been merged or withdrawn meanwhile

    def _request(self, digest: str) -> Request | None:
        """Give none for a paper that has changed or gone since."""
        store = self._store
        if file := self._files.get(digest):
            if not file.paper or file not in store.documents.of_paper(file.paper):
                return None
            record, text = store.papers.paper(file.paper), store.documents.full_text(file.number)
            return Request(digest, best_passages(record, text, self.prompt))
        papers = self._unchanged(digest)
        return Request(digest, abstract_parts(store.papers.paper(papers[0]))) if papers else None

    def _unchanged(self, digest: str) -> list[int]:
        papers = self._store.papers
        present = (paper for paper in self._papers[digest] if paper not in papers.absent())
        return [p for p in present if self.prompt.digest(abstract_parts(papers.paper(p))) == digest]

    def _keep(self, digest: str, answers: list[Answer]) -> None:
        stored = self._store.answers
        with self._store.writing():
            if file := self._files.get(digest):
                stored.add(
                    [Row.of(digest, self.prompt, FULL_TEXT, file.paper or 0, answers, now())]
                )
                return
            paper = self._papers[digest][0]
            stored.add([Row.of(digest, self.prompt, ABSTRACT, paper, answers, now())])
            if self._is_wanted:
                stored.keep_scores(dict.fromkeys(self._unchanged(digest), score_of(answers)))
