"""Files that come from the page, and files that go to it."""

import os
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeVar

from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect

from pubsift.api.papers import Input
from pubsift.api.project import Project
from pubsift.api.reporting import report_of
from pubsift.errors import InputError, OutputError, PubsiftError, UsageError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.writing import format_for
from pubsift.progress import hearing_warnings
from pubsift.reports.status import PARTS
from pubsift.review.entries import ABSTRACT
from pubsift.review.store.connection import storable
from pubsift.web.replies import Uploaded
from pubsift.wording import not_among

T = TypeVar("T")

_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class Upload(BaseModel):
    name: str
    kind: Literal["papers", "relevant", "irrelevant"] = "papers"
    whose: str | None = None
    source: str | None = None
    method: str | None = None
    date: str | None = None
    strategy: str | None = None
    title_column: str | None = None
    abstract_column: str | None = None
    label_column: str | None = None
    topics_column: str | None = None


class Export(BaseModel):
    format: str = "csv"
    decision: str = "all"
    stage: str = ABSTRACT
    topic: str | None = None
    design: str | None = None
    sort: str | None = None
    scores: bool = True


async def take(
    project: Project, reviewer: str, what: Upload, content: AsyncIterator[bytes]
) -> Uploaded:
    """Add papers, a colleague's project, a protocol or a model, and say what came of it."""

    def add(path: Path) -> Uploaded:
        said, imports = _add(project, reviewer, what, path)
        return Uploaded(
            message=storable(said.replace(f"{path.parent}{os.sep}", "")), imports=imports
        )

    return await received(what.name, content, add)


async def received(name: str, content: AsyncIterator[bytes], use: Callable[[Path], T]) -> T:
    """Put an upload in a file of that name for as long as it is in use."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)
    name = name.encode(errors="replace")[-150:].decode(errors="ignore").strip(". ") or "file"
    try:
        with TemporaryDirectory() as folder:
            with (path := Path(folder, name)).open("wb") as file:
                async for block in content:
                    file.write(block)
            try:
                return await run_in_threadpool(use, path)
            except PubsiftError as error:
                raise type(error)(str(error).replace(folder + os.sep, "")) from None
    except ClientDisconnect:
        raise InputError(f"{name}: it did not arrive whole. Drop it again.") from None
    except OSError as error:
        raise OutputError(f"{name}: can't take it in: {error.strerror}. Free some space.") from None


def _add(project: Project, reviewer: str, what: Upload, path: Path) -> tuple[str, list[int]]:
    if path.suffix.lower() == ".toml":
        project.configure(protocol=path, reviewer=reviewer)
        return f"{path.name}: this is now the protocol.", []
    with path.open("rb") as file:
        is_model = file.read(10)[4:] == b'\0\0\0\0{"'
    if is_model:
        project.configure(model=path)
        return f"{path.name}: the order now starts from this model.", []
    given = Input([path], ReadOptions(what.title_column, what.abstract_column, what.label_column))
    with hearing_warnings() as warnings:
        search = what.model_dump(include={"source", "method", "date", "strategy"})
        added = project.add(
            **{**search, what.kind: given}, reviewer=what.whose, topics=what.topics_column or None
        )
    return " ".join([f"{path.name}: {added}", *warnings]), list(added.imports)


def export(project: Project, what: Export) -> Response:
    what.format = format_for(None, what.format)
    parts = [what.stage if what.stage != ABSTRACT else "", what.decision, what.topic, what.design]
    words = re.findall(r"[^\W_]+", " ".join(filter(None, parts)))
    name = f"{project.path.stem}-{'-'.join(words)[:60]}"
    name += ".txt" if what.format == "pmids" else f".{what.format}"
    return sent(name, lambda path: project.export(path, **what.model_dump()))


def report(project: Project, part: str) -> Response:
    if part not in PARTS:
        raise UsageError(not_among(part, "part of the report", PARTS))
    content = report_of(project.review.store, project.status()).part(part)
    response = sent(f"{project.path.stem}-{part}", lambda path: path.write_bytes(content))
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


def sent(name: str, write: Callable[[Path], object]) -> Response:
    folder = TemporaryDirectory()
    try:
        write(path := Path(folder.name, "download"))
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(path, filename=storable(name), background=BackgroundTask(folder.cleanup))
