"""The routes that document a review: its protocol and its sources."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from pubsift.api.project import Project
from pubsift.review import pilot
from pubsift.review.session import Session
from pubsift.review.store import Store
from pubsift.review.store.sources import METHODS
from pubsift.web import replies, views


class Amendment(BaseModel, extra="forbid"):
    question: str = ""
    include: list[str] = []
    exclude: list[str] = []
    reasons: list[str] = []
    votes: int | None = None
    pilot: int | None = None


class Search(BaseModel, extra="forbid"):
    name: str | None = None
    method: str | None = None
    date: str | None = None
    strategy: str | None = None


def router(project: Project, session: Callable[..., Session]) -> APIRouter:
    routes, store = APIRouter(prefix="/api"), project.review.store
    Own = Annotated[Session, Depends(session)]

    @routes.get("/protocol")
    def protocol() -> replies.ProtocolWithHistory:
        return _with_history(store)

    @routes.post("/protocol")
    def amend(own: Own, given: Amendment) -> replies.ProtocolWithHistory:
        values = given.model_dump(exclude_unset=True, exclude={"pilot"})
        with store.writing():
            store.protocols.amend(own.reviewer, values, pilot.drawn(store, given.pilot))
        return _with_history(store)

    @routes.get("/sources")
    def sources() -> replies.Sources:
        items = [replies.Source(**vars(one)) for one in project.sources()]
        return replies.Sources(items=items, methods=list(METHODS))

    @routes.post("/sources/{number}")
    def describe(number: int, given: Search) -> replies.Source:
        line = project.describe(
            number, source=given.name, method=given.method, date=given.date, strategy=given.strategy
        )
        return replies.Source(**vars(line))

    return routes


def _with_history(store: Store) -> replies.ProtocolWithHistory:
    history = [replies.Amendment(**vars(one)) for one in store.protocols.history()]
    return replies.ProtocolWithHistory(
        protocol=views.protocol(store), toml=str(store.protocols.current), history=history[::-1]
    )
