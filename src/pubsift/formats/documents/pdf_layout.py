"""Finds a PDF's headings, paragraphs and captions, of which it holds only lines in some type."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from pubsift.formats.documents.full_text import FullText, Passage

_NUMBERING = r"(?:(\d{1,2}(?:\.\d{1,2}){0,3})\.?|[IVX]{1,4}\.)?[ |]*"
REFERENCES = re.compile(
    rf"{_NUMBERING}(?:references(?: and notes)?|bibliography|literature cited):?", re.IGNORECASE
)
_USUAL_HEADING = re.compile(
    rf"{_NUMBERING}(?=[A-Z])(?i:abstract|summary|introduction|background|discussion|conclusions?"
    r"|(?:(?:materials?|patients|subjects) and )?method(?:s|ology)?|experimental section"
    r"|results(?: and discussion)?|acknowledge?ments?|references(?: and notes)?|bibliography"
    r"|literature cited|appendix):?"
)
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)[:.—]? +(?=[A-Z])")
_CAPTION = re.compile(r"(?i:fig(?:ure)?\.?|table|box) ?[SA]?(?:\d+|[IVX]+)(?: ?[.:|–—]|$| [A-Z(])")
_SENTENCE_END = re.compile(r"""[.!?:][)"”’\]]?[\d,–]{0,12}$""")
_ENTRY = re.compile(r"\[?\d{1,3}[.\]] ")


class Style(NamedTuple):
    font: bytes
    size: float


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    style: Style
    is_uniform: bool
    left: float
    right: float
    y: float  # from the bottom
    in_margin: bool  # at the top or the bottom
    is_hyphenated: bool

    def goes_on_in(self, other: "Line") -> bool:
        """PDFium ends a line at a superscript."""
        size = max(self.style.size, other.style.size)
        return abs(self.y - other.y) < 0.6 * size and -size < other.left - self.right < 3 * size

    def joined(self, other: "Line") -> "Line":
        longer = max(self, other, key=lambda line: len(line.text))
        return replace(
            longer,
            text=f"{self.text}{' ' if other.text[0].isalnum() else ''}{other.text}",
            left=self.left,
            right=other.right,
            is_hyphenated=other.is_hyphenated,
        )


Block = list[Line]


def without_running_lines(lines: Sequence[Line]) -> list[Line]:
    """Headers and footers come back at one height, the same but for the page's number."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"[\d\W]+", "", line.text), round(line.y / 6)

    pages = defaultdict(set)
    for line in lines:
        pages[key(line)].add(line.page)
    least = 2 if lines and lines[-1].page < 5 else 3
    return [line for line in lines if not line.in_margin or len(pages[key(line)]) < least]


def text_of(block: Sequence[Line], compounds: frozenset[str] = frozenset()) -> str:
    """A hyphen at a line's end stays if the article has that word with a hyphen elsewhere."""
    parts = [block[0].text]
    for before, line in itertools.pairwise(block):
        word = "-".join([before.text.rpartition(" ")[2], re.split(r"\W", line.text)[0]]).lower()
        keeps = word in compounds or not line.text[0].islower()
        parts += [("-" if keeps else "") if before.is_hyphenated else " ", line.text]
    return "".join(parts) + ("-" if block[-1].is_hyphenated else "")


def blocks_of(lines: Sequence[Line]) -> Iterator[Block]:
    steps = defaultdict(list)
    for before, line in itertools.pairwise(lines):
        if 0 < before.y - line.y < 3 * line.style.size:
            steps[line.style.size].append(before.y - line.y)
    leading = {size: median(found) for size, found in steps.items()}
    block = list(lines[:1])
    for line in lines[1:]:
        if _starts_block(block, line, leading.get(line.style.size, 0.0)):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _starts_block(block: Block, line: Line, leading: float) -> bool:
    before, size = block[-1], line.style.size
    if abs(before.style.size - size) > 0.6 or line.page != before.page:
        return True
    if not 0 < before.y - line.y < 1.3 * leading:
        return True
    if any(_USUAL_HEADING.fullmatch(one.text) for one in (before, line)):
        return True
    if line.text[0].islower() or before.is_hyphenated:
        return False
    has_ended = bool(_SENTENCE_END.search(before.text))
    is_short = before.right < max(line.right, block[0].right) - 3 * size
    opens_heading = has_ended and line.is_uniform
    ends_heading = len(block) < 3 and before.is_uniform and is_short
    if before.style.font != line.style.font and (opens_heading or ends_heading):
        return True
    is_indented = 0.5 * size < line.left - before.left < 5 * size and len(block) > 1
    is_marked = bool(_CAPTION.match(line.text) or _ENTRY.match(line.text))
    return has_ended and (is_short or is_indented or is_marked)


