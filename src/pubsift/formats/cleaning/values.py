"""Single values as people and programs write them: text, labels and identifiers."""

import ast
import html
import json
import re
import unicodedata
from contextlib import suppress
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

NO_ABSTRACT = re.compile(
    r"\[?(?:no abstract available|(?:publisher: )?abstract available from the publisher)\.?\]?",
    re.IGNORECASE,
)
# The start of a superscript whose digits would run on from those before it.
_RUNNING_ON = r"(?=(?:<[ib]>)?(?:[-−–+](?:</sup><sup>)?)?\d)"
_EXPONENT_START = re.compile(
    rf"\d(?:</?[ib]>|</sub>)?(?=<(?:jats:)?sup>{_RUNNING_ON})"
    r"|<(?:mml:)?msup>(?:\s*<(?:mml:)?mrow>)?\s*<(?:mml:)?mn>[\d.]+"
)
_PLAIN = bytes(range(0x20, 0x7F))
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]"
)
_PMID = re.compile(
    r"(?:pmid|pubmed|medline|(?:https?://)?[\w.]{0,30}ncbi\.nlm\.nih\.gov(?:/pubmed)?/)?[\s:]*"
    r"(\d{1,9}|\d{1,3}(?:[, ']\d{3}){1,2}|\d{1,3}(?:\.\d{3}){2}|\d{1,3}\.(?!000)\d{3})"
    r"(?:[.,]0+)?/?",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"\d[.,]?\d{0,20}e\+?\d{1,2}", re.IGNORECASE)
_SPREADSHEET_EXPONENT = re.compile(r"\d\.\d{1,14}E\+0\d")
_DOI = re.compile(r"10\.\d{3,9}(?:\.\d+)*/\S+")
_YEAR = re.compile(
    r"(?<![\d.,])([12])[,. ]?((?<=1)[5-9]\d\d|[01]\d\d)(?:(?!\d)|(?=[01]\d[0-3]\d\b))"
)
_DOI_LINK = re.compile(r"(?<!\S)https?://(?:dx\.)?doi\.org/\S+")
_ENGLISH = re.compile(r"\b(?:en|eng|engl\w+|ingl\w+|anglais|und|unknown)\b", re.IGNORECASE)
_INITIALS = re.compile(r"\b(?:[A-Z]\.?-?){1,4}$")
_SURNAME_AND_INITIALS = re.compile(
    r"\w[\w'’ -]{0,60}[a-zß-ž] (?:[A-ZÀ-Ž]\.?[ -]?){1,4}(?:Jr|Sr|\d\w\w)?\.?"
)
_GROUP = re.compile(
    r"\b(?:and|for|of|the|(?:work)?groups?|team|study|trial\w*|investigators|collaborat\w+"
    r"|consortium|committee|network|society|association|organi[sz]ation|institutes?|council|panel"
    r"|task force|project|program(?:me)?|initiative|alliance|agency|cent(?:er|re)s?|foundation"
    r"|federation|college|academy|university|ministry|department|registry|commission)\b",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)", re.DOTALL)
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,'":()\[\]{}][^,"()\[\]{}]*+"""
_ITEMS = re.compile(rf"(?:[\s,]*+(?:{_ITEM}))*+[\s,]*")
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
_HEADING = re.compile(r"<(?:h\d|(?:jats:)?title)>([^<]{0,100})</(?:h\d|(?:jats:)?title)>")
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|div|sec|ul|ol|li|h\d)" + _ATTRIBUTES)
_INLINE_TAG = re.compile(
    r"</?(?:jats:[\w-]+|mml:\w+|[abiu]|em|strong|sub|sup|inf|sc|span|italic|bold)" + _ATTRIBUTES
)


def clean(value: Any) -> str:
    """Give a value as one line of composed Unicode, without control characters."""
    if type(value) is not str:
        if value is None:
            return ""
        if isinstance(value, list):
            return " ".join(filter(None, map(clean, value)))
        if isinstance(value, float):
            value = "" if value != value else int(value) if value.is_integer() else value
    text = others = str(value)
    if len(text) > 80:  # it is quicker to drop plain ASCII than to test it
        others = (
            text.encode(errors="surrogatepass")
            .translate(None, _PLAIN)
            .decode(errors="surrogatepass")
        )
    if not others.isprintable():  # a space is the only printable white space
        return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    text = text if text.isascii() else unicodedata.normalize("NFC", text)
    return " ".join(text.split()) if "  " in text else text.strip()


