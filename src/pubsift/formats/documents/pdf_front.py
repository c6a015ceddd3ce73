"""What a PDF says that it is: its own title and identifiers, as opposed to those that it cites."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from pubsift.formats.cleaning.values import find_doi
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.documents.pdf_layout import REFERENCES, Line, text_of

_OPENING_PAGES = 2  # a library's cover sheet may come first
_OPENING_CHARACTERS = 12_000
_PART = re.compile(r"\.(?:[gtse]\d{3}|fig\w*)$")  # of a figure's or a table's DOI
_LABEL = re.compile(
    r"(?:\W*(?:article |cite as |published as )?(?:doi|https?|dx|www|org)\W*)*", re.IGNORECASE
)
_ABOUT_ANOTHER = re.compile(
    r"(?:original|related|linked) (?:article|paper)|refers to|(?:correction|erratum|reply) to"
    r"|comment(?:ary)? on|\bsee\b",
    re.IGNORECASE,
)
# A word in lower case that a journal's name or citation would not have
_PROSE = re.compile(r"(?<!\S)(?!(?:doi|of|and|in|the|for|et|al|vol|no|pp)\b)[a-z]{2,}[ ,]")
_DOI_REST = re.compile(r"[a-z\d]\S*\d\S*$")
_JOURNAL = re.compile(r"(?i:the )?(?:\w+ ){0,2}(?:Journal|JOURNAL|Annals|Archives) (?i:of|for) ")
_PMID = re.compile(r"^\W*(?:PMID|PubMed ID)\W{0,3}(\d{1,9})\b", re.IGNORECASE)


def describe(
    whole: FullText, lines: Sequence[Line], body: Sequence[Line], metadata: Mapping[str, str]
) -> None:
    """`body` are the lines that are no running header or footer."""
    early = [line for line in lines if line.page <= _OPENING_PAGES]
    opening = list(itertools.takewhile(lambda line: not REFERENCES.fullmatch(line.text), early))
    running = set(early) - set(body)
    first = [line for line in opening if line.page == opening[0].page]
    whole.front = "\n".join(line.text for line in opening)[:_OPENING_CHARACTERS]
    whole.title = _title([line for line in first if line not in running] or first, metadata)

    own = [
        _with_wrapped_doi(first[place : place + 2])
        for place, line in enumerate(first)
        if _is_masthead(line, place)
        and not _ABOUT_ANOTHER.search(text_of(first[max(place - 1, 0) : place + 1]))
    ]
    stated = [value for value in metadata.values() if len(value) < 300]
    for texts in (stated, [line.text for line in running], own):
        if len(dois := {_doi(text) for text in texts} - {""}) == 1:
            whole.doi = dois.pop()
            break
    pmids = {found[1] for line in first if (found := _PMID.match(line.text))}
    whole.pmid = pmids.pop() if len(pmids) == 1 else ""


def _doi(text: str) -> str:
    doi = (find_doi(text) or "").lower()
    return _PART.sub("", doi if "(" in doi else doi.rstrip(").]"))


def _is_masthead(line: Line, place: int) -> bool:
    """A DOI within a sentence is more likely another paper's."""
    stands_alone = _LABEL.fullmatch(line.text.partition("10.")[0])
    return bool(stands_alone or ((place < 5 or line.in_margin) and not _PROSE.search(line.text)))


def _with_wrapped_doi(lines: Sequence[Line]) -> str:
    text = text_of(lines[:1])
    goes_on = lines[1:] and text.endswith((".", "/", "-")) and _DOI_REST.match(lines[1].text)
    return text + lines[1].text if goes_on else text


def _title(lines: Sequence[Line], metadata: Mapping[str, str]) -> str:
    """The longest phrase in about the largest type: the journal's name may be a little larger."""
    runs = [list(run) for _, run in itertools.groupby(lines, lambda line: round(line.style.size))]
    sizes = Counter(line.style.size for line in lines for _ in line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    phrases = {
        text: run[0].style.size
        for run in runs
        if len(run) < 7 and run[0].style.size > usual + 0.6
        if (text := text_of(run)).count(" ") > 2 and not _JOURNAL.match(text)
    }
    if phrases:
        least = 0.9 * max(phrases.values())
        return max((text for text, size in phrases.items() if size >= least), key=len)
    stated = metadata.get("Title", "")
    is_phrase = len(re.findall(r"[^\W\d_]{2,} ", stated)) > 2 and "Microsoft Word" not in stated
    return stated if is_phrase else ""
