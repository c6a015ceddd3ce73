"""Finds the paper that a full text belongs to. Where that is not certain, it only names some."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from pubsift.duplicates.citation import Citation, title_words
from pubsift.duplicates.titles import telling_difference
from pubsift.formats.cleaning.values import find_doi
from pubsift.formats.documents.full_text import FullText
from pubsift.record import Record

_SAME_TITLE, _LIKE_TITLE = 93, 70  # percent
_TELLING_TITLE = 30  # letters; a shorter one, such as "Editorial", recurs by chance
_TITLE_LINES = 10  # of a PDF that is all in one type, those among which its title must be
_MOST_CANDIDATES = 5
_CITED_NAME = re.compile(r"\b\w{1,40}\s+(?:et\s+al|and\s+colleagues|and\s+co-?workers)\b")
_NOTICE = "It seems to be a notice about a paper, such as a correction or a comment."


@dataclass(frozen=True)
class Match:
    paper: int | None = None
    by: str = ""  # DOI, PMID or title
    candidates: tuple[int, ...] = ()
    why: str = ""  # there is no paper


class Matcher:
    def __init__(self, papers: Iterable[tuple[int, Record]]) -> None:
        self._citations: dict[int, Citation] = {}
        self._named: dict[str, list[int]] = defaultdict(list)  # by each of their identifiers
        for number, record in papers:
            self._citations[number] = Citation.of(replace(record, abstract=""))
            for name in filter(None, [record.doi, record.pmid, record.pmcid]):
                self._named[_key(name)].append(number)
        self._titles = {n: one.title for n, one in self._citations.items() if one.title}

    def match(self, text: FullText, name: str) -> Match:
        """The file's name counts only where the file has no text: people misname files."""
        file, stem = _File(text), unquote(PurePath(name).stem)
        alike = self._alike(file, stem)
        titled = [paper for paper in alike if file.has_title_of(self._citations[paper])]
        named = self._papers(text.doi, text.pmid, text.pmcid)
        by_name = self._papers(*_identifiers_in(stem))
        if named:
            found = self._by_identifier(file, named, titled)
        elif titled:
            found = self._by_title(file, titled)
        elif len(by_name) == 1 and not text.sections:
            by_doi = _key(self._citations[by_name[0]].doi) == _key(stem)
            found = Match(by_name[0], "DOI" if by_doi else "PMID")
        else:
            found = Match()
        cited = self._papers(*map(find_doi, re.findall(r"10\.\d+/\S+", text.front)))
        candidates = tuple(dict.fromkeys([*named, *titled, *by_name, *alike, *cited]))
        if found.paper:
            return found
        why = "No paper in the project has its DOI, PMID or title."
        why = why if text.sections else "Only you can tell which paper it is."
        return Match(candidates=candidates[:_MOST_CANDIDATES], why=found.why or why)

    def _by_identifier(self, file: "_File", named: list[int], titled: list[int]) -> Match:
        if len(named) > 1 and len(named := [paper for paper in named if paper in titled]) != 1:
            return Match(why="Several papers have its DOI or PMID.")
        citation = self._citations[paper := named[0]]
        if file.is_notice_on(citation):
            return Match(why=_NOTICE)
        if paper not in titled:
            if any(not file.has_other_identifier_than(self._citations[one]) for one in titled):
                return Match(why="One paper has its DOI or PMID, and another has its title.")
            if file.is_other_than(citation):
                return Match(why="It has the DOI or PMID of a paper, but another title.")
        return Match(paper, "DOI" if citation.doi and citation.doi == file.own.doi else "PMID")

    def _by_title(self, file: "_File", titled: list[int]) -> Match:
        citations = {paper: self._citations[paper] for paper in titled}
        left = [p for p, one in citations.items() if not file.has_other_identifier_than(one)]
        if not left:
            return Match(why="A paper has its title, but another DOI or PMID.")
        if len(left) > 1:
            left = [p for p in left if file.names_authors_of(citations[p]) is not False]
        if len(left) != 1:
            return Match(why="Several papers have its title.")
        citation = citations[left[0]]
        has_authors = file.names_authors_of(citation)
        if file.is_notice_on(citation):
            return Match(why=_NOTICE)
        if has_authors is False and file.text.kind != "pdf":  # a PDF's may be in a picture
            return Match(why="A paper has its title, but other authors.")
        if not has_authors and len(citation.title) < _TELLING_TITLE:
            return Match(why="A paper has its title, but that is too short to be sure of.")
        return Match(left[0], "title")

    def _alike(self, file: "_File", stem: str) -> list[int]:
        """Give the papers with a title like the file's, or one that stands in its opening."""
        title = file.own.title or _letters(stem)
        scored = process.extract(
            title, self._titles, scorer=fuzz.ratio, score_cutoff=_LIKE_TITLE, limit=50
        )
        opening = f"{file.own.title} {file.front_letters[:3000]}"
        within = (
            paper
            for paper, known in self._titles.items()
            if known in file.line_runs
            or (len(known) >= _TELLING_TITLE and known in opening)
            or (len(title) >= _TELLING_TITLE and title in known)
        )
        return list(dict.fromkeys([*(paper for *_, paper in scored), *within]))

    def _papers(self, *identifiers: str | None) -> list[int]:
        keys = map(_key, filter(None, identifiers))
        return list(dict.fromkeys(paper for key in keys for paper in self._named.get(key, ())))


