"""The threads that keep the queue up to date while people read, so that nobody waits."""

import logging
import threading
from contextlib import suppress

from pubsift.errors import PubsiftError
from pubsift.review.designs import Designs
from pubsift.review.entries import ABSTRACT
from pubsift.review.order.queue import Queue

log = logging.getLogger(__name__)

_GRACE = 0.02  # seconds that a reader waits for an order that is known to be that quick to learn
_WATCH = 2.0  # seconds between looks at what other programs have written


class Worker:
    def __init__(self, queue: Queue, designs: Designs) -> None:
        self.fault = ""  # why it has stopped learning, if it has
        self._queue, self._designs = queue, designs
        self._changed = threading.Condition()
        self._asked: set[tuple[str, str]] = set()  # reviewers, each with a question
        self._busy = self._closing = False
        self._threads = [
            threading.Thread(target=self._work, name="pubsift-learner", daemon=True),
            threading.Thread(target=self._encode, name="pubsift-encoder", daemon=True),
            threading.Thread(target=self._score_designs, name="pubsift-designs", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._queue.cancel()
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def ask(self, reviewer: str, stage: str = ABSTRACT) -> None:
        """Have a reviewer's order brought up to date soon."""
        with self._changed:
            self._asked.add((reviewer, stage))
            self._changed.notify_all()
            if self._queue.fit_seconds < _GRACE:
                self._changed.wait_for(lambda: not self._asked and not self._busy, _GRACE)

    def _encode(self) -> None:
        while not self._closing:
            with suppress(PubsiftError):  # of the project file, which `_work` reports
                self._queue.embedder.catch_up()
            with self._changed:
                self._changed.wait_for(lambda: self._closing, _WATCH / 4)

    def _score_designs(self) -> None:
        more = False
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closing, 0 if more else _WATCH / 8)
                # The order comes first.
                self._changed.wait_for(lambda: self._closing or not (self._asked or self._busy))
                if self._closing:
                    return
            more = False
            with suppress(PubsiftError):  # of the project file, which `_work` reports
                more = self._designs.is_wanted and self._designs.score_in_background()

    def _work(self) -> None:
        latest, more = dict[str, str](), False  # the question that each reviewer asked for last
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._asked or self._closing, 0 if more else _WATCH)
                if self._closing:
                    return
                asked, self._asked, self._busy = self._asked, set(), True
            latest.update(asked)
            try:
                with self._queue.turn:
                    learner, more = self._queue.learner, self._queue.prepare()
                    if learner is not self._queue.learner:
                        asked.update(latest.items())
                    for reviewer, stage in asked:
                        self._queue.fit(reviewer, stage)
                self.fault = ""
            except Exception as error:  # judging goes on, in the last order that was learnt
                more, fault = False, str(error) or type(error).__name__
                if fault != self.fault and not self._closing:
                    trace = not isinstance(error, PubsiftError | MemoryError)
                    log.warning("The order is not being updated: %s", fault, exc_info=trace)
                self.fault = fault
