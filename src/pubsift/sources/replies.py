"""Reads the JSON of services, in which any part may be null or missing."""

import json
from typing import Any

from pubsift.sources.service import BadReply


def json_object(reply: bytes, needed: str) -> dict[str, Any]:
    """`needed` is a key that every real answer has."""
    try:
        body = json.loads(reply, strict=False)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        is_page = reply.lstrip().startswith(b"<")
        raise BadReply("it sent a web page" if is_page else "the reply was broken")
    if needed not in body:
        raise BadReply("it is overloaded, or it rejected a parameter")
    return body


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any, *keys: str) -> list[dict[str, Any]]:
    found = at(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
