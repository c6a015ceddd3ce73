"""Counts, lists and options as they stand in messages."""

import difflib
import re
from collections.abc import Collection, Sequence

on_command_line = False

# A whole command stays as it is. After a flag may stand one of its values.
_FLAG = re.compile(
    r"(?:pip install|pubsift [a-z]+)(?: [^\s,;]*[^\s,;.:])*? --[a-z-]+"
    r"|(?<![^\s(])--([a-z][a-z-]*)(?: (auto|best|transformer|full_text|TOPIC=FILE|FILE)\b)?"
)
_ARGUMENTS = {"from": "source", "list": "watches", "best-f1": "recall=None"}


def for_caller(text: str) -> str:
    """Messages are written with flags. A Python program gets its arguments' names instead."""
    return text if on_command_line else _FLAG.sub(_as_argument, text)


def _as_argument(found: re.Match[str]) -> str:
    flag, value = found.groups()
    if not flag:
        return found[0]
    name = _ARGUMENTS.get(flag, flag.replace("-", "_"))
    if value == "TOPIC=FILE":
        return f"`{name}={{topic: papers}}`"
    return f'`{name}="{value}"`' if value and value.islower() else f"`{name}`"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def not_among(value: str, what: str, choices: Collection[str]) -> str:
    spellings = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(value).lower(), spellings, n=1)
    hint = f" Did you mean {spellings[close[0]]!r}?" if close else ""
    return f"{value!r} is no {what}.{hint} Use one of: {', '.join(choices)}."


def percent(share: float) -> str:
    """Round to a whole percent, but never so far that 99.6% reads as all or 0.4% as none."""
    whole = round(100 * share)
    if 2 <= whole <= 98 or share in (0, 1):
        return f"{whole}%"
    return f"{100 * share:.2g}%" if whole < 2 else f"{min(100 * share, 99.99):.4g}%"
