"""Counts and lists as they stand in messages."""

import difflib
from collections.abc import Collection, Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def not_among(value: str, what: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(str(value).lower(), list(choices), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"{value!r} is no {what}.{hint} Use one of: {', '.join(choices)}."


def percent(share: float) -> str:
    """Round to a whole percent, but never so far that 99.6% reads as all or 0.4% as none."""
    whole = round(100 * share)
    if 2 <= whole <= 98 or share in (0, 1):
        return f"{whole}%"
    return f"{100 * share:.2g}%" if whole < 2 else f"{min(100 * share, 99.99):.4g}%"
