"""A protocol from its file, and a search from what a user says of it."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any

from pubsift.api.papers import PathLike, as_path, text_of
from pubsift.api.watching import as_day
from pubsift.errors import InputError, UsageError
from pubsift.review.pilot import drawn
from pubsift.review.protocol import Protocol, checked
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.store.sources import METHODS, Search
from pubsift.wording import not_among

_LARGEST_FILE = 1_000_000  # bytes
_LONGEST_NAME, _LONGEST_STRATEGY = 200, 100_000


def read_protocol(path: PathLike) -> Protocol:
    return Protocol.parse(small_text(path, "protocol"), str(path))


def as_protocol(given: Protocol | Mapping[str, Any] | PathLike) -> Protocol:
    if isinstance(given, Protocol):
        return given
    if not isinstance(given, Mapping):
        return read_protocol(given)
    if not (protocol := Protocol(**checked(given))).question:
        raise UsageError("A protocol needs a question. Give one.")
    return protocol


def amend(
    store: Store,
    protocol: Protocol | Mapping[str, Any] | PathLike | None,
    votes: int | None,
    pilot: int | None,
    reviewer: str | None,
) -> None:
    values = {} if protocol is None else asdict(as_protocol(protocol))
    if votes is not None:
        values["votes"] = votes
    given = {name: value for name, value in values.items() if value is not None}
    with store.writing():
        store.protocols.amend(store.reviewer(reviewer), given, drawn(store, pilot))


def small_text(path: PathLike, what: str) -> str:
    try:
        if as_path(path).stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path}: it is over 1 MB, so it is no {what}. Check the name.")
        return text_of(path)
    except OSError as error:
        raise InputError(f"{path}: can't read it: {error.strerror}. Check the name.") from None


def as_search(
    name: str | None, method: str | None, day: date | str | None, strategy: str | None
) -> Search:
    if name and len(name := " ".join(storable(name).split())) > _LONGEST_NAME:
        raise UsageError(f"A source's name may have {_LONGEST_NAME} characters at most.")
    if strategy and len(strategy := storable(strategy).strip()) > _LONGEST_STRATEGY:
        raise UsageError(f"A strategy may have {_LONGEST_STRATEGY:,} characters at most.")
    if method and (method := method.lower().replace("z", "s")) not in METHODS:
        raise UsageError(not_among(method, "method", METHODS))
    searched = None if day is None else str(as_day(day)) if day else ""
    return Search(name, method or None, searched, strategy)
