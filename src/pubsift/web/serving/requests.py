"""Reads a request's papers, and refuses what is too large before it has all arrived."""

import asyncio
import codecs
from contextlib import suppress

from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from pubsift.api.scoring import Paper, paper_of
from pubsift.errors import InputError
from pubsift.record import Record
from pubsift.web.serving.schema import LIMITS
from pubsift.wording import some

_EXAMPLE = 'Send JSON such as {"papers": [9298984, {"title": "...", "abstract": "..."}]}.'
_LINGER = 2.0  # seconds


class TooLarge(Exception):
    pass


class RefusalOfTooLarge(JSONResponse):
    """Many clients read nothing until they have sent all, and lose the reply if we hang up first.

    So what follows is thrown away for a moment, and only then is the connection closed.
    """

    def __init__(self) -> None:
        cause = f"The request has more than {LIMITS.bytes:,} bytes. Send fewer papers at once."
        super().__init__({"detail": cause}, 413, {"Connection": "close"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 413, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


async def content_of(request: Request) -> bytes:
    """Any Content-Type will do, since `curl -d` calls everything a form."""
    if int(request.headers.get("content-length", 0)) > LIMITS.bytes:
        raise TooLarge
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(415, "The body is compressed. Send it as plain JSON.")
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > LIMITS.bytes:
                raise TooLarge
    except ClientDisconnect:
        raise HTTPException(400, "The body broke off. Send it again.") from None
    return bytes(content)


def papers_in(content: bytes) -> list[Paper]:
    try:
        body = from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8: {error}. {_EXAMPLE}") from None
    if not isinstance(body, dict) or not isinstance(given := body.get("papers"), list):
        raise HTTPException(422, f'The body has no list named "papers". {_EXAMPLE}')
    if others := [f"{name!r:.40}" for name in body if name != "papers"]:
        raise HTTPException(
            422,
            f'A request takes only "papers", not {some(others)}. The recall, the rules and the '
            "topic are options of 'pubsift serve'.",
        )
    _check_numbers(given)
    try:
        return [_within_limit(paper_of(one, place), place) for place, one in enumerate(given)]
    except InputError as error:
        raise HTTPException(422, str(error)) from None


def _check_numbers(given: list[object]) -> None:
    """Each field and section costs time to read, so they are counted before any is."""
    if len(given) > LIMITS.papers:
        raise HTTPException(
            413, f"The request has {len(given):,} papers. Send at most {LIMITS.papers:,} at once."
        )
    sections = 0
    for place, paper in enumerate(given):
        if not isinstance(paper, dict):
            continue
        if len(paper) > LIMITS.fields:
            raise HTTPException(
                413,
                f"papers[{place}] has {len(paper):,} fields. Send at most {LIMITS.fields:,}, or "
                "put your own in one object.",
            )
        sections += len(body) if isinstance(body := paper.get("body"), list | dict) else 0
    if sections > LIMITS.sections:
        raise HTTPException(
            413,
            f"The bodies have {sections:,} sections. Send at most {LIMITS.sections:,} at once.",
        )


def _within_limit(paper: Paper, place: int) -> Paper:
    if isinstance(paper, Record) and len(paper.title) + len(paper.abstract) > LIMITS.characters:
        raise HTTPException(
            413,
            f"papers[{place}] has more than {LIMITS.characters:,} characters in its title and "
            "abstract. Shorten them.",
        )
    return paper
