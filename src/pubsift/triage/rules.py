"""The user's rules, which overrule or nudge the model: reading them, and matching papers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from pubsift.entities.mentions import KINDS, mentions
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning.values import clean
from pubsift.record import Record
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.rule_sections import FRONT, FULL_TEXT, Texts, section_named, texts_in
from pubsift.triage.topics import NO_TOPIC, TopicModels
from pubsift.wording import count, not_among, percent

ALWAYS, NEVER, BOOST = "always keep", "never keep", "boost"
FIELDS = ("phrase", "entity", "publication type", "mesh")

_LISTS = {"publication type": "publication_types", "mesh": "mesh"}
_MOST_BOOST = 20
_EXAMPLE = "A rule reads like: always keep phrase two-hybrid"
_TOPIC = re.compile(r"for (.+?) ?: ?((?:always keep|never keep|boost)\b.*)", re.IGNORECASE)
_ACTION = re.compile(r"(always keep|never keep|boost)\b:?(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"(?:if )?({'|'.join(FIELDS)})(?: term\b)?\b ?[:=]?(.*)", re.IGNORECASE)
_QUOTES = "\"'“”"
_IN = r" in (?:the |an? )?(.+?)(?: sections?)?"
_QUOTED_IN = re.compile(rf"[{_QUOTES}](.+?)[{_QUOTES}]{_IN}", re.IGNORECASE)
_PLAIN_IN = re.compile(rf"([^{_QUOTES}].*){_IN}", re.IGNORECASE)
_BETWEEN_WORDS = r"[\s\-‐‑–]+"


@dataclass(frozen=True)
class Rule:
    line: int
    text: str
    action: str
    boost: float  # added to the log-odds
    field: str
    value: str
    topic: str = NO_TOPIC  # the only one that it is for
    section: str = ""  # the only one that it looks in
    # Unquoted, "changes in results" is also a phrase of its own, as it was before sections.
    whole_value: str = ""

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}"

    def is_for(self, topic: str) -> bool:
        return self.topic in (NO_TOPIC, topic)

    def matches(self, record: Record, mentions_in: "Mentions") -> bool:
        if self.field in _LISTS:
            terms = getattr(record, _LISTS[self.field])
            return any(_has_term(term, self.value) for term in terms)
        front = [(record.title, record.abstract)]
        if not self.section:
            return self._is_in(front, self.value, mentions_in)
        if self.whole_value and self._is_in(front, self.whole_value, mentions_in):
            return True
        return self._is_in(texts_in(record, self.section), self.value, mentions_in)

    def _is_in(self, texts: Sequence[Texts], value: str, mentions_in: "Mentions") -> bool:
        pattern = _pattern(value)
        if self.field == "phrase":
            return any(pattern.search(text) for pair in texts for text in pair)
        return any(
            value.lower() == kind if value.lower() in KINDS else pattern.search(name)
            for pair in texts
            for kind, name in mentions_in(pair)
        )


Mentions = Callable[[Texts], list[tuple[str, str]]]  # gives each one's kind and its text


@cache
def _pattern(value: str) -> re.Pattern[str]:
    """Whole words in any case. A hyphen is a space, and * stands for any letters."""
    parts = filter(None, re.split(_BETWEEN_WORDS, value))
    words = (r"\w*".join(map(re.escape, re.split(r"\*+", part))) for part in parts)
    return re.compile(rf"(?<!\w){_BETWEEN_WORDS.join(words)}(?!\w)", re.IGNORECASE)


def parse_rules(lines: Iterable[str], source: str) -> list[Rule]:
    texts = enumerate((clean(re.split(r"(?:^|\s)#", line)[0]) for line in lines), start=1)
    rules = [_rule(text, line, source) for line, text in texts if text]
    if not rules:
        raise InputError(f"{source}: it holds no rule. {_EXAMPLE}")
    return rules


def rules_for(rules: Sequence[Rule], models: TopicModels, topic: str | None) -> list[Rule]:
    """Check the topics that rules name. With `topic`, give only the rules for that one's model."""
    checked = []
    for rule in rules:
        try:
            checked.append(replace(rule, topic=rule.topic and models.find(rule.topic)))
        except UsageError as error:
            raise InputError(f"The rule in line {rule.line}: {error}") from None
    if topic is None:
        return checked
    return [replace(rule, topic=NO_TOPIC) for rule in checked if rule.is_for(models.find(topic))]


