"""The routes of `pubsift serve`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from pubsift.api.card import card_of
from pubsift.api.scoring import Scorer, fetched, needs_text
from pubsift.record import Record
from pubsift.web.serving import schema
from pubsift.web.serving.queueing import Queue
from pubsift.web.serving.requests import RefusalOfTooLarge, TooLarge, content_of, papers_in
from pubsift.web.serving.schema import LIMITS

_ROUTES = "POST /score, GET /info and GET /openapi.json"
_USAGE = """\
pubsift scores papers here.

POST /score         {"papers": [9298984, {"title": "...", "abstract": "..."}, "any text"]}
GET  /info          the model's card, and the limits on a request
GET  /openapi.json  both, in full
"""
_REFUSALS = {
    400: "The body is not JSON.",
    401: "The access token is missing or wrong.",
    403: "The request names another host, or comes from another site's page.",
    413: f"Over {LIMITS.bytes:,} bytes, {LIMITS.papers:,} papers or {LIMITS.sections:,} sections; "
    f"or a paper with over {LIMITS.fields:,} fields, or {LIMITS.characters:,} characters in its "
    "title and abstract.",
    415: "The body is compressed.",
    422: "The JSON is not a list of papers.",
}
_FETCHERS = 32
_QUICKLY_READ = 10_000  # bytes, for which a thread would cost more than the reading


def application(scorer: Scorer, has_token: bool = False) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the web.
    app = FastAPI(title="pubsift", version=version("pubsift"), docs_url=None, redoc_url=None)
    # A request that waits for PubMed holds up no other.
    queue, fetching = Queue(scorer), ThreadPoolExecutor(_FETCHERS)
    card = _json(_info(scorer))
    scorer.answer([Record(title="Warming up", abstract="The first paper loads what is lazy.")])

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        is_lost = error.status_code in (404, 405)
        detail = f"There is no such route. Use {_ROUTES}." if is_lost else error.detail
        return JSONResponse({"detail": detail}, error.status_code, error.headers)

    @app.exception_handler(TooLarge)
    async def refuse_unread(*_: object) -> Response:
        return RefusalOfTooLarge()

    @app.get("/", include_in_schema=False)
    async def usage() -> Response:
        return PlainTextResponse(_USAGE)

    @app.get("/info", operation_id="info", response_model=schema.Info)
    async def info() -> Response:
        """Describe the model, and the limits on a request."""
        return Response(card, media_type="application/json")

    @app.post(
        "/score",
        operation_id="score",
        response_model=schema.ScoreReply,
        responses={
            status: {"model": schema.Refusal, "description": text}
            for status, text in _REFUSALS.items()
        },
    )
    async def score(request: Request) -> Response:
        """Score papers, given by PMID or by their text, as `pubsift rank` does."""
        content = await content_of(request)
        if len(content) < _QUICKLY_READ:
            papers = papers_in(content)
        else:
            papers = await asyncio.to_thread(papers_in, content)
        if any(map(needs_text, papers)):
            papers = await asyncio.wrap_future(fetching.submit(fetched, papers))
        answer = await queue.answer(papers)
        warnings = {"warnings": answer.warnings} if answer.warnings else {}
        return Response(_json({"papers": answer.papers} | warnings), media_type="application/json")

    _complete(app.openapi(), has_token)
    return app


def _info(scorer: Scorer) -> dict[str, Any]:
    settings = schema.Settings(
        recall=scorer.recall,
        prevalence=scorer.prevalence,
        keep_unsure=scorer.keep_unsure,
        rules=[rule.text for rule in scorer.rules],
    )
    return card_of(scorer.model).to_dict() | {"request_limits": LIMITS, "settings": settings}


def _complete(document: dict[str, Any], has_token: bool) -> None:
    """Add what FastAPI can't see: the body, which we read ourselves, and the guard's token."""
    document["components"]["schemas"] |= schema.request_schemas()
    body = {"application/json": {"schema": {"$ref": "#/components/schemas/ScoreRequest"}}}
    document["paths"]["/score"]["post"]["requestBody"] = {"required": True, "content": body}
    if has_token:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]


def _json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")
