"""The record of one paper, which flows through all of pubsift."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pubsift.errors import UsageError
from pubsift.sections import Section, as_body


@dataclass(kw_only=True)
class Record:
    """A paper. `label` is 1 if it was judged relevant, 0 if irrelevant, and None if not judged.

    Without an `id`, it takes the PMID, the DOI or a digest of the text. `extra` holds the fields
    of the input that pubsift has no name for; they are written out again.
    """

    id: str = ""
    pmid: str | None = None
    doi: str | None = None
    title: str = ""
    abstract: str = ""
    label: int | None = None
    authors: list[str] = field(default_factory=list)
    journal: str = ""
    year: int | None = None
    volume: str = ""
    issue: str = ""
    pages: str = ""
    pmcid: str = ""
    keywords: list[str] = field(default_factory=list)
    mesh: list[str] = field(default_factory=list)
    publication_types: list[str] = field(default_factory=list)
    language: str = ""
    retracted: bool = False
    sources: list[str] = field(default_factory=list)  # "file#id" of each record merged into this
    body: list[Section] = field(default_factory=list, repr=False)  # no abstract or reference list
    extra: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.title, self.abstract = self.title or "", self.abstract or ""
        if not isinstance(self.body, list) or self.body:
            self.body = _checked_body(self.body)
        pmid: Any = self.pmid
        if isinstance(pmid, float):  # as pandas has it in a column with gaps
            pmid = int(pmid) if math.isfinite(pmid) else None
        self.pmid = str(pmid) if pmid else None
        self.id = str(self.id or self.pmid or self.doi or self._digest())
        if self.label not in (None, 0, 1):
            raise UsageError(f"Record {self.id}: {self.label!r} is not a label. Use 1, 0 or None.")
        self.label = None if self.label is None else int(self.label)

    @property
    def has_text(self) -> bool:
        return bool(self.title or self.abstract)

    @property
    def is_bare_pmid(self) -> bool:
        return bool(self.pmid) and not self.has_text

    @property
    def is_bare_doi(self) -> bool:
        return bool(self.doi) and not self.pmid and not self.has_text

    @property
    def was_ranked(self) -> bool:
        """Was this read from a file that `rank` wrote?"""
        return {"rank", "score", "keep"} <= self.extra.keys()

    def _digest(self) -> str:
        text = f"{self.title}\n{self.abstract}"
        text = text if self.has_text else text + "".join(section.text for section in self.body)
        return "p-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _checked_body(body: Any) -> list[Section]:
    try:
        return [] if body is None else as_body(body)
    except ValueError as error:
        raise UsageError(
            f"{str(error)[:40]!r} is no body. Give a text, or a mapping of headings to texts."
        ) from None


@dataclass(kw_only=True)
class RankedRecord(Record):
    """A paper with a model's verdict. `unsure` is empty, or says why the score may mislead."""

    rank: int
    score: float
    keep: bool
    unsure: str
    why: str
    # From a model of several topics. `score` and `why` are then those of the highest.
    scores: dict[str, float] = field(default_factory=dict)
    kept_for: list[str] = field(default_factory=list)
    whys: dict[str, str] = field(default_factory=dict)
    # The best of its body: each with `section`, `heading`, `text`, `score`, and `topic` if any.
    passages: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def blank(cls, topics: Sequence[str]) -> "RankedRecord":
        """Give one with just the fields that every ranked paper has."""
        scores, whys = dict.fromkeys(topics, 0.0), dict.fromkeys(topics, "")
        return cls(rank=0, score=0, keep=False, unsure="", why="", scores=scores, whys=whys)

    @property
    def best_topic(self) -> str:
        return max(self.scores, key=self.scores.__getitem__, default="")

    def verdict(self) -> dict[str, Any]:
        """Give the verdict's fields as they are written."""
        values = {name: getattr(self, name) for name in VERDICT_FIELDS}
        values["score"] = float(f"{self.score:.7g}")
        if self.scores:
            scores = {topic: float(f"{score:.7g}") for topic, score in self.scores.items()}
            values |= {"kept_for": self.kept_for, "scores": scores, "whys": self.whys}
        return values | ({"passages": self.passages} if self.passages else {})


VERDICT_FIELDS = ("rank", "score", "keep", "unsure", "why")
# In a table, each of these becomes a column for each topic, such as "score:rct".
TOPIC_COLUMNS = {"scores": "score:", "whys": "why:"}


def is_verdict_field(name: str) -> bool:
    prefixes = tuple(TOPIC_COLUMNS.values())
    return name in (*VERDICT_FIELDS, *TOPIC_COLUMNS, "kept_for", "passages") or name.startswith(
        prefixes
    )
