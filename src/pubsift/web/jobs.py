"""Work that takes minutes: the page starts it, and then asks how far it is."""

import threading
from collections.abc import Callable
from typing import Protocol

from pydantic import BaseModel

from pubsift.errors import PubsiftError
from pubsift.progress import Listener
from pubsift.review.store.connection import storable


class Result(Protocol):
    @property
    def is_finished(self) -> bool: ...


class Job(BaseModel):
    running: bool = False
    done: float = 0
    detail: str = ""
    message: str = ""
    failed: bool = False


class Runner:
    """Runs one job at a time, so a double click starts no second."""

    def __init__(self) -> None:
        self.job, self._lock = Job(), threading.Lock()

    def start(self, work: Callable[[Listener], Result]) -> Job:
        with self._lock:
            if not (job := self.job).running:
                self.job = job = Job(running=True)
                threading.Thread(target=self._run, args=[work], daemon=True).start()
            return job

    def _run(self, work: Callable[[Listener], Result]) -> None:
        def listen(detail: str, done: float) -> None:
            self.job = Job(running=True, done=done, detail=detail)

        message, failed = "It ended in a fault of pubsift's own, which the terminal shows.", True
        try:
            result = work(listen)
            message, failed = str(result), not result.is_finished
        except PubsiftError as error:
            message = str(error)
        finally:
            self.job = Job(done=1, message=storable(message), failed=failed)
