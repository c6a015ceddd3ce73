"""The thread that asks a language model while people read.

A server on this machine is asked again whenever the project changes, and after a restart. Any
other gets only what was announced when it was started, so opening a project sends nothing out.
"""

import logging
import threading
from collections.abc import Iterable
from functools import partial

from pubsift.errors import PubsiftError
from pubsift.progress import SILENT
from pubsift.review.asking.project_run import ProjectRun
from pubsift.review.asking.running import PARALLEL
from pubsift.review.order.queue import Queue
from pubsift.review.order.worker import Worker
from pubsift.review.store import Store

log = logging.getLogger(__name__)

_KEEPS_ASKING = "language_model_keeps_asking"  # a setting
_WATCH = 2.0  # seconds between looks at the project, when all is answered


class Asker:
    def __init__(self, store: Store, queue: Queue) -> None:
        self._store, self._queue = store, queue
        self._learner: Worker | None = None
        self._thread: threading.Thread | None = None
        self._stop, self._turn = threading.Event(), threading.RLock()
        self.latest: ProjectRun | None = None
        self.is_busy = False
        self.fault = ""  # why it has stopped, if it has

    @property
    def is_on(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def resume(self, learner: Worker) -> None:
        self._learner, model = learner, self._store.answers.model
        if model and model.is_local and self._store.settings.get(_KEEPS_ASKING) == vars(model):
            self._begin(None)

    def start(self, run: ProjectRun, keeps_asking: bool) -> None:
        """Starting what is under way changes nothing, so a double click asks nothing twice."""
        with self._turn:
            model, latest = run.run.model, self.latest
            is_same = latest and (latest.run.model, latest.prompt) == (model, run.prompt)
            if is_same and self.is_on and self.is_busy:
                return
            self.close()
            with self._store.writing():
                self._store.answers.set_up(model.url, model.name)
                self._store.settings.set(_KEEPS_ASKING, vars(model) if keeps_asking else None)
            self._begin(run)

    def pause(self) -> None:
        with self._turn:
            self.close()
            self._store.settings.set(_KEEPS_ASKING, None)
            self.fault = ""

    def close(self) -> None:
        with self._turn:
            self._stop.set()
            if self._thread:
                self._thread.join()

    def _begin(self, run: ProjectRun | None) -> None:
        self._stop, self.fault, self.is_busy, self.latest = threading.Event(), "", True, run
        self._thread = threading.Thread(target=self._work, name="pubsift-asker", daemon=True)
        self._thread.start()

    def _work(self) -> None:
        store, stop, run = self._store, self._stop, self.latest
        follows = bool(store.settings.get(_KEEPS_ASKING))
        try:
            while not stop.is_set():
                if not run:
                    model = store.answers.model  # which `pubsift ask` may have changed
                    if not model or store.settings.get(_KEEPS_ASKING) != vars(model):
                        return
                    run = self.latest = ProjectRun(store, model, None, PARALLEL)
                self.is_busy = True
                run.ask(partial(self._ranked, stop), SILENT, stop, until_outdated=follows)
                run.run.check()
                self.is_busy = False
                while follows and not run.is_outdated and not stop.wait(_WATCH):
                    pass
                if not follows:
                    return
                run = None
        except PubsiftError as error:
            self.fault = str(error)
            log.warning("%s", error)
        finally:
            self.is_busy = False

    def _ranked(self, stop: threading.Event, reviewer: str) -> Iterable[int]:
        """Before the first order is learnt, the papers would stand at random."""
        if learner := self._learner:
            learner.ask(reviewer)
            while not (self._queue.learnt(reviewer).fit or learner.fault or stop.wait(0.1)):
                pass
        return map(int, self._queue.order(reviewer).papers)
