"""Single values as people and programs write them: text, labels and identifiers."""

import re
import unicodedata
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

_RELEVANT = "1 yes y true t include included in relevant accept accepted keep positive pos p +"
_IRRELEVANT = "0 no n false f exclude excluded out irrelevant reject rejected skip negative neg"
LABELS = dict.fromkeys(_RELEVANT.split(), 1) | dict.fromkeys(
    [*_IRRELEVANT.split(), "notrelevant", "nonrelevant"], 0
)
_BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})
_NOT_JUDGED = frozenset({"unlabelled", "unlabeled", "unjudged", "notseen", "unscreened"})

_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]"
)
_PMID = re.compile(
    r"(?:pmid|pubmed|medline|(?:https?://)?[\w.]*ncbi\.nlm\.nih\.gov(?:/pubmed)?/)?[\s:]*"
    r"(\d{1,9}|\d{1,3}(?:[, ']\d{3}){1,2}|\d{1,3}(?:\.\d{3}){2}|\d{1,3}\.(?!000)\d{3})"
    r"(?:[.,]0+)?/?",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"\d[.,]?\d{0,20}e\+?\d{1,2}", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{3,9}(?:\.\d+)*/\S+")


def clean(value: Any) -> str:
    """Give a value as one line of composed Unicode, without control characters."""
    if value is None:
        return ""
    if isinstance(value, list):
        return " ".join(filter(None, map(clean, value)))
    if isinstance(value, float):
        value = "" if value != value else int(value) if value.is_integer() else value
    text = str(value)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def is_blank(text: str) -> bool:
    """Is this one of the ways in which tables say that a cell has no value?"""
    return text.lower() in _BLANKS


def parse_label(value: Any) -> int | None:
    """Give 1, 0, or None for a paper not yet judged. Raise ValueError for anything else."""
    text = unicodedata.normalize("NFKC", clean(value)).lower()
    word = re.sub(r"(?<=[a-z])[ _-](?=[a-z])|(?<=\d)(?:[.,]0*)?(?:e\+?0+)?$", "", text)
    if is_blank(text) or word in _NOT_JUDGED:
        return None
    if word not in LABELS:
        raise ValueError(text)
    return LABELS[word]


def parse_pmid(value: Any) -> str | None:
    """Give a PMID as plain digits, or None for a blank. Raise ValueError, with the cause."""
    text = unicodedata.normalize("NFKC", clean(value))
    if is_blank(text):
        return None
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if len(number.as_tuple().digits) <= number.adjusted():
            raise ValueError("a spreadsheet has rounded its last digits away")
        text = format(number, "f")
        text = text.partition(".")[0] if number == int(number) else "not whole"
    if not (found := _PMID.fullmatch(text)):
        raise ValueError("a PMID is a number of up to 9 digits")
    pmid = int(re.sub(r"\D", "", found[1]))
    return str(pmid) if pmid else None


def find_doi(value: Any) -> str | None:
    """Give the DOI in a value that may also hold a resolver's address or a trailing remark."""
    text = clean(value)
    found = _DOI.search(unquote(text) if "doi.org/" in text else text)
    return found.group().rstrip(".,;") if found else None
