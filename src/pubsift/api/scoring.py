"""Scores papers that come as values from another program, each answered in its own place."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from pubsift.api.fetching import with_text
from pubsift.api.model import Model, Rules
from pubsift.errors import InputError, ServiceError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker, named_values
from pubsift.formats.cleaning.values import parse_pmid
from pubsift.progress import SILENT
from pubsift.record import VERDICT_FIELDS, Record
from pubsift.sources import pubmed
from pubsift.triage import ranking
from pubsift.triage.passages import describe_bodies

_DOI = re.compile(r"(?:doi: ?|https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+", re.IGNORECASE)
_LIKE_A_PMID = re.compile(r"(?:pmid:? ?|pmc)?[-\d\s,;.]+", re.IGNORECASE)
_LONGEST_IDENTIFIER = 300
_FEWEST_TO_WARN_OF = 10  # papers; in fewer, `unsure` says what there is to say


@dataclass(frozen=True)
class Unscored:
    """A paper for which there is no text. With `retry`, a later request may get it."""

    record: Record
    error: str
    retry: bool = False


Paper = Record | Unscored


@dataclass(frozen=True)
class Answer:
    papers: list[dict[str, Any]]  # with the fields that `rank` writes
    warnings: list[str]


def paper_of(given: object, place: int) -> Paper:
    """A string is an identifier or a text, and never a path."""
    if isinstance(given, str):
        values: Mapping[str, Any] = {_field_of(given.strip()): given}
    elif isinstance(given, int | float) and not isinstance(given, bool):
        values = {"pmid": given}
    elif isinstance(given, Mapping):
        values = given
    else:
        raise InputError(
            f"papers[{place}] is no paper. Give a PMID, a text, or an object with a title, an "
            "abstract or a pmid."
        )
    try:
        record = RecordMaker("", ReadOptions(labels="unused")).from_named(values, "")
    except InputError as error:
        raise InputError(f"papers[{place}]: {str(error).lstrip(': ')}") from None
    if "body" in record.extra:
        raise InputError(
            f"papers[{place}]: the body can't be read. Give a text, an object of headings and "
            "their texts, or a list of sections, each with a heading and a text."
        )
    if record.has_text or record.body or record.pmid or record.doi:
        return record
    if wrong := record.extra.get("pmid_text"):
        cause = f"{wrong[:40]!r} is no PMID. Give one number of up to 9 digits for each paper."
        return Unscored(replace(record, id=str(values.get("id") or wrong)), cause)
    raise InputError(
        f"papers[{place}] has no title, abstract, body, pmid or doi. Give one of them."
    )


def _field_of(text: str) -> str:
    if len(text) > _LONGEST_IDENTIFIER:
        return "abstract"
    if _DOI.fullmatch(text):
        return "doi"
    try:
        return "pmid" if _LIKE_A_PMID.fullmatch(text) or parse_pmid(text) else "abstract"
    except ValueError:
        return "abstract"


def needs_text(paper: Paper) -> bool:
    return isinstance(paper, Record) and (paper.is_bare_pmid or paper.is_bare_doi)


def is_small(papers: Sequence[Paper]) -> bool:
    """May this request be scored together with others?"""
    return len(papers) < _FEWEST_TO_WARN_OF and not _bodies(papers)


def _bodies(papers: Sequence[Paper]) -> int:
    return sum(isinstance(paper, Record) and bool(paper.body) for paper in papers)


def fetched(papers: Sequence[Paper]) -> list[Paper]:
    """Fill in the bare identifiers. Those of one origin fail together, and spoil no others."""
    by_origin: dict[str, dict[int, Record]] = {}
    with pubmed.connect() as client:
        for place, paper in enumerate(papers):
            if isinstance(paper, Record) and needs_text(paper):
                origin = "DOI" if not paper.pmid else "" if client.is_cached(paper.pmid) else "PMID"
                by_origin.setdefault(origin, {})[place] = paper
    answers = list(papers)
    for group in by_origin.values():
        try:
            records = with_text(group.values(), "This paper", SILENT)
            found = [record if record.has_text else _unknown(record) for record in records]
        except ServiceError as error:
            cause = f"Its text can't be fetched just now. {str(error).partition('. ')[2]}"
            found = [Unscored(record, cause, retry=True) for record in group.values()]
        for place, answer in zip(group, found, strict=True):
            answers[place] = answer
    return answers


def _unknown(record: Record) -> Unscored:
    if record.pmid:
        cause = f"PubMed has no text for PMID {record.pmid}, which is unknown or withdrawn."
    else:
        cause = f"Neither PubMed nor Europe PMC has a text for the DOI {record.doi}."
    return Unscored(record, f"{cause} Check it, or send the title and the abstract.")


class Scorer:
    """A model with `rank`'s options, which are checked and read once."""

    def __init__(
        self,
        model: Model,
        recall: float | None = 0.95,
        prevalence: float | None = None,
        keep_unsure: bool = False,
        rules: Rules | None = None,
        topic: str | None = None,
    ) -> None:
        self.model = model.topic(topic)
        self.recall, self.prevalence, self.keep_unsure = recall, prevalence, keep_unsure
        self.rules = model.rules(rules, topic)
        self._cuts = self.model.cut_offs(recall, prevalence)

    def answer(self, papers: Sequence[Paper]) -> Answer:
        ranked = self._rank([papers])
        warnings = list(ranked.warnings)
        if bodies := _bodies(papers):
            warnings.append(describe_bodies(self.model.models, bodies, len(papers)))
        return Answer(self._fields([papers], ranked)[0], warnings)

    def answer_together(self, requests: Sequence[Sequence[Paper]]) -> list[Answer]:
        """Each is ranked by itself. The warnings would be about all of them, so there are none."""
        return [Answer(papers, []) for papers in self._fields(requests, self._rank(requests))]

    def _rank(self, requests: Sequence[Sequence[Paper]]) -> ranking.Ranking:
        records = [paper for papers in requests for paper in papers if isinstance(paper, Record)]
        options = self._cuts, self.prevalence, self.keep_unsure, self.rules
        return ranking.rank(self.model.models, records, *options, SILENT)

    def _fields(
        self, requests: Sequence[Sequence[Paper]], ranked: ranking.Ranking
    ) -> list[list[dict[str, Any]]]:
        by_place = dict(zip(ranked.places, ranked, strict=True))
        records = map(by_place.__getitem__, itertools.count())
        answers = [
            [
                self._failure(paper) if isinstance(paper, Unscored) else named_values(next(records))
                for paper in papers
            ]
            for papers in requests
        ]
        for papers in answers:
            best_first = sorted(
                (paper for paper in papers if paper["rank"]), key=itemgetter("rank")
            )
            for rank, paper in enumerate(best_first, start=1):
                paper["rank"] = rank
        return answers

    def _failure(self, paper: Unscored) -> dict[str, Any]:
        verdict: dict[str, Any] = dict.fromkeys(VERDICT_FIELDS)
        if self.model.topics:
            verdict |= {"kept_for": [], "scores": {}, "whys": {}}
        return named_values(paper.record) | verdict | {"error": paper.error, "retry": paper.retry}
