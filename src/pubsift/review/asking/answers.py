"""A language model's answers about one paper, their score, and the check of a quotation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

YES, NO, UNCLEAR = CHOICES = "yes", "no", "unclear"
UNDECIDED = 0.5  # the score of a paper about which all is unclear; below it, a criterion is failed

# Chinese, Japanese and Korean are matched by the character.
_WORD = re.compile(r"(?:[^\W\u2e80-\ud7af]|[\u0300-\u036f])+|\w")


@dataclass(frozen=True)
class Answer:
    """`kind` is include, exclude or question. Yes says that the criterion is true of the paper."""

    criterion: str
    kind: str
    answer: str
    quote: str

    @property
    def is_met(self) -> bool:
        return self.answer == (NO if self.kind == "exclude" else YES)

    @property
    def is_failed(self) -> bool:
        return self.answer == (YES if self.kind == "exclude" else NO)

    def __str__(self) -> str:
        quote = f" “{self.quote}”" if self.quote else ""
        return f"{self.kind.capitalize()}: {self.criterion} → {self.answer}{quote}"


def from_dicts(stored: Iterable[dict[str, Any]]) -> list[Answer]:
    return [Answer(**one) for one in stored]


def score_of(answers: Sequence[Answer]) -> float:
    """The share of the criteria that are met, with an unclear one as half; halved if one fails."""
    share = sum(1 if a.is_met else 0 if a.is_failed else 0.5 for a in answers) / len(answers)
    return round(share / 2 if any(answer.is_failed for answer in answers) else share, 4)


def found_in(texts: Iterable[str], quote: str) -> str:
    """Give a quotation as the paper has it, or "" if its words don't stand there in a row."""
    if wanted := [_folded(word) for word in _WORD.findall(quote)]:
        for text in texts:
            matches = list(_WORD.finditer(text))
            words = [_folded(match[0]) for match in matches]
            for start, word in enumerate(words):
                if word == wanted[0] and words[start : start + len(wanted)] == wanted:
                    own = text[matches[start].start() : matches[start + len(wanted) - 1].end()]
                    return quote.strip() if quote.strip() in text else own
    return ""


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()
