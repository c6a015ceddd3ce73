"""Settings: their limits, the ranges that tuning searches, and changing them by name."""

import dataclasses
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from pubsift.errors import UsageError
from pubsift.wording import not_among

T = TypeVar("T")

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


class Range(NamedTuple):
    low: float
    high: float
    log: bool = False


Space = dict[str, Range | list[Any]]


def setting(default: T, least: float, most: float) -> T:
    """Declare a number, or a tuple of them, with its limits."""
    return dataclasses.field(default=default, metadata={"limits": (least, most)})


def changed(settings: Any, changes: Mapping[str, Any], model: str) -> Any:
    """Give the settings with some replaced. A value may be text, as on a command line."""
    fields = {field.name: field for field in dataclasses.fields(settings)}
    values = {}
    for given, value in changes.items():
        if (name := given.strip().replace("-", "_")) not in fields:
            raise UsageError(not_among(given, f"setting of the model {model!r}", fields))
        values[name] = _checked(fields[name], value)
    return dataclasses.replace(settings, **values)


def _checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    if field.type is str:
        return str(value).strip()
    text = str(value).strip().lower()
    if field.type is bool or get_origin(field.type) is Literal:
        choices = _BOOLEANS if field.type is bool else {c: c for c in get_args(field.type)}
        if text not in choices:
            raise UsageError(not_among(text, f"value of {field.name}", choices))
        return choices[text]

    least, most = field.metadata["limits"]
    is_list = get_origin(field.type) is tuple
    with suppress(ValueError):
        parts = re.split(r"[,\s]+", text.strip("[](), ")) if is_list else [text]
        numbers = [float(part) if field.type is float else int(part) for part in parts]
        if all(least <= number <= most for number in numbers):
            return tuple(numbers) if is_list else numbers[0]
    kind = "a number" if field.type is float else "whole numbers" if is_list else "a whole number"
    raise UsageError(f"{field.name} must be {kind} from {least:g} to {most:g}, not {text!r}.")
