"""The page's routes. Each names its reviewer with `?reviewer=`, and answers in JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field

from pubsift.api.model import READY_MADE
from pubsift.api.project import Project
from pubsift.errors import OutputError, ProjectError, PubsiftError, UsageError
from pubsift.review import importing, shading, team
from pubsift.review.entries import ABSTRACT
from pubsift.review.session import Session
from pubsift.review.store.connection import storable
from pubsift.web import asking, documents, files, protocol, replies, stages, topics, views
from pubsift.wording import not_among

_STATIC = Path(__file__).with_name("static")
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

Offset = Annotated[int, Query(ge=0, le=10**9)]
Line = Annotated[str, Field(max_length=2000)]


class Judgement(BaseModel):
    papers: list[int] = Field(min_length=1, max_length=10_000)
    decision: str | None = None
    chosen: str = "search"
    note: str | None = Field(None, max_length=100_000)
    tags: list[Line] | None = Field(None, max_length=200)
    reason: Line | None = None
    settles: bool = False
    action: str | None = Field(None, max_length=64)
    relevant: list[int] = Field([], max_length=10_000)
    stage: str | None = None
    topic: Line | None = None
    topics: Annotated[list[Line] | dict[Line, int | None], Field(max_length=200)] | None = None
    queue: Line | None = None


class Undo(BaseModel):
    action: Line | None = None
    stage: str | None = None
    topic: Line | None = None


class Duplicate(BaseModel):
    a: int
    b: int
    same: bool


class Rename(BaseModel):
    old: Line
    new: Line


class Withdrawal(BaseModel):
    withdrawn: bool = True


class Settings(BaseModel):
    topic: Line | None = None
    model: str | None = None  # a ready-made one, or "" for none; a path is never taken
    recall: float | None = None
    confidence: float | None = None
    missed: int | None = None
    votes: int | None = None
    encoder: Line | None = None
    include: Line | None = None
    exclude: Line | None = None
    designs: bool | None = None


def application(project: Project, usual_reviewer: str | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    store = project.review.store
    project.review.learn_in_background(usual_reviewer)

    def session(
        reviewer: str | None = None, stage: str = ABSTRACT, topic: str | None = None
    ) -> Session:
        return project.review.session(reviewer or usual_reviewer, stage, topic)

    Own = Annotated[Session, Depends(session)]

    @app.exception_handler(PubsiftError)
    def refuse(_: Request, error: PubsiftError) -> Response:
        stored = isinstance(error, ProjectError | OutputError)
        return JSONResponse({"detail": storable(str(error))}, 507 if stored else 400)

    @app.exception_handler(RequestValidationError)
    def misread(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}."}, 422)

    for path in _STATIC.rglob("*.*"):
        name = path.relative_to(_STATIC).as_posix()
        app.get("/" if name == "index.html" else f"/{name}")(_serving(path))

    @app.get("/api/state")
    def state(own: Own) -> replies.State:
        return views.state(own, usual_reviewer)

    @app.get("/api/next")
    def next_paper(own: Own, only: str | None = None, design: str | None = None) -> replies.Next:
        return views.next_paper(own, only, design)

    @app.get("/api/papers")
    def papers(
        own: Own,
        show: str = "unread",
        q: str = "",
        offset: Offset = 0,
        design: str | None = None,
        sort: str | None = None,
    ) -> replies.Papers:
        return views.papers(own, show, q, offset, design, sort)

    @app.get("/api/papers/{number}")
    def paper(own: Own, number: int) -> replies.Paper:
        return views.paper(own, number)

    @app.post("/api/judgements")
    def judge(own: Own, judgement: Judgement) -> replies.Judged:
        said = judgement.model_dump(exclude={"stage", "topic"})
        return replies.Judged(action=own.at(judgement.stage, judgement.topic).judge(**said))

    @app.post("/api/undo")
    def undo(own: Own, which: Undo, request: Request) -> replies.Undone:
        is_named = which.stage or which.topic or {"stage", "topic"} & request.query_params.keys()
        stage = own.at(which.stage, which.topic).stage if is_named else None
        return views.undone(own, own.undo(which.action, stage), stage)

    @app.get("/api/history")
    def history(own: Own, offset: Offset = 0) -> replies.Paged[replies.Past]:
        return views.history(own, offset)

    @app.get("/api/duplicates")
    def duplicates(
        own: Own,
        show: Literal["doubtful", "merged", "apart"] = "doubtful",
        q: str = "",
        offset: Offset = 0,
    ) -> replies.Paged[replies.Pair]:
        return views.duplicates(own, show, q, offset)

    @app.post("/api/duplicates")
    def settle_duplicate(own: Own, pair: Duplicate) -> replies.Done:
        own.settle_duplicate(pair.a, pair.b, pair.same)
        return replies.Done()

    @app.get("/api/conflicts")
    def conflicts(own: Own, offset: Offset = 0) -> replies.Conflicts:
        return views.conflicts(own, offset)

    @app.get("/api/progress")
    def progress(own: Own, aims: bool = False) -> replies.Progress:
        return views.progress(own, aims)

    @app.post("/api/settings")
    def settings(own: Own, given: Settings) -> replies.State:
        if given.model and given.model not in READY_MADE:
            raise UsageError(not_among(given.model, "ready-made model", READY_MADE))
        project.configure(**given.model_dump(exclude={"include", "exclude"}), reviewer=own.reviewer)
        shading.set_words(own, given.include, given.exclude)
        return views.state(own, usual_reviewer)

    @app.post("/api/reviewers")
    def rename(names: Rename) -> replies.Renamed:
        nonlocal usual_reviewer
        old = store.reviewer(names.old)
        was_usual = bool(usual_reviewer) and store.reviewer(usual_reviewer) == old
        new, joined = team.rename(store, old, names.new)
        if was_usual:
            usual_reviewer = new
        message = f"{old} and {new} are now one reviewer." if joined else f"{old} is now {new}."
        return replies.Renamed(reviewer=new, joined=joined, message=message)

    @app.get("/api/imports")
    def imports() -> replies.Imports:
        return views.imports(store)

    @app.post("/api/imports/{number}")
    def withdraw(number: int, given: Withdrawal) -> replies.Message:
        return replies.Message(message=importing.withdraw(store, number, given.withdrawn))

    @app.get("/api/export")
    def export(what: Annotated[files.Export, Query()]) -> Response:
        return files.export(project, what)

    @app.put("/api/files")
    async def upload(
        own: Own, request: Request, what: Annotated[files.Upload, Query()]
    ) -> replies.Uploaded:
        return await files.take(project, own.reviewer, what, request.stream())

    app.include_router(protocol.router(project, session))
    app.include_router(stages.router(project, session))
    app.include_router(asking.router(project, session))
    app.include_router(topics.router(session))
    app.include_router(documents.router(project))
    return app


def _serving(path: Path) -> Callable[[], Response]:
    return lambda: Response(path.read_bytes(), media_type=_KINDS[path.suffix])
