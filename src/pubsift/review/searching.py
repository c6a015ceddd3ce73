"""Search as in PubMed: words, "phrases", AND, OR and NOT from left to right, brackets and PMIDs.

Whatever is typed is a search. What makes no sense as syntax is passed over.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from pubsift.review.entries import Entry
from pubsift.review.store.papers import Papers

_MOST_PARTS = 200
_PART = re.compile(
    r"""(?i:PMID\s*:?\s*(?P<pmid>\d+)\b | (?P<tagged>\d+)\[(?:pmid|uid)\])
    | ["“”](?P<phrase>[^"“”]*)["“”]
    | (?P<sign>[()] | (?:AND|OR|NOT)(?![^\s()"“”]))
    | (?P<word>(?:[^\s()"“”] | \([^\s()]*\)(?=\w))+)""",
    re.VERBOSE,
)


def search(papers: Papers, text: str, remarks: Mapping[int, Entry]) -> set[int]:
    """Find papers by any of their records, or by the note, tags and reason in `remarks`."""
    return _Search(papers, papers.merged(), remarks).run(text)


def search_records(papers: Papers, text: str) -> set[int]:
    return _Search(papers, {}, {}).run(text)


class _Search:
    def __init__(
        self, papers: Papers, merged: dict[int, int], remarks: Mapping[int, Entry]
    ) -> None:
        self._papers, self._merged = papers, merged
        self._remarks = {
            paper: _plain(" ".join([entry.note, entry.reason, *entry.tags]))
            for paper, entry in remarks.items()
            if entry.note or entry.reason or entry.tags
        }

    def run(self, text: str) -> set[int]:
        return self._read(islice(_PART.finditer(text), _MOST_PARTS), is_inner=False) or set()

    def _read(self, parts: Iterator[re.Match[str]], is_inner: bool) -> set[int] | None:
        """Read up to the closing bracket. None stands for no term at all."""
        result: set[int] | None = None
        signs: set[str] = set()
        for part in parts:
            if (sign := part["sign"]) == ")" and is_inner:
                break
            if sign and sign != "(":
                signs.add(sign)
                continue
            if (found := self._read(parts, is_inner=True) if sign else self._term(part)) is None:
                continue
            if "NOT" in signs:
                found = self._everything() - found
            if result is None:
                result = found
            else:
                result = result | found if "OR" in signs else result & found
            signs.clear()
        return result

    def _term(self, part: re.Match[str]) -> set[int] | None:
        if pmid := part["pmid"] or part["tagged"]:
            records = self._papers.matching(pmid, is_whole=True)
            stored = map(self._papers.record, records)
            return self._of(
                {one.number for one in stored if pmid == (one.record.pmid or one.record.id)}
            )
        text, is_whole = part["word"] or part["phrase"], not part["word"]
        wanted = _plain(text)
        noted = {paper for paper, remark in self._remarks.items() if wanted and wanted in remark}
        if not re.search(r"[^\W_]", text):  # the index has no punctuation, but a note may be "??"
            return noted or None
        return noted | self._of(self._papers.matching(text, is_whole))

    def _everything(self) -> set[int]:
        return self._of(set(range(1, self._papers.records + 1)) - self._papers.hidden())

    def _of(self, records: set[int]) -> set[int]:
        return {self._merged.get(record, record) for record in records}


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip("*")
