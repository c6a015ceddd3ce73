"""The routes of full texts and of citation searching.

No document reaches the browser in a form that it would run: its text is JSON, a PDF's pages are
pictures, and the file itself is only ever a download.
"""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel

from pubsift.api.project import Project
from pubsift.errors import UsageError
from pubsift.formats.documents import pdf
from pubsift.review.documents import attaching
from pubsift.web import document_views as views
from pubsift.web import files
from pubsift.web.jobs import Job, Runner
from pubsift.web.replies import Message

Offset = Annotated[int, Query(ge=0, le=10**9)]


class Placement(BaseModel):
    paper: int | None


class Directions(BaseModel):
    backward: bool = True
    forward: bool = True


def router(project: Project) -> APIRouter:
    routes, store, texts = APIRouter(prefix="/api"), project.review.store, project.full_texts
    fetching, chasing = Runner(), Runner()

    @routes.put("/documents")
    async def upload(request: Request, name: str, paper: int | None = None) -> views.Taken:
        def take(path: Path) -> views.Taken:
            return views.taken(store, texts.add(path, paper=paper), path.parent)

        return await files.received(name, request.stream(), take)

    @routes.get("/documents/waiting")
    def waiting(offset: Offset = 0) -> views.Page[views.Question]:
        return views.questions(store, offset)

    @routes.get("/documents/{number}")
    def read(number: int) -> views.Reading:
        return views.reading(store, store.documents.get(number))

    @routes.post("/documents/{number}")
    def place(number: int, given: Placement) -> views.Document:
        return views.document(texts.place(number, given.paper))

    @routes.delete("/documents/{number}")
    def remove(number: int) -> Message:
        return Message(message=f"Removed {attaching.remove(store, number).name}.")

    @routes.get("/documents/{number}/pages/{page}")
    def picture(
        number: int, page: int, width: Annotated[int, Query(ge=200, le=2400)] = 1200
    ) -> Response:
        one = store.documents.get(number)
        if not 1 <= page <= one.pages:
            raise UsageError(f"{one.name} has no page {page}.")
        content = pdf.picture(texts.content(number), one.name, page, width)
        return Response(content, media_type="image/png")

    @routes.get("/documents/{number}/file")
    def download(number: int) -> Response:
        one = store.documents.get(number)
        content, name = texts.content(number), one.name
        suffix = ".pdf" if one.kind == "pdf" else ".json" if name.endswith(".json") else ".xml"
        name += "" if name.lower().endswith(suffix) else suffix  # so that it never opens as HTML
        headers = {
            "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}",
            "Content-Security-Policy": "sandbox; default-src 'none'",
        }
        kind = "application/pdf" if one.kind == "pdf" else "application/octet-stream"
        return Response(content, headers=headers, media_type=kind)

    @routes.get("/papers/{number}/documents")
    def of_paper(number: int) -> views.PaperDocuments:
        return views.of_paper(store, store.papers.paper_of(number))

    @routes.get("/full-texts")
    def overview(offset: Offset = 0) -> views.Overview:
        return views.overview(store, offset)

    @routes.get("/full-texts/missing.csv")
    def missing() -> Response:
        name = f"{project.path.stem}-missing.csv"
        return files.sent(name, lambda path: texts.missing(path, format="csv"))

    @routes.post("/full-texts/fetch")
    def fetch() -> Job:
        return fetching.start(lambda listener: texts.fetch(progress=listener))

    @routes.get("/full-texts/fetch")
    def fetched() -> Job:
        return fetching.job

    @routes.post("/chase")
    def chase(given: Directions) -> Job:
        return chasing.start(lambda listener: project.chase(**dict(given), progress=listener))

    @routes.get("/chase")
    def chased() -> Job:
        return chasing.job

    return routes
