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
    # With rules: 0 for a paper that passes the cut or that one keeps, 2 if one forbids it, else 1.
    tiers: NDArray[np.int64]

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
        tiers = np.where(never, 2, ~passes & ~always) if rules else np.zeros(len(logits), np.int64)
        return cls(logits, (passes | always | rescued) & ~never, tiers)

    @classmethod
    def by_topic(
        cls,
        topics: Sequence[str],
        logits: Floats,
        cuts: Floats,
        rescued: Mask,
        rules: Sequence[Rule],
        matches: Mask,
    ) -> list["Verdicts"]:
        """Give each topic's, from `logits` and `cuts` with a column for each."""
        own = (matches & np.array([rule.is_for(t) for rule in rules], bool) for t in topics)
        return [
            cls.of(logits[:, place], cuts[:, place], rescued, rules, its_matches)
            for place, its_matches in enumerate(own)
        ]

    @classmethod
    def best_of(cls, each: Sequence["Verdicts"]) -> "Verdicts":
        """A paper has its highest score, and is kept if any topic keeps it."""
        return cls(
            np.max([one.logits for one in each], axis=0),
            np.any([one.keep for one in each], axis=0),
            np.min([one.tiers for one in each], axis=0),
        )

    @property
    def merit(self) -> Floats:
        """What the papers are ordered by: the log-odds, except where a rule overrules."""
        merit: Floats = self.logits - (np.abs(self.logits).max(initial=0) * 2 + 1) * self.tiers
        return merit

    def order(self, records: Sequence[Record]) -> NDArray[np.intp]:
        ties = np.array([tie_breaker(record.id) for record in records], np.uint64)
        return np.lexsort((ties, -self.merit))


def tie_breaker(id: str) -> int:
    """A digest of the id breaks ties, since files are often sorted by label."""
    return int.from_bytes(hashlib.sha256(id.encode(errors="replace")).digest()[:8])
