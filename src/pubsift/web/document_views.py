"""The replies about full texts, and what shapes them."""

import itertools
import os
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from pubsift.review import retractions, stages
from pubsift.review.documents import attaching, missing, passages
from pubsift.review.documents.passages import Pointer
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.store.documents import Attachment

Item = TypeVar("Item")

_PAGE = 50


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    size: int = _PAGE


class Cited(BaseModel, coerce_numbers_to_str=True):
    number: int
    title: str
    byline: str
    year: int | str | None
    doi: str | None
    pmid: str | None
    retracted: bool


class Document(BaseModel):
    number: int
    name: str
    kind: str
    size: int
    pages: int
    has_text: bool
    warning: str
    paper: int | None
    matched_by: str
    origin: str
    added: str


class File(BaseModel):
    name: str
    state: str
    message: str
    document: Document | None
    paper: Cited | None


class Taken(BaseModel):
    message: str
    files: list[File]


class Question(BaseModel):
    document: Document
    title: str
    why: str
    candidates: list[Cited]


class Passage(BaseModel):
    number: int
    kind: str
    text: str
    page: int | None


class Section(BaseModel):
    heading: str
    level: int
    passages: list[Passage]


class Criterion(BaseModel):
    kind: str
    text: str
    passages: list[Pointer]


class Reading(BaseModel):
    document: Document
    title: str
    sections: list[Section]
    criteria: list[Criterion]


class Link(BaseModel):
    name: str
    url: str


class PaperDocuments(BaseModel):
    documents: list[Document]
    links: list[Link]


class Wanted(BaseModel):
    paper: Cited
    links: list[Link]


class Overview(BaseModel):
    sought: int
    with_text: int
    waiting: int
    retracted: list[Cited]
    missing: Page[Wanted]


def document(one: Attachment) -> Document:
    return Document(**vars(one), warning="" if one.has_text else attaching.SCANNED)


def taken(store: Store, attached: attaching.Attached, folder: Path) -> Taken:
    """`folder` is where the upload lay, which is no part of its name."""
    files = [
        File(
            name=storable(one.name),
            state=one.state,
            message=storable(one.message.replace(f"{folder}{os.sep}", "")),
            document=document(one.document) if one.document else None,
            paper=_cited(store, one.document.paper)
            if one.document and one.document.paper
            else None,
        )
        for one in attached.files
    ]
    return Taken(
        message=files[0].message if len(files) == 1 else storable(str(attached)), files=files
    )


def questions(store: Store, offset: int) -> Page[Question]:
    waiting, total = attaching.waiting(store, offset, _PAGE)
    items = [
        Question(
            document=document(one.document),
            title=one.title,
            why=one.why,
            candidates=[_cited(store, paper) for paper in one.candidates],
        )
        for one in waiting
    ]
    return Page(items=items, total=total)


def reading(store: Store, one: Attachment) -> Reading:
    text, numbers = store.documents.full_text(one.number), itertools.count()
    criteria = passages.criteria_of(store.protocols.current)
    pointers = passages.pointers(text, [words for _, words in criteria])
    return Reading(
        document=document(one),
        title=text.title,
        sections=[
            Section(
                heading=section.heading,
                level=section.level,
                passages=[Passage(number=next(numbers), **vars(p)) for p in section.passages],
            )
            for section in text.sections
        ],
        criteria=[
            Criterion(kind=kind, text=words, passages=found)
            for (kind, words), found in zip(criteria, pointers, strict=True)
        ],
    )


def of_paper(store: Store, paper: int) -> PaperDocuments:
    documents = list(map(document, store.documents.of_paper(paper)))
    return PaperDocuments(documents=documents, links=_links(store, paper))


def overview(store: Store, offset: int) -> Overview:
    sought, lacking = stages.sought(store), missing.missing_papers(store)
    wanted = [
        Wanted(paper=_cited(store, paper), links=_links(store, paper))
        for paper in lacking[offset : offset + _PAGE]
    ]
    return Overview(
        sought=len(sought),
        with_text=len(store.documents.names().keys() & sought),
        waiting=sum(not one.paper for one in store.documents.all()),
        retracted=[_cited(store, paper) for paper in retractions.retracted(store)],
        missing=Page(items=wanted, total=len(lacking)),
    )


def _links(store: Store, paper: int) -> list[Link]:
    links = missing.with_links(store, paper).links
    return [Link(name=name, url=url) for name, url in links.items()]


def _cited(store: Store, paper: int) -> Cited:
    record = store.papers.paper(paper)
    byline = " and ".join([*record.authors[:1], "others"] if record.authors[2:] else record.authors)
    return Cited(
        number=paper,
        title=record.title or record.id,
        byline=byline,
        year=record.year,
        doi=record.doi,
        pmid=record.pmid,
        retracted=record.retracted,
    )