class _File:
    """A full text in the form in which it is compared."""

    def __init__(self, text: FullText) -> None:
        self.text = text
        self.own = Citation.of(Record(title=text.title, doi=text.doi, pmid=text.pmid))
        self.front_letters = _letters(text.front)
        self.line_runs = {} if text.title else _line_runs(text.front, _TITLE_LINES)

    def has_title_of(self, paper: Citation) -> bool:
        is_close = fuzz.ratio(paper.title, self.own.title) >= _SAME_TITLE
        return paper.title in self.line_runs or (
            is_close and not telling_difference(paper, self.own)
        )

    def has_other_identifier_than(self, paper: Citation) -> bool:
        pairs = (self.own.doi, paper.doi), (self.own.pmid, paper.pmid)
        return any(ours and theirs and _key(ours) != _key(theirs) for ours, theirs in pairs)

    def is_other_than(self, paper: Citation) -> bool:
        """Is its other title that of a letter about the paper, say, and no mere translation?"""
        if not (paper.title and self.own.title):
            return False
        if fuzz.ratio(paper.title, self.own.title) >= _LIKE_TITLE:
            return False
        if paper.title in _line_runs(self.text.front, 40):  # something else is in larger type
            return False
        return paper.title in self.front_letters or self.names_authors_of(paper) is False

    def names_authors_of(self, paper: Citation) -> bool | None:
        if not paper.names or not self.text.front:
            return None
        byline = _CITED_NAME.sub("", self.text.front[:4000])
        return not set(title_words(byline)).isdisjoint(paper.names[:3])

    def is_notice_on(self, paper: Citation) -> bool:
        heads = [self.text.title] if self.text.title else self.line_runs.get(paper.title, [])
        notices = {Citation.of(Record(title=head)).notice for head in heads} - {""}
        return bool(notices and paper.title) and paper.notice not in notices


def _line_runs(front: str, most: int) -> dict[str, list[str]]:
    """Give the letters of each run of up to six whole lines, with all the lines up to its end."""
    lines = front.split("\n")[:most]
    return {
        _letters(" ".join(lines[start:end])): lines[:end]
        for start in range(len(lines))
        for end in range(start + 1, min(start + 6, len(lines)) + 1)
    }


def _identifiers_in(stem: str) -> list[str]:
    """A short number, as in 12.pdf, is no PMID."""
    return [stem if len(stem) > 6 else "", *re.findall(r"(?i)pmid[\W_]?(\d+)", stem)]


def _key(identifier: str) -> str:
    """A DOI in a file's name has some other mark for its slash."""
    return re.sub(r"[\W_]+", "/", identifier.lower())


def _letters(text: str) -> str:
    return "".join(title_words(text))
