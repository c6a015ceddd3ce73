"""A review's protocol: its question, its criteria, its reasons to exclude, and the votes needed."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pubsift.errors import InputError, UsageError
from pubsift.wording import count, not_among

_LISTS = {"include": "criteria for", "exclude": "criteria against", "reasons": "reasons to exclude"}
_KEYS = ("question", *_LISTS, "votes")
_MOST_VOTES, _MOST_ITEMS, _LONGEST = 9, 50, 2000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Protocol:
    """While `votes` is None, one vote decides, and every reviewer is offered every paper."""

    question: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    votes: int | None = None

    @classmethod
    def parse(cls, toml: str, name: str) -> "Protocol":
        """Read the text of a protocol's file."""
        try:
            values = {key.lower(): value for key, value in tomllib.loads(toml).items()}
            protocol = cls(**checked(values))
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'{name}: this is not TOML: {error}. Write question = "..." and include = '
                '["...", "..."], with straight quotation marks.'
            ) from None
        except UsageError as error:
            raise InputError(f"{name}: {error}") from None
        if not protocol.question:
            raise InputError(f'{name}: it has no question. Add a line such as question = "...".')
        return protocol

    def __str__(self) -> str:
        """Give it as the text of its file."""
        lines = [f"question = {_quoted(self.question)}"]
        for key in _LISTS:
            items = [f"    {_quoted(item)}," for item in getattr(self, key)]
            lines += [f"{key} = [", *items, "]"] if items else [f"{key} = []"]
        if self.votes:
            lines.append(f"votes = {self.votes}")
        return "\n".join(lines) + "\n"

    def differences(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Of these values, give those that it does not have already."""
        own = asdict(self)
        return {key: value for key, value in checked(values).items() if value != own[key]}

    def changes_since(self, old: "Protocol") -> Iterator[str]:
        if self.question != old.question:
            yield f"Set the question: {self.question}" if self.question else "Removed the question"
        for key, name in _LISTS.items():
            before, after = getattr(old, key), getattr(self, key)
            if added := [item for item in after if item not in before]:
                yield f"Added to the {name}: {'; '.join(added)}"
            if removed := [item for item in before if item not in after]:
                yield f"Removed from the {name}: {'; '.join(removed)}"
            if before != after and not added and not removed:
                yield f"Put the {name} in another order"
        if self.votes != old.votes:
            yield f"A paper needs {count(self.votes or 1, 'vote')}"


def checked(values: Mapping[str, Any]) -> dict[str, Any]:
    """Give some of a protocol's values, each as a `Protocol` holds it."""
    tidy: dict[str, Any] = {}
    for key, value in values.items():
        if key == "question":
            tidy[key] = _line(key, value)
        elif key in _LISTS:
            tidy[key] = _list(key, value)
        elif key == "votes":
            tidy[key] = _votes(value)
        else:
            raise UsageError(not_among(key, "part of a protocol", _KEYS))
    return tidy


def _line(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{key} takes text in quotation marks, not {value!r:.60}.")
    if len(text := " ".join(_CONTROLS.sub(" ", value).split())) > _LONGEST:
        raise UsageError(f"{key} has a text of over {_LONGEST:,} characters. Shorten it.")
    return text


def _list(key: str, value: object) -> tuple[str, ...]:
    items = value.splitlines() if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        raise UsageError(f'{key} takes a list such as ["...", "..."], not {value!r:.60}.')
    distinct: dict[str, str] = {}
    for item in items:
        if text := _line(key, item):
            distinct.setdefault(text.casefold(), text)
    if len(distinct) > _MOST_ITEMS:
        raise UsageError(f"{key} has {len(distinct):,} items. Keep {_MOST_ITEMS} at most.")
    return tuple(distinct.values())


def _votes(value: object) -> int | None:
    if value is None:
        return None
    if str(value) not in map(str, range(1, _MOST_VOTES + 1)):
        raise UsageError(f"votes must be a number from 1 to {_MOST_VOTES}, not {value!r:.60}.")
    return int(str(value))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
