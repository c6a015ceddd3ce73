"""Journal, year, volume, issue and pages from the one line in which a database cites them."""

import re
from typing import Any

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Spring|Summer|Fall|Winter)[a-z]*"
_PARTS = {
    "JOURNAL": r"(?P<journal>.+?)",
    "YEAR": r"(?P<year>(?:1[6-9]|20)\d\d)",
    "VOLUME": r"(?P<volume>\d[\w -]{0,20}?)",
    "ISSUE": r"(?:\((?!pp|no pag)(?P<issue>[^()]{1,30})\))",
    "PAGES": r"(?P<pages>[A-Za-z]{0,4}\d[\w.]*\b(?: ?[-–] ?\w+)?)",
    "MONTHS": rf"(?:{_MONTH}(?:[/-]{_MONTH})?(?: \d\d?,)? )",
}
_STYLES = [
    # Scopus: (2019) Cells, 12 (1), art. no. 5, pp. 101 - 109, Cited 2 times.
    r"\(YEAR\) JOURNAL(?:, VOLUME)?,?(?: ISSUE)?(?:, art\. no\. (?P<number>[^,]+?))?"
    r"(?:, pp?\. PAGES|, \d+ p)?[., ]*(?:Article in Press\. ?)?(?:Cited \d+ times?\.?)?$",
    # Embase: Cells (2019) 12:1 (101-109). Date of Publication: 2019
    r"JOURNAL \(YEAR\)(?: VOLUME(?::(?P<issue>[^().]+?))?(?= \(|\.| Article|$))?(?: \(PAGES\))?",
    # PubMed and Journals@Ovid: Cells. 2019 Mar;12(1):101-109.
    r"JOURNAL\.? MONTHS?YEAR[\w /-]{0,20}; ?VOLUME?ISSUE?(?::PAGES|\.|$)",
    # PsycInfo on Ovid: Cells. Vol.12(1), Mar 2019, pp. 101-109.
    r"JOURNAL\.? Vol\. ?VOLUME ?ISSUE?,? [\w -]{0,20}?YEAR(?:, pp\. ?PAGES)?",
    # Embase on Ovid: Cells. 12 (1) (pp 101-109), 2019.
    r"JOURNAL\.(?: Conference: .*?\.)? VOLUME? ?ISSUE? ?\((?:pp PAGES|no pag\w+)\), YEAR",
    # MEDLINE on Ovid: Cells. 12(1):101-9, 2019 Mar.
    r"JOURNAL\. VOLUME?ISSUE?(?::PAGES[^,]{0,40})?, (?:\w+\.? (?:\d\d?, )?)?YEAR",
    r"JOURNAL[.,]? MONTHS?YEAR\b",
    r"JOURNAL\.?$",
]
_PATTERNS = [
    re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], style)) for style in _STYLES
]
_LONGEST = 600  # characters, which bounds the patterns' search


def parse_citation(line: str) -> dict[str, str]:
    """Give the parts that are there, under the names of a record's fields."""
    found = next(filter(None, (pattern.match(line[:_LONGEST]) for pattern in _PATTERNS)), None)
    parts = {name: part for name, part in found.groupdict().items() if part} if found else {}
    number = parts.pop("number", "")
    if pages := parts.pop("pages", number):
        parts["pages"] = re.sub(" ?[-–] ?", "-", pages)
    return parts


def fill_from_citation(known: dict[str, Any], line: str) -> None:
    """Add what a record's own fields have not said."""
    parts = parse_citation(line)
    if known.get("first_page"):
        parts.pop("pages", None)
    known |= {field: part for field, part in parts.items() if not known.get(field)}
