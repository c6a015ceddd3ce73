"""A paper's answers are hidden from a reviewer until they have judged it, or choose to look.

Each showing is noted, so a judgement that follows is marked as assisted, even after an undo.
"""

from dataclasses import dataclass

from pubsift.review.asking.answers import Answer
from pubsift.review.asking.prompt import abstract_parts
from pubsift.review.entries import ABSTRACT
from pubsift.review.session import Session
from pubsift.review.store import Store

_SEE_FIRST = "see_answers_first"  # a setting: the keys of those authors


@dataclass(frozen=True)
class Shown:
    answers: list[Answer]
    is_hidden: bool = False  # there are some


def stored_answers(store: Store, paper: int, stage: str) -> list[Answer]:
    if not (prompt := store.answers.prompt):
        return []
    if stage == ABSTRACT:
        return store.answers.get(prompt.digest(abstract_parts(store.papers.paper(paper))))
    file = next(iter(store.documents.of_paper(paper)), None)
    return store.answers.get(prompt.digest(file.digest)) if file else []


def shown_to(session: Session, paper: int, unhide: bool = False) -> Shown:
    store, paper = session.store, session.store.papers.paper_of(paper)
    if not (answers := stored_answers(store, paper, session.stage)):
        return Shown([])
    if not store.answers.were_shown(session.reviewer, session.stage, paper):
        own = session.judgement(paper)
        if not (unhide or (own and own.answer) or sees_first(session)):
            return Shown([], is_hidden=True)
        store.answers.note_shown(_author(session), session.stage, paper)
    return Shown(answers)


def sees_first(session: Session) -> bool:
    return not _keys(session).isdisjoint(session.store.settings.get(_SEE_FIRST, []))


def set_sees_first(session: Session, wanted: bool) -> None:
    settings = session.store.settings
    with session.store.writing():
        others = [key for key in settings.get(_SEE_FIRST, []) if key not in _keys(session)]
        settings.set(_SEE_FIRST, [*others, _author(session)] if wanted else others)


def _keys(session: Session) -> set[str]:
    authors = session.store.authors.all()
    return {key for key, author in authors.items() if author.name == session.reviewer}


def _author(session: Session) -> str:
    return min(_keys(session), default="") or session.store.authors.writer(session.reviewer).key
