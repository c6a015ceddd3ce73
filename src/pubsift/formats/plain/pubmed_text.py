"""PubMed's "Abstract (text)" and "Summary (text)", which have no tags but for the identifiers."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from pubsift.formats.cleaning.citations import fill_from_citation
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import NO_ABSTRACT, clean, is_group
from pubsift.formats.streams.decoding import Text
from pubsift.record import Record

_DATE = r"[.;]\s+(?:1[6-9]|20)\d\d\b"
_PMID_LINE = r"^PMID: \d+(?: +\[[^\]\n]*\])? *$"
# The first record has its number, or else is the only one and starts with its citation.
ABSTRACT_MARK = re.compile(
    rf"\A\s*(?=\d+[.:] \S|[A-Z][^\n:=,-]{{1,80}}{_DATE})(?s:.*?){_PMID_LINE}", re.MULTILINE
)
SUMMARY_MARK = re.compile(r"\A\s*\d+: (?:[^\n]|\n(?=\S)){1,20000}?\sPMID:\s+\d+[.;]")

_IDENTIFIER = re.compile(r"(DOI|PMCID|PMID): ?(\S+)(?: +\[[^\]]*\])?")
_NUMBER = re.compile(r"(\d{1,9})[.:] ")
_IMPRINT = re.compile(r".{0,1500}?: [^;:]{1,200}; ((?:19|20)\d\d)\b")  # place: publisher; year
_LANGUAGE = re.compile(r"\[Article in ([^\]]+)\]")
_LINK = re.compile(  # a line of its own, above the citations of related papers
    r"(?:Comment|Erratum|Update|Retract|Expression|Corrected|Republished|Reprint|Summary|Original"
    r"|Dataset)[\w ]{0,30} (?:in|on|for|of|from)"
)
_AFTER_AUTHORS = ("Author information:", "Collaborators:")
_RIGHTS = re.compile(
    r"Copyright\b|©|\([cC]\) |Published by |This article is protected by|.{0,60}©.{0,200}$"
)
_OTHER_ABSTRACT = re.compile(r"(?:Publisher|Plain Language Summary): ")
_AFFILIATION = re.compile(r"\((?:\d+|#)\)")
_PERSON = re.compile(r"[^.:]{1,50} [^\W\da-z]{1,5}(?: Jr| Sr| \d\w\w)?")

Paragraph = list[str]


def read_summaries(text: Text, maker: RecordMaker) -> Iterator[Record]:
    """A summary has no abstract, so only its PMID is taken, and the paper is fetched."""
    for start, paragraph in _paragraphs(text):
        if found := re.search(r"\bPMID: (\d+)", clean(paragraph)):
            yield maker.make({"pmid": found[1]}, {}, start)
        else:
            maker.warn("stray", start, "left out a paragraph that has no PMID.")


def read_abstracts(text: Text, maker: RecordMaker) -> Iterator[Record]:
    paragraphs: list[Paragraph] = []
    start = previous = 0
    for line, paragraph in _paragraphs(text):
        number = int(found[1]) if (found := _NUMBER.match(paragraph[0])) else None
        is_cited = re.search(rf"{_DATE}[\w /-]{{0,20}}[;.:]", clean(paragraph)[:200])
        if not paragraphs:
            if start and not (number == previous + 1 or (is_cited and (number or not previous))):
                continue  # a statement of interests, which follows the PMID
            start, previous = line, number or 0
            paragraph[0] = paragraph[0][found.end() if found else 0 :]
        elif number == previous + 1 and is_cited:
            raise maker.several_in_one(start)
        paragraphs.append(paragraph)
        if any(re.match(_PMID_LINE, part) for part in paragraph):
            yield _record(paragraphs, start, maker)
            paragraphs = []
    if paragraphs:
        maker.warn("end", start, "the last record has no PMID, so the file may be cut short.")
        yield _record(paragraphs, start, maker)


def _paragraphs(text: Text) -> Iterator[tuple[int, Paragraph]]:
    lines = enumerate(map(str.strip, text.lines()), start=1)
    for is_text, run in itertools.groupby(lines, key=lambda line: bool(line[1])):
        if is_text:
            numbers, paragraph = zip(*run, strict=True)
            yield numbers[0], list(paragraph)


def _record(paragraphs: list[Paragraph], start: int, maker: RecordMaker) -> Record:
    known: dict[str, Any] = {}
    texts = []
    for paragraph in paragraphs:
        known |= {
            found[1].lower(): found[2] for found in map(_IDENTIFIER.fullmatch, paragraph) if found
        }
        if paragraph[0].startswith(("Retraction in", "RETRACTED ARTICLE")):
            known["retracted"] = True
        lines = [line for line in paragraph if not _IDENTIFIER.fullmatch(line)]
        text = clean(lines).removeprefix("RETRACTED ARTICLE").strip()
        if language := _LANGUAGE.fullmatch(text):
            known["language"] = language[1]
        elif text and not _LINK.fullmatch(paragraph[0]):
            texts.append(text)

    if len(texts) > 1 and re.search(_DATE, texts[0]):  # a book starts with its title instead
        fill_from_citation(known, texts.pop(0))
    known["title"] = texts.pop(0) if texts else ""
    if texts and _is_byline(*texts[:2]) and (byline := texts.pop(0)) != "[No authors listed]":
        known["authors"] = _names(byline)
    texts = [text for text in texts if not (text.startswith(_AFTER_AUTHORS) or _RIGHTS.match(text))]
    if texts and "year" not in known and (imprint := _IMPRINT.match(texts[0])):
        known["year"], texts = imprint[1], texts[1:]
    others = [t for t in texts if _OTHER_ABSTRACT.match(t) and not NO_ABSTRACT.fullmatch(t)]
    known["abstract"] = [text for text in texts if not _OTHER_ABSTRACT.match(text)] or others[:1]
    return maker.make(known, {}, start)


def _names(byline: str) -> list[str]:
    return re.split("[,;] ", _AFFILIATION.sub("", byline).rstrip("."))


def _is_byline(text: str, following: str = "") -> bool:
    """Tell the authors from the abstract of a paper that has none."""
    if following.startswith(_AFTER_AUTHORS) or text == "[No authors listed]":
        return True
    names = _names(text)
    is_capitalised = sum(word[0].isupper() for word in text.split()) > text.count(" ") / 2
    people = sum(bool(_PERSON.fullmatch(name)) for name in names)
    return is_capitalised and (people > 0 or is_group(text) or len(text) < 40)
