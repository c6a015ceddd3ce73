"""Asks several services about many papers, and goes on without one that keeps failing."""

from collections import Counter
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from pubsift.errors import ServiceError
from pubsift.sources.service import BudgetSpent

P = ParamSpec("P")
T = TypeVar("T")

_PATIENCE = 2  # failures in a row, each after all of its tries


class Unanswered(Exception):
    """The service failed, which `Attempts.faults` will tell."""


class Attempts:
    """Each kind of question fails by itself: a service may be down for one and answer another."""

    def __init__(self) -> None:
        self._failures = Counter[str]()
        self._faults: dict[str, ServiceError] = {}

    @property
    def faults(self) -> list[str]:
        """Give the last fault of each kind of question."""
        return list(dict.fromkeys(map(str, self._faults.values())))

    @property
    def is_budget_spent(self) -> bool:
        return any(isinstance(fault, BudgetSpent) for fault in self._faults.values())

    def ask(self, kind: str, question: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._failures[kind] >= _PATIENCE:
            raise Unanswered
        try:
            answer = question(*args, **kwargs)
        except ServiceError as error:
            self._failures[kind] += _PATIENCE if isinstance(error, BudgetSpent) else 1
            self._faults[kind] = error
            raise Unanswered from None
        self._failures[kind] = 0
        return answer