def add_sections(whole: FullText, lines: Sequence[Line]) -> None:
    letters = Counter[Style]()
    for line in itertools.takewhile(lambda line: not REFERENCES.fullmatch(line.text), lines):
        letters[line.style] += len(line.text)
    body = max(letters, key=letters.__getitem__, default=lines[0].style)
    words = (word for line in lines for word in line.text.lower().split() if "-" in word)
    compounds = frozenset(word.strip(".,;:()") for word in words)
    blocks = list(blocks_of(lines))
    main = {b[0].style for b in blocks if _USUAL_HEADING.fullmatch(b[0].text)} - {body}
    levels = _heading_levels(blocks, body, main)

    in_references, table = False, list[Line]()
    unfinished: Passage | None = None  # a paragraph that a page's end or a figure broke off
    for block, level in zip(blocks, levels, strict=True):
        text, page = text_of(block, compounds), block[0].page
        is_body, is_caption = abs(block[0].style.size - body.size) < 0.3, _CAPTION.match(text)
        is_prose = is_body and len(block) > 1 and len(text) > 45 * len(block)
        is_label = len(text) < 40 and not _SENTENCE_END.search(text)
        if table and (level or is_caption or is_prose or page != table[0].page):
            whole.add("\n".join(line.text for line in table[1:]), "table", table[0].page)
            table = []
        if table:
            table += block
        elif level:
            whole.open_section(text, level)
            in_references, unfinished = bool(REFERENCES.fullmatch(text)), None
        elif is_caption:
            whole.add(text, "caption", page)
            table = block[:1] if text.lower().startswith("table") else []
        elif is_label and not in_references and (last := _scrap(whole, page)):
            last.text += f" {text}"
        elif unfinished and is_body and not text[0].isupper():
            is_split = re.search(r"[a-z]-$", unfinished.text) and text[0].islower()
            unfinished.text = (
                unfinished.text[:-1] + text if is_split else f"{unfinished.text} {text}"
            )
            unfinished = None if _SENTENCE_END.search(text) else unfinished
        else:
            if page < 3 and (run_in := _RUN_IN_ABSTRACT.match(text)):
                whole.open_section("Abstract")
                text = text[run_in.end() :]
            whole.add(text, "reference" if in_references else "text", page)
            if is_prose:
                unfinished = None if _SENTENCE_END.search(text) else whole.sections[-1].passages[-1]
    if table:
        whole.add("\n".join(line.text for line in table[1:]), "table", table[0].page)


def _scrap(whole: FullText, page: int) -> Passage | None:
    """Give the last passage if it is no sentence, so that the labels in a figure become one."""
    for last in (passage for section in whole.sections[-1:] for passage in section.passages[-1:]):
        is_prose = re.search(r"[a-z]{2}\. [A-Z]|[.!?]$", last.text)
        if (last.page, last.kind) == (page, "text") and not is_prose and page > 1:
            return last
    return None


def _heading_levels(blocks: Sequence[Block], body: Style, main: set[Style]) -> list[int]:
    """Give each block's level, or 0 if it is no heading. `main` are the styles of level 1."""
    levels = [0] * (len(blocks) + 1)
    usual = (place for place, b in enumerate(blocks) if _USUAL_HEADING.fullmatch(b[0].text))
    first = next(usual, 0)  # before it stand the title and the authors
    for place, block in reversed(list(enumerate(blocks))):
        text, style = text_of(block), block[0].style
        numbering = re.match(_NUMBERING, text)
        number, rest = (numbering[1], text[numbering.end() :]) if numbering else (None, text)
        following = blocks[place + 1][0] if place + 1 < len(blocks) else None
        leads_text = levels[place + 1] or (
            following and abs(following.style.size - body.size) < 0.3 and len(following.text) > 35
        )
        stands_out = style != body and style.size > body.size - 1.1 and len(block) < 3
        is_phrase = 3 < len(rest) < 150 and rest[0].isupper() and rest[-1] not in ".,;"
        is_placed = (leads_text or style in main) and (place > first or block[0].page > 2)
        if _USUAL_HEADING.fullmatch(text):
            levels[place] = 1 if style in main or not main else 2
        elif stands_out and is_phrase and is_placed and not _CAPTION.match(text):
            is_main = style in main or not main
            levels[place] = number.count(".") + 1 if number else 1 if is_main else 2
    return levels[:-1]
