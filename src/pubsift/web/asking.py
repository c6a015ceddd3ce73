"""The routes of a language model: its set-up, its answers, its accuracy, and the second look."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from pubsift.api.project import Project
from pubsift.errors import UsageError
from pubsift.review.asking import showing
from pubsift.review.asking.accuracy import Accuracy
from pubsift.review.asking.answers import Answer
from pubsift.review.asking.assistance import RANKED_ORDER, accuracy_in, assistance_in, scores_at
from pubsift.review.asking.project_run import ProjectRun, readable_files
from pubsift.review.asking.running import PARALLEL, describe_failures
from pubsift.review.asking.second_look import second_look
from pubsift.review.entries import ABSTRACT, FULL_TEXT, STAGES
from pubsift.review.session import Session
from pubsift.sources.chat import LanguageModel
from pubsift.sources.service import is_loopback
from pubsift.web import replies, views
from pubsift.wording import count


class Start(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000)
    model: str = Field(max_length=2000)
    limit: int | None = Field(None, ge=1, le=10**9)
    agreed: str = ""  # the `notice` that the user has read


class Preference(BaseModel, extra="forbid"):
    sees_first: bool


class Asking(BaseModel):
    url: str
    model: str
    has_criteria: bool
    is_on: bool
    is_busy: bool
    answered: int
    papers: int
    full_texts_answered: int
    full_texts: int
    failures: str
    fault: str
    sees_first: bool
    notice: str = ""  # if there is one, nothing has been started


class Answers(BaseModel):
    model: str
    answers: list[Answer]
    hidden: bool


class Measured(BaseModel):
    model: str
    accuracy: dict[str, Accuracy]  # by stage
    caveat: str


class Doubted(BaseModel):
    paper: replies.Paper
    why: str


class SecondLook(BaseModel):
    items: list[Doubted]


def router(project: Project, session: Callable[..., Session]) -> APIRouter:
    routes, store, asker = APIRouter(prefix="/api"), project.review.store, project.review.asker
    Own = Annotated[Session, Depends(session)]

    @routes.get("/asking")
    def state(own: Own) -> Asking:
        model = store.answers.model
        causes = list(asker.latest.run.failures.values()) if asker.latest and model else []
        return Asking(
            url=model.url if model else "",
            model=model.name if model else "",
            has_criteria=bool(store.protocols.current.question),
            is_on=asker.is_on,
            is_busy=asker.is_busy,
            answered=len(scores_at(store, ABSTRACT)),
            papers=len(store.papers),
            full_texts_answered=len(scores_at(store, FULL_TEXT)),
            full_texts=len(readable_files(store)),
            failures=describe_failures(causes) if causes else "",
            fault=asker.fault,
            sees_first=showing.sees_first(own),
        )

    @routes.post("/asking")
    def start(own: Own, given: Start, request: Request) -> Asking:
        model, old = LanguageModel.at(given.url, given.model), store.answers.model
        # Else whoever has the team's link could have this machine's key sent to any address.
        is_here = bool(request.client and is_loopback(request.client.host))
        if not is_here and (not old or old.url != model.url):
            raise UsageError(
                "A new address can be set only on the machine that runs pubsift: in its own "
                "browser, or with 'pubsift ask'."
            )
        run = ProjectRun(store, model, given.limit, PARALLEL)
        if run.sending.papers and not model.is_local and given.agreed != str(run.sending):
            return state(own).model_copy(update={"notice": str(run.sending)})
        asker.start(run, keeps_asking=model.is_local and not given.limit)
        return state(own)

    @routes.post("/asking/pause")
    def pause(own: Own) -> Asking:
        asker.pause()
        return state(own)

    @routes.delete("/asking")
    def remove(own: Own) -> Asking:
        asker.pause()
        store.answers.remove_model()
        return state(own)

    @routes.post("/asking/preference")
    def prefer(own: Own, given: Preference) -> Asking:
        showing.set_sees_first(own, given.sees_first)
        return state(own)

    @routes.get("/asking/accuracy")
    def accuracy(own: Own) -> Measured:
        caveat, model, part = RANKED_ORDER, store.answers.model, assistance_in(store)
        if part and part.assisted:
            caveat += (
                f" Its answers had been seen before {count(part.assisted, 'vote')}, which may "
                "flatter it."
            )
        return Measured(
            model=model.name if model else "",
            accuracy={stage: accuracy_in(store, stage, own.reviewer) for stage in STAGES},
            caveat=caveat,
        )

    @routes.get("/papers/{number}/answers")
    def answers(own: Own, number: int, unhide: bool = False) -> Answers:
        shown, model = showing.shown_to(own, number, unhide), store.answers.model
        return Answers(
            model=model.name if model else "", answers=shown.answers, hidden=shown.is_hidden
        )

    @routes.get("/second-look")
    def doubted(own: Own) -> SecondLook:
        found = second_look(own)
        return SecondLook(
            items=[Doubted(paper=views.paper(own, d.paper), why=d.why) for d in found]
        )

    return routes