def prose(value: Any) -> str:
    """Give a title or an abstract, or nothing where it is only a table's word for a gap."""
    text = clean(value)
    return "" if text in ("NA", "<NA>", "N/A", "#N/A", "NaN", "nan", "NULL", "null") else text


def as_text(value: Any) -> str:
    """Give any value for a format that holds only text."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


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
    if len(text) < 10 and text.isdecimal():
        return str(int(text)) if int(text) else None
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


def doi_in_links(links: Any) -> str | None:
    found = _DOI_LINK.search(clean(links)) if links else None
    return find_doi(found.group()) if found else None


def names_other_language(field: str) -> bool:
    return bool(field.strip()) and not _ENGLISH.search(field)


def find_year(value: Any) -> int | None:
    found = _YEAR.search(unicodedata.normalize("NFKC", clean(value)))
    return int(found[1] + found[2]) if found else None


def whole(value: Any) -> str:
    """Give a value as text, with a whole number as digits however a spreadsheet wrote it."""
    text = clean(value)
    if "." not in text:
        return text
    if _SPREADSHEET_EXPONENT.fullmatch(text) and len(text) - 5 > int(text[-2:]):  # none rounded
        text = str(float(text))
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def split_list(value: Any) -> list[str]:
    """Give the items of a list, or of text that has semicolons or else line breaks between them."""
    is_literal = isinstance(value, str) and value.startswith(("['", '["'))
    if is_literal and (items := bracketed(value)) is not None:
        value = items  # how pandas and ASReview write a list in a cell
    if value is None or value == [] or value == "":
        return []
    if isinstance(value, str) and ";" not in value:
        value = value.replace("\n", ";")
    if isinstance(value, (list, tuple)):
        value = ";".join([item if type(item) is str else clean(item) for item in value])
    return list(filter(None, map(str.strip, clean(value).split(";"))))


def bracketed(text: str) -> list[str] | None:
    """Give the items of a list as JSON, Python, NumPy, R or PostgreSQL prints it, or else None."""
    if text in ("set()", "character(0)"):
        return []
    if not (found := _BRACKETED.fullmatch(text.strip())):
        return None
    inside = found[found.lastindex or 0]
    if not _ITEMS.fullmatch(inside):
        return None
    items = [_unquoted(item.strip()) for item in re.findall(_ITEM, inside)]
    return list(filter(None, items))


def _unquoted(item: str) -> str:
    if item[0] in "'\"":
        with suppress(ValueError):
            return clean(json.loads(item))
        with suppress(ValueError, SyntaxError):
            return clean(ast.literal_eval(item))
    return "" if is_blank(item) else clean(item)


def split_authors(value: Any) -> list[str]:
    names = split_list(value)
    if len(names) == 1 and isinstance(value, str):
        if all("," in name or _INITIALS.search(name) for name in names[0].split(" and ")):
            names = names[0].split(" and ")
        if all(map(_SURNAME_AND_INITIALS.fullmatch, listed := ", ".join(names).split(", "))):
            return listed
    return names


def is_group(author: str) -> bool:
    """Is this an organisation's name, which has no family name and given name?"""
    is_long = "," not in author and len(re.findall(r"\w{3,}", author)) > 4
    return is_long or bool(_GROUP.search(author))


def strip_markup(text: str) -> str:
    """Remove the tags that abstracts are known to hold. A bare "<" in a comparison stays."""
    text = _HEADING.sub(lambda found: f" {found[1].rstrip(': ')}: ", html.unescape(text))
    return _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", mark_exponents(text)))


def mark_exponents(markup: str) -> str:
    """Keep 10<sup>9</sup> from becoming 109 once its tags are gone. Ca<sup>2+</sup> needs none."""
    return _EXPONENT_START.sub(r"\g<0>^", markup) if "sup>" in markup else markup


def exponent_sign(before: str, superscript: str) -> str:
    """Give what must stand between some text and the superscript that follows it."""
    return "^" if before[-1:].isdigit() and re.match(r"[-−–+]?\d", superscript) else ""
