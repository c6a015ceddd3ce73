"""Which papers are kept, and in what order, once the cut-off and the rules have had their say."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Floats, Mask
from pubsift.record import Record
from pubsift.triage.rules import ALWAYS, NEVER, Rule


@dataclass(frozen=True)
class Verdicts:
    logits: Floats  # with the boosts
    keep: Mask
    merit: Floats  # what the papers are ordered by: the log-odds, except where a rule overrules

    @classmethod
    def of(
        cls, logits: Floats, cuts: Floats, rescued: Mask, rules: Sequence[Rule], matches: Mask
    ) -> "Verdicts":
        """`rescued` papers are kept whatever their score. "Always" wins over "never"."""
        always, never = (
            matches[:, [rule.action == action for rule in rules]].any(axis=1)
            for action in (ALWAYS, NEVER)
        )
        never &= ~always
        logits = logits + matches @ np.array([rule.boost for rule in rules])
        passes = logits >= cuts
        # Below the cut, those that a rule keeps come first, and those that one forbids come last.
        step = np.abs(logits).max(initial=0) * 2 + 1
        merit = logits - step * np.where(never, 2, ~passes & ~always)
        return cls(logits, (passes | always | rescued) & ~never, merit if rules else logits)

    def order(self, records: Sequence[Record]) -> NDArray[np.intp]:
        ties = np.array([tie_breaker(record.id) for record in records], np.uint64)
        return np.lexsort((ties, -self.merit))


def tie_breaker(id: str) -> int:
    """A digest of the id breaks ties, since files are often sorted by label."""
    return int.from_bytes(hashlib.sha256(id.encode(errors="replace")).digest()[:8])
