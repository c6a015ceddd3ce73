"""The routes of the whole review: what to do next, the studies, and the report."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import Response
from pydantic import BaseModel

from pubsift.api.project import Project
from pubsift.review import overview, studies
from pubsift.review.consensus import agreements
from pubsift.review.entries import ABSTRACT, STAGES
from pubsift.review.session import Session
from pubsift.review.store import Store
from pubsift.web import files, replies, views


class Reports(BaseModel):
    a: int
    b: int
    same: bool


def router(project: Project, session: Callable[..., Session]) -> APIRouter:
    routes, store = APIRouter(prefix="/api"), project.review.store
    Own = Annotated[Session, Depends(session)]

    @routes.get("/overview")
    def get_overview(own: Own) -> replies.Overview:
        return replies.Overview(
            step=replies.Step(**vars(overview.next_step(store, own.reviewer))),
            simple=overview.is_simple(store),
            stages=[_stage(own.at(stage)) for stage in STAGES],
            pilot=_pilot(own.at(ABSTRACT)),
            studies_to_check=overview.studies_to_check(store),
            stopped=overview.has_stopped(store),
        )

    @routes.get("/studies")
    def get_studies() -> replies.Studies:
        return _studies(store)

    @routes.post("/studies")
    def group(own: Own, pair: Reports) -> replies.Studies:
        studies.group(store, pair.a, pair.b, pair.same, own.reviewer)
        return _studies(store)

    @routes.get("/prisma")
    def prisma() -> replies.Prisma:
        status = project.status()
        return replies.Prisma(prisma=asdict(status.prisma), methods=status.methods)

    @routes.get("/report")
    @routes.get("/report/{part}")
    def report(part: str = "report.html") -> Response:
        return files.report(project, part)

    return routes


def _stage(session: Session) -> replies.Stage:
    store, stage = session.store, session.stage
    return replies.Stage(
        stage=stage,
        **vars(overview.tally(store, stage)),
        mine=overview.left_in(session.pile()),
        readers=views.readers(store, stage),
        agreements=list(map(str, agreements(overview.outcomes_at(store, stage)))),
    )


def _pilot(session: Session) -> replies.Pilot | None:
    if not (pilot := overview.pilot_of(session.store)):
        return None
    pile = session.pile()
    return replies.Pilot(
        papers=pilot.papers,
        mine=sum(map(pile.is_left, pile.pilot)),
        readers=[replies.Reader(name=name, judged=n) for name, n in pilot.judged.items()],
        conflicts=pilot.conflicts,
        agreements=list(map(str, pilot.agreements)),
    )


def _studies(store: Store) -> replies.Studies:
    def report(number: int) -> replies.Report:
        record = store.papers.paper(number)
        numbers = studies.registrations(record)
        return replies.Report(**views.citation(number, record), registrations=numbers)

    return replies.Studies(
        suggestions=[
            replies.Suggestion(a=report(s.a), b=report(s.b), why=f"Both name {s.registration}.")
            for s in studies.suggestions(store)
        ],
        studies=[
            replies.Study(
                name=studies.study_name(store.papers.paper(group[0])),
                reports=list(map(report, group)),
            )
            for group in studies.studies(store)
        ],
    )
