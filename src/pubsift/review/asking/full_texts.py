"""What a language model reads of a full text: the passages that bear most on each criterion."""

from itertools import zip_longest

from pubsift.formats.documents.full_text import FullText
from pubsift.record import Record
from pubsift.review.asking.prompt import LONGEST_PAPER, Part, Prompt, abstract_parts, within_limit
from pubsift.review.documents.passages import criteria_of, pointers

_OPENING, _LONGEST_PASSAGE = 2000, 1200  # characters


def best_passages(record: Record, text: FullText, prompt: Prompt) -> list[Part]:
    """After the abstract, every criterion gets its best passage before any gets its second."""
    opening = [(heading, part[:_OPENING]) for heading, part in abstract_parts(record)]
    found = pointers(text, [criterion for _, criterion in criteria_of(prompt.protocol)])
    passages = [passage.text for _, passage in text.passages()]
    room = LONGEST_PAPER - sum(len(part) for _, part in opening)
    size = min(_LONGEST_PASSAGE, room // len(found))
    chosen: dict[tuple[int, int], Part] = {}  # by their place in the article
    for pointer in (one for rank in zip_longest(*found) for one in rank if one):
        passage = passages[pointer.number]
        start = passage.find(pointer.sentence) + len(pointer.sentence) // 2 - size // 2
        start = max(0, min(start, len(passage) - size))
        excerpt = passage[start : start + size]
        is_new = not any(pointer.sentence in part for _, part in [*opening, *chosen.values()])
        if is_new and len(excerpt) <= room:
            chosen[pointer.number, start] = pointer.heading[:100] or "Text", excerpt
            room -= len(excerpt)
    if not chosen:  # it has none of the criteria's words
        return within_limit([*opening, ("Text", "\n".join(passages))])
    return within_limit([*opening, *(chosen[place] for place in sorted(chosen))])
