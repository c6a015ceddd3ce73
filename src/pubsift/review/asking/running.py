"""Puts papers to a language model side by side, and says beforehand what that will send."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from pubsift.errors import ServiceError, UsageError
from pubsift.review.asking.answers import Answer
from pubsift.review.asking.prompt import Part, Prompt
from pubsift.sources.chat import Chat, LanguageModel, NoAnswer
from pubsift.wording import count

PARALLEL, _MOST_PARALLEL = 4, 64
_HOPELESS = 20  # papers in a row that fail, after which more would only waste time and money
_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class Request:
    digest: str
    parts: list[Part]


@dataclass(frozen=True)
class Sending:
    """Where a run's text will go, and how much."""

    model: LanguageModel
    papers: int
    characters: int
    full_texts: int = 0  # of those papers

    def __str__(self) -> str:
        if not self.papers:
            return "No paper is waiting for an answer, so nothing will be sent."
        abstracts = count(self.papers - self.full_texts, "paper")
        what = [f"the titles and abstracts of {abstracts}"] if self.papers > self.full_texts else []
        what += [f"passages from {count(self.full_texts, 'full text')}"] if self.full_texts else []
        where = "on this machine" if self.model.is_local else "which is not this machine"
        is_open = not self.model.is_local and self.model.url.startswith("http:")
        return (
            f"The criteria and {' and '.join(what)} will go to {self.model.url}, {where}: up to "
            f"{self.characters:,} characters, or about {self.characters // _CHARACTERS_A_TOKEN:,} "
            f"tokens.{' The connection is not encrypted.' if is_open else ''}"
        )


@dataclass
class Run:
    """`has_worked` says that this prompt and model have given answers before."""

    model: LanguageModel
    prompt: Prompt
    parallel: int = PARALLEL
    has_worked: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
    answered: int = 0
    gave_up: bool = False
    failures: dict[str, str] = field(default_factory=dict)  # their causes, by digest

    def answers(self, requests: Iterable[Request]) -> Iterator[tuple[Request, list[Answer]]]:
        """Give each paper's answers as they come. It takes a request only when it can send it."""
        in_a_row = 0
        for request, result in self._results(iter(requests)):
            if not isinstance(result, NoAnswer):
                in_a_row, self.has_worked = 0, True
                self.answered += 1
                yield request, result
                continue
            self.failures[request.digest] = str(result)
            # A run that resumes begins with all the papers that failed before, and must pass them.
            in_a_row += result.is_outage or not self.has_worked
            self.gave_up |= in_a_row >= _HOPELESS

    def check(self) -> None:
        """Raise an error if the failures are the server's or the model's, and not some papers'."""
        if self.gave_up or (self.failures and not self.has_worked):
            cause, number = Counter(self.failures.values()).most_common(1)[0]
            raise ServiceError(
                f"{self.model.name} at {self.model.url} gave no answer about "
                f"{count(number, 'paper')}: {cause}. Check the server and the model, which must be "
                "able to follow a JSON schema. The answers so far are kept."
            )

    def _results(
        self, requests: Iterator[Request]
    ) -> Iterator[tuple[Request, list[Answer] | NoAnswer]]:
        done = SimpleQueue[tuple[Request, list[Answer] | Exception]]()

        def send(request: Request) -> None:
            try:
                reply = chat.complete(self.prompt.messages(request.parts), self.prompt.schema)
                done.put((request, self.prompt.answers(reply, request.parts)))
            except Exception as error:
                done.put((request, error))

        with Chat(self.model) as chat:
            running, fault = 0, None
            while not self.stop.is_set():
                has_room = running < self.parallel and not (fault or self.gave_up)
                if has_room and (request := next(requests, None)):
                    # A pool's threads would hold up an interrupted program until they had replies.
                    threading.Thread(target=send, args=[request], daemon=True).start()
                    running += 1
                    continue
                if not running:
                    break
                try:
                    request, result = done.get(timeout=0.2)
                except Empty:
                    continue
                running -= 1
                if isinstance(result, list | NoAnswer):
                    yield request, result
                else:  # the replies that are under way are paid for, so they are waited for
                    fault = fault or result
        if fault:
            raise fault


def check_sizes(limit: int | None, parallel: int) -> None:
    if limit is not None and limit < 0:
        raise UsageError(f"The limit is a number of papers, so it can't be {limit}.")
    if not 1 <= parallel <= _MOST_PARALLEL:
        raise UsageError(f"From 1 to {_MOST_PARALLEL} requests can run at once, not {parallel}.")


def describe_failures(causes: Iterable[str]) -> str:
    tally = Counter(causes)
    listed = "; ".join(f"{cause}: {number:,}" for cause, number in tally.most_common(3))
    return (
        f"{count(tally.total(), 'paper')} failed, and will be asked about again in the next run "
        f"({listed})."
    )
