"""Tagged formats that differ only in how they spell their tags. Each is one row of `DIALECTS`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.citations import fill_from_citation
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import doi_in_links, split_authors
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tagged.tags import Tags, find_pmid
from pubsift.record import Record

_LISTS = ("keywords", "mesh", "publication_types")
_SENTENCE_END = re.compile(r"(?<=[a-z])\.(?: |$)")
_KEPT_NAMES = ("url", "issn", "publisher", "address", "notes")


@dataclass(frozen=True)
class Dialect:
    """`tags` gives each field's tags, the best first, with bars between them.

    Beside a record's fields it may name a `citation` that holds journal, year and pages in one
    line, an `accession` number and the `database` that says whether that is a PMID, the `group`
    among the authors, and the unknown fields that have a name in every format, such as `url`.
    """

    prefix: str  # of the names of unknown fields
    mark: str  # the pattern of a line that gives the format away
    opening: str  # that of a record's first line
    line: str  # that of a line with a tag, and the start of its value
    tags: Mapping[str, str]
    closing: str = ""  # the tag that ends a record
    banner: str = ""  # the pattern of a file's first line, which ends a record in joined files
    headers: tuple[str, ...] = ()  # a table that has any of these sets of columns has these tags
    noise: Mapping[str, str] = field(default_factory=dict)  # what to remove from a field's values
    wraps_lists: bool = False  # a line of keywords may end within one

    def read(self, text: Text, maker: RecordMaker) -> Iterator[Record]:
        opening, tagged = re.compile(self.opening), re.compile(self.line)
        banner = re.compile(self.banner or "(?!)")
        tags, start = Tags(), 0
        for number, raw in enumerate(text.lines(), start=1):
            line = raw.rstrip()
            found = tagged.fullmatch(line)
            # Where records are numbered, an opening tag may come later.
            opens = opening.match(line) and not (found and tags and found[1] not in tags)
            if opens or (found and found[1] == self.closing) or banner.match(line):
                if tags:
                    yield self.record(tags, start, maker)
                tags, start = Tags(), number if opens else 0
            if start and found:
                tags.add(found[1], found[2] or "")
            elif tags:
                tags.continue_with(line)
        if tags:
            if self.closing:
                maker.warn_of_open_end(start)
            yield self.record(tags, start, maker)

    def has_header(self, names: list[str]) -> bool:
        return any({*columns.split()} <= {*names} for columns in self.headers)

    def record(
        self, tags: Tags, line: int | str, maker: RecordMaker, added: Mapping[str, Any] = {}
    ) -> Record:
        """`added` are the fields of a table's other columns, such as a user's labels."""
        once = self._of("year", "journal", "citation", "authors")
        if any(tags.holds_several(title, *once) for title in self._of("title")):
            raise maker.several_in_one(line)
        pmid = tags.first(*self._of("pmid")) or find_pmid(
            [number.rstrip(".") for number in tags.peek(*self._of("accession"))],
            tags.peek(*self._of("database")),
            tags.peek(*self._of("notes")),
            tags.peek(*self._of("url")),
        )
        known: dict[str, Any] = {"pmid": pmid, "authors": self._authors(tags)}
        known["abstract"] = " ".join(dict.fromkeys(tags.take(*self._of("abstract"))))
        for name in _LISTS:
            take = tags.take if self.wraps_lists else tags.take_items
            known[name] = take(*self._of(name))
        known["publication_types"] = [  # Ovid writes "Journal Article. Review."
            kind for line in known["publication_types"] for kind in _SENTENCE_END.split(line)
        ]
        for name in "id doi title journal year volume issue pages pmcid language".split():
            known[name] = tags.first(*self._of(name))
        known["first_page"] = tags.first(*self._of("first_page"))
        known["last_page"] = tags.first(*self._of("last_page"))
        known["doi"] = known["doi"] or doi_in_links(tags.peek(*self._of("url")))
        for name, noise in self.noise.items():
            known[name] = _without(noise, known[name] or "")
        known |= {name: value for name, value in added.items() if value not in (None, "")}
        for citation in tags.peek(*self._of("citation"))[:1]:
            fill_from_citation(known, citation)

        extra = tags.rest(self.prefix, {tag: n for n in _KEPT_NAMES for tag in self._of(n)})
        reference_managers.unpack(known, extra)
        return maker.make(known, extra, line)

    def _of(self, *fields: str) -> list[str]:
        return [tag for name in fields for tag in self.tags.get(name, "").split("|") if tag]

    def _authors(self, tags: Tags) -> list[str]:
        spellings = [tags.take_items(tag) for tag in self._of("authors")]
        names = [re.sub(r",(?=\w)", ", ", name) for name in next(filter(None, spellings), [])]
        listed = split_authors(names[0] if len(names) == 1 else names)
        return listed + tags.take_items(*self._of("group"))


def _without(noise: str, value: str | list[str]) -> str | list[str]:
    if isinstance(value, list):
        return [re.sub(noise, "", item) for item in value]
    return re.sub(noise, "", value)


# Ovid has two-letter tags in one export and their long names in another.
_OVID_TAGS = {
    "id": "UI|AN|Unique Identifier|Accession Number",
    "pmid": "PM|PMID|PubMed ID",
    "accession": "UI|Unique Identifier",
    "database": "DB|ST|Database|Status|Record Owner",
    "doi": "DO|DI|DOI|Digital Object Identifier|DOI Number",
    "title": "TI|Title|OT|Original Title",
    "abstract": "AB|Abstract",
    "authors": "FA|AU|Authors Full Name|Authors|Author",
    "group": "CA|Corporate Author",
    "citation": "SO|Source",
    "journal": "JN|JT|Journal Name",
    "year": "YR|Year of Publication|Publication Year",
    "volume": "VO|Volume",
    "issue": "IP|Issue/Part",
    "pages": "PG|Pagination",
    "pmcid": "PMC Identifier",
    "keywords": "KW|KF|ID|Keyword Heading|Keywords|Keyword|Author Keywords|Key Concepts",
    "mesh": "MH|MeSH Subject Headings|MeSH",
    "publication_types": "PT|Publication Type",
    "language": "LG|Language",
    "url": "XL|UR|URL|Link to the Ovid Full Text or citation",
    "issn": "IS|ISSN",
    "publisher": "PB|PU|Publisher",
    "address": "IN|Institution",
}
_OVID_NOISE = {
    "id": r"\.$",
    "language": r"\.$",
    "pmid": r" ?\[.*",
    "mesh": r"(?<=/)[a-z]{2} \[|[]/.]{1,2}$",  # Ovid writes "Mice/ge [Genetics]"
    "title": r" ?\[(?:Article|Report|Review|Editorial|Letter|Miscellaneous\b[\w ]*|References"
    r"|\d+ refs)\]\.?",
    # Roles, degrees and the marks of affiliations
    "authors": r" ?\[[^\[\]]*\]|(?<=[a-z.]) (?:MD|Ph\.?D|MSc|MPH)\.?[ ,].+| [\d,*+ ]{1,30}$"
    r"|(?<=[a-z]{2})\.$",
}
_OVID_BANNER = r"Database(?:\(s\))?: |Search Strategy:"
_NUMBERED = r" *<\d+\.? ?>$"
_LABEL = r"([A-Z][\w ()/&,'.-]{1,60}?):?()"  # on a line of its own, above an indented value

DIALECTS = (
    Dialect(
        prefix="wos_",
        mark=r"^(?:FN .{0,60}(?:Web of|ISI|Thomson|Clarivate)|PT [A-Z] *$)",
        opening=r"PT(?: |$)",
        closing="ER",
        line=r"([A-Z][A-Z\d])(?: (.*))?",
        headers=("PT TI SO",),
        wraps_lists=True,
        tags={
            "id": "UT",
            "pmid": "PM",
            "doi": "DI",
            "title": "TI",
            "abstract": "AB",
            "authors": "AF|AU",
            "group": "CA",
            "journal": "SO",
            "year": "PY",
            "volume": "VL",
            "issue": "IS",
            "first_page": "BP|AR",
            "last_page": "EP",
            "keywords": "DE|ID",
            "publication_types": "DT",
            "language": "LA",
            "issn": "SN",
            "publisher": "PU",
            "address": "C1",
        },
    ),
    Dialect(
        prefix="ovid_",
        mark=rf"^(?:{_NUMBERED[:-1]}\s+(?!TY)[A-Z]{{2}} +[-–] |VN +[-–] Ovid)",
        opening=rf"{_NUMBERED}|VN +[-–] ",
        line=r"([A-Z][A-Z\d]|(?=.{4}-)[A-Z]{3,4}) {0,3}(?<!^..)[-–—](?: +(.*))?",
        banner=_OVID_BANNER,
        headers=("ORN TI", "VN TI", "DB TI SO", "UI TI SO"),
        tags=_OVID_TAGS,
        noise=_OVID_NOISE,
    ),
    Dialect(
        prefix="ovid_",
        mark=rf"^{_NUMBERED[:-1]}\s+[A-Z][\w /]+\n\s+\S",
        opening=_NUMBERED,
        line=_LABEL,
        banner=_OVID_BANNER,
        tags=_OVID_TAGS,
        noise=_OVID_NOISE,
    ),
    Dialect(
        prefix="embase_",
        mark=r"^RECORD \d+\s+TITLE *$",
        opening=r"RECORD \d+$",
        line=r"(?!RECORD \d)([A-Z][A-Z ()/]+)()",
        noise={"pmid": r" ?\(.*"},
        tags={
            "pmid": "MEDLINE PMID",
            "doi": "DOI",
            "title": "TITLE",
            "abstract": "ABSTRACT",
            "authors": "AUTHOR NAMES",
            "citation": "SOURCE",
            "journal": "SOURCE TITLE",
            "year": "PUBLICATION YEAR",
            "keywords": "AUTHOR KEYWORDS",
            "publication_types": "PUBLICATION TYPE",
            "language": "LANGUAGE OF ARTICLE",
        },
    ),
    Dialect(
        prefix="cochrane_",
        mark=r"^ *Record #\d+ of \d+\s+[A-Z]{2,3}: ",
        opening=r" *Record #\d+ of \d+",
        line=r" *(ID|AU|TI|SO|YR|VL|NO|PG|PM|XR|PT|PB|KY|CC|DOI|AB|US|LA|AD|OT|EN|DE):(?: +(.*))?",
        wraps_lists=True,
        tags={
            "id": "ID",
            "pmid": "PM",
            "doi": "DOI",
            "title": "TI",
            "abstract": "AB",
            "authors": "AU",
            "journal": "SO",
            "year": "YR",
            "volume": "VL",
            "issue": "NO",
            "pages": "PG",
            "keywords": "KY",
            "publication_types": "PT",
            "language": "LA",
            "url": "US",
            "publisher": "PB",
        },
        noise={"keywords": r"\[checkword\]"},
    ),
    Dialect(
        prefix="refworks_",
        mark=r"^ *RT \S.{0,40}\n\s*(?:SR|ID|[AT][1-6]|JF|YR|AB|AD|K1) ",
        opening=r" *RT \S.{0,40}$",
        line=r" *(RT|SR|ID|[AT][1-6]|JF|JO|YR|FD|VO|IS|SP|OP|K1|AB|NO|ED|PB|PP|SN|AV|AD|AN|LA|CL"
        r"|SF|OT|LK|DO|CN|DB|DS|IP|RD|ST|U\d\d?|UL|SL|LL|CR|WT|WV|WP|OL|PMID|PMCID|ER|CF|CLC|vo)"
        r"(?: +(.*))?",
        tags={
            "id": "ID",
            "pmid": "PMID",
            "accession": "AN",
            "database": "DB|DS",
            "doi": "DO",
            "title": "T1",
            "abstract": "AB",
            "authors": "A1",
            "journal": "JF|T2|JO",
            "year": "YR|FD",
            "volume": "VO|vo",
            "issue": "IS",
            "first_page": "SP",
            "last_page": "OP",
            "pmcid": "PMCID",
            "keywords": "K1",
            "language": "LA",
            "url": "UL|LK",
            "issn": "SN",
            "publisher": "PB",
            "address": "AD",
            "notes": "NO",
        },
    ),
)


def dialect_of_table(names: list[str]) -> Dialect | None:
    """Find the dialect whose tags head these columns. Ovid's include all of Web of Science's."""
    return next((dialect for dialect in reversed(DIALECTS) if dialect.has_header(names)), None)
