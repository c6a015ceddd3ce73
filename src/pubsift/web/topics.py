"""The routes of a project's topics."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from pubsift.review.overview import tally
from pubsift.review.sequence import stopping_for
from pubsift.review.session import Session
from pubsift.web import replies

Names = Annotated[list[str], Field(max_length=1000)]


class Changes(BaseModel, extra="forbid"):
    add: Names = []
    remove: Names = []
    rename: dict[str, str] = Field({}, max_length=1000)


def router(session: Callable[..., Session]) -> APIRouter:
    routes = APIRouter(prefix="/api")
    Own = Annotated[Session, Depends(session)]

    @routes.get("/topics")
    def topics(own: Own) -> replies.Topics:
        store = own.store
        items = [
            replies.TopicProgress(
                name=topic.name,
                stage=topic.question,
                **vars(tally(store, topic.question)),
                may_stop=(test := stopping_for(store, own.reviewer, topic.question)).may_stop,
                more=test.more,
            )
            for topic in store.topics
        ]
        return replies.Topics(items=items)

    @routes.post("/topics")
    def change(own: Own, changes: Changes) -> replies.Done:
        own.store.topics.change(own.reviewer, changes.add, changes.remove, changes.rename)
        return replies.Done()

    return routes