def match(
    rules: Sequence[Rule], records: Sequence[Record], vocabulary: Vocabulary
) -> NDArray[np.bool_]:
    """Give a row for each paper, and a column for each rule."""
    matches = np.zeros((len(records), len(rules)), bool)
    for row, record in zip(matches, records if rules else (), strict=False):
        mentions_in = cache(partial(_mentions, record, vocabulary))
        row[:] = [rule.matches(record, mentions_in) for rule in rules]
    return matches


def _mentions(record: Record, vocabulary: Vocabulary, texts: Texts) -> list[tuple[str, str]]:
    is_front = texts == (record.title, record.abstract)
    (document,) = vocabulary.read([record]) if is_front else vocabulary.encode([texts])
    return [
        (mention.kind, text[mention.start : mention.end])
        for (text, _), found in zip(document.sentences, mentions(document), strict=True)
        for mention in found
    ]


def absent_fields(rules: Sequence[Rule], records: Sequence[Record]) -> list[str]:
    warnings = []
    for field, attribute in _LISTS.items():
        lines = [str(rule.line) for rule in rules if rule.field == field]
        without = sum(not getattr(record, attribute) for record in records)
        if lines and without > len(records) / 2:
            warnings.append(
                f"{percent(without / len(records))} of these papers have no "
                f"{'MeSH terms' if field == 'mesh' else field}, so the rules can't match them by "
                f"it (line {', '.join(lines)}). Use a phrase, or an export that has this field."
            )
    for section in dict.fromkeys(rule.section for rule in rules if rule.section):
        if without := sum(not texts_in(record, section) for record in records):
            lines = [str(rule.line) for rule in rules if rule.section == section]
            what = section if section in (FULL_TEXT, *FRONT) else f"section {section!r}"
            lacks_bodies = section not in FRONT and not all(record.body for record in records)
            warnings.append(
                f"{without:,} of {count(len(records), 'paper')} came with no {what}, so the rules "
                f"can't look there (line {', '.join(lines)})."
                + (" --full-text fetches the open-access full texts." if lacks_bodies else "")
            )
    return warnings


def _rule(text: str, line: int, source: str) -> Rule:
    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{source}:{line}: {cause} {_EXAMPLE}")

    named = _TOPIC.match(text)
    topic, rest = (named[1].strip(_QUOTES), named[2]) if named else (NO_TOPIC, text)
    if not (action := _ACTION.match(rest)):
        refuse(not_among(" ".join(rest.split()[:2])[:40], "action", (ALWAYS, NEVER, BOOST)))
    rest, boost = action[2].strip(), 0.0
    if action[1].lower() == BOOST:
        number, _, rest = rest.partition(" ")
        boost = float(number) if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", number) else np.inf
        if abs(boost) > _MOST_BOOST:
            refuse(f"boost takes a number from -{_MOST_BOOST} to {_MOST_BOOST}, not {number!r}.")
    if not (field := _FIELD.match(rest)):
        refuse(not_among(rest.partition(" ")[0].strip(":")[:40], "field", FIELDS))
    value = field[2].strip().strip(_QUOTES)
    section = whole_value = ""
    if field[1].lower() not in _LISTS:
        if quoted := _QUOTED_IN.fullmatch(field[2].strip()):
            value, section = quoted[1], section_named(quoted[2]) or quoted[2].strip(_QUOTES)
        elif (plain := _PLAIN_IN.fullmatch(field[2].strip())) and section_named(plain[2], True):
            whole_value, value, section = value, plain[1], section_named(plain[2])
    if not any(map(str.isalnum, value)):
        refuse(f"the {field[1]} to look for is missing.")
    return Rule(
        line, text, action[1].lower(), boost, field[1].lower(), value, topic, section, whole_value
    )


def _has_term(term: str, wanted: str) -> bool:
    """`Neoplasms` is found in `*Neoplasms/genetics/therapy`, and so is `Neoplasms/therapy`."""
    (heading, *qualifiers), (ours, *needed) = (
        [part.strip(" *").casefold() for part in text.split("/")] for text in (term, wanted)
    )
    return heading == ours and set(needed) <= set(qualifiers)
