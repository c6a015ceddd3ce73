"""Gives the model its requests in turn, on one thread, and the small ones that wait together.

Most of what one paper costs is the same for ten, so this is what keeps up with many clients.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pubsift.api.scoring import Answer, Paper, Scorer, is_small

_MOST_TOGETHER = 32  # requests


class Queue:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._thread = scorer, ThreadPoolExecutor(1)
        self._small: deque[tuple[Sequence[Paper], Future[Answer]]] = deque()

    async def answer(self, papers: Sequence[Paper]) -> Answer:
        if not is_small(papers):
            return await asyncio.wrap_future(self._thread.submit(self._scorer.answer, papers))
        future: Future[Answer] = Future()
        future.set_running_or_notify_cancel()
        self._small.append((papers, future))
        self._thread.submit(self._answer_small)
        return await asyncio.wrap_future(future)

    def _answer_small(self) -> None:
        taken = [self._small.popleft() for _ in range(min(len(self._small), _MOST_TOGETHER))]
        if not taken:  # an earlier turn took this one's request along
            return
        requests, futures = zip(*taken, strict=True)
        try:
            answers = self._scorer.answer_together(requests)
        except Exception as error:
            for future in futures:
                future.set_exception(error)
        else:
            for future, answer in zip(futures, answers, strict=True):
                future.set_result(answer)
