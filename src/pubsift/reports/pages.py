"""Fills the templates. Everything from a user is escaped."""

from collections.abc import Iterator
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pubsift.wording import count, for_caller, percent

_TEMPLATES = Environment(
    loader=PackageLoader("pubsift.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"count_of": count, "percent": percent, "for_caller": for_caller}


def render(template: str, **values: Any) -> Iterator[str]:
    return _TEMPLATES.get_template(template).generate(**values)
