"""Joins full texts to the rows of a sheet or an export that is given beside them."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import compress
from pathlib import PurePath, PureWindowsPath

from pubsift.formats.cleaning.columns import files_named_in
from pubsift.formats.cleaning.values import clean
from pubsift.formats.documents import full_text
from pubsift.record import Record
from pubsift.review.documents.matching import Match, Matcher
from pubsift.wording import count, some

log = logging.getLogger(__name__)

Named = tuple[str, Record]  # with the name of its file


class Joining:
    """Full texts that are looking for their rows. A doubtful match is reported, and not made."""

    def __init__(self, texts: Sequence[Named]) -> None:
        self.loose = sorted(texts, key=lambda text: _is_pdf(text[0]))  # XML has surer sections
        self._texts = list(texts)
        self._doubts: dict[int, str] = {}
        self._spare: list[str] = []  # the second files of one paper
        self._joined = 0

    def join(self, rows: Sequence[Record]) -> list[Record]:
        """Give the rows, with the bodies that are theirs. Those are no longer `loose`."""
        rows, copies = list(rows), defaultdict[str, list[int]](list)
        if not (self.loose and rows):
            return rows
        for place, row in enumerate(rows):
            copies[row.pmid or (row.doi or "").lower() or f"{row.id} {row.title}"].append(place)
        places = {own[0] + 1: own for own in copies.values()}  # a matcher counts from 1
        finder, loose = _Finder({n: rows[n - 1] for n in places}, self._texts), []
        for name, text in self.loose:
            match = finder.find(name, text)
            if not match.paper:
                loose.append((name, text))
                if match.candidates:
                    self._doubts[id(text)] = f"{PurePath(name).name} ({match.why.rstrip('.')})"
            elif rows[match.paper - 1].body:
                self._spare.append(PurePath(name).name)
            else:
                self._joined += 1
                for place in places[match.paper]:
                    rows[place] = _joined(rows[place], text)
        self.loose = loose
        return rows

    def left(self) -> list[Named]:
        """Report how it went, and give the texts that stay papers of their own."""
        if self._joined:
            rest = f"; {len(self.loose):,} matched no row" if self.loose else ""
            log.warning("Joined %s to the papers given%s.", count(self._joined, "full text"), rest)
        if self._spare:
            log.warning("Passed over, as a paper's second full text: %s.", some(self._spare))
        if doubts := [self._doubts[id(t)] for _, t in self.loose if id(t) in self._doubts]:
            log.warning(
                "Not joined, as the match is doubtful: %s. A column named 'file' settles it.",
                some(doubts),
            )
        loose = {id(text) for _, text in self.loose}
        return [named for named in self._texts if id(named[1]) in loose]


def with_a_text(rows: Sequence[Named]) -> list[Named]:
    """Leave out, and report, the rows that are only the name of a file that was not found."""
    is_paper = [bool(row.has_text or row.pmid or row.doi or row.body) for _, row in rows]
    if lost := [row.id for (_, row), keep in zip(rows, is_paper, strict=True) if not keep]:
        log.warning("Left out %s that found no full text: %s.", count(len(lost), "row"), some(lost))
    return list(compress(rows, is_paper))


class _Finder:
    def __init__(self, rows: dict[int, Record], texts: Sequence[Named]) -> None:
        self._rows, self._matcher = rows, Matcher(rows.items())
        self._by_file, self._by_id = (
            defaultdict[str, set[int]](set),
            defaultdict[str, set[int]](set),
        )
        for number, row in rows.items():
            for path in map(PureWindowsPath, files_named_in(row.extra)):  # it takes both slashes
                # A whole path may be that on another machine.
                self._by_file[_key(path.name if path.root else str(path))].add(number)
            for name in filter(None, [row.id, row.pmid, row.doi, row.pmcid]):
                self._by_id[_key(name)].add(number)
        self._files = defaultdict[str, set[tuple[str, int]]](set)  # what each name may stand for
        places = Counter[str]()  # of a text within its file
        for name, _ in texts:
            places[name] += 1
            for key in _keys(name):
                self._files[key].add((name.removesuffix(PurePath(name).suffix), places[name]))

    def find(self, name: str, text: Record) -> Match:
        keys = [key for key in _keys(name) if len(self._files[key]) == 1]
        if named := next(filter(None, map(self._by_file.get, keys)), None):
            return self._only(named, text)
        if (match := self._matcher.match(_as_full_text(name, text), "")).paper:
            return match
        # People misname files, so a name counts only where the row has no other title.
        keys += map(_key, filter(None, [text.id, text.pmid, text.doi, text.pmcid]))
        named = {number for key in keys for number in self._by_id.get(key, ())}
        if agreeing := {n for n in named if _key(self._rows[n].title) in ("", _key(text.title))}:
            return self._only(agreeing, text)
        why = "Its name or title is only like a row's" if match.why[:3] == "No " else match.why
        return Match(candidates=(*match.candidates, *named), why=why)

    def _only(self, numbers: set[int], text: Record) -> Match:
        if len(numbers) != 1:
            return Match(candidates=tuple(numbers), why="Several rows have its name")
        row = self._rows[number := min(numbers)]
        pairs = (row.pmid, text.pmid), (row.doi, text.doi)
        if any(ours and theirs and _key(ours) != _key(theirs) for ours, theirs in pairs):
            return Match(candidates=(number,), why="A row has its name, but another DOI or PMID")
        return Match(number)


def _keys(name: str) -> list[str]:
    """A row may give any end of a file's path, or its name without the extension."""
    parts = PurePath(name).parts
    return [
        *(_key("/".join(parts[start:])) for start in range(len(parts))),
        _key(PurePath(name).stem),
    ]


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "/", clean(name).casefold()).strip("/")


def _is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def _as_full_text(name: str, text: Record) -> full_text.FullText:
    return full_text.FullText(
        "pdf" if _is_pdf(name) else "jats",
        text.title,
        text.doi or "",
        text.pmid or "",
        text.pmcid,
        front=" ".join(text.authors),
        sections=[full_text.Section("")],
    )


def _joined(row: Record, text: Record) -> Record:
    """What the row says stays, so that its abstract scores as it did."""
    own = {field.name: value for field in fields(Record) if (value := getattr(row, field.name))}
    own.update(label=text.label if row.label is None else row.label, extra=text.extra | row.extra)
    return replace(text, **own)
