"""Which words of a paper a reviewer sees coloured: the telling ones, and their own."""

from pubsift.record import Record
from pubsift.review.entries import is_topic
from pubsift.review.order import highlights
from pubsift.review.order.highlights import Piece
from pubsift.review.session import Session


def shade(session: Session, paper: int, record: Record) -> tuple[list[Piece], list[Piece]]:
    """Cut the title and the abstract into pieces, each with its shade."""
    prior, words = session.review.queue.prior, words_of(session)
    topic = session.store.topics.find(session.stage).name if is_topic(session.stage) else ""
    saved = prior.model_for(paper, topic) if prior else None
    telling = highlights.telling_words(record, session.learnt(), saved)
    return highlights.pieces(record, telling, words["include"], words["exclude"])


def words_of(session: Session) -> dict[str, list[str]]:
    """Give the reviewer's own words for inclusion and exclusion."""
    none: dict[str, list[str]] = {"include": [], "exclude": []}
    return dict(session.store.settings.get(f"words of {session.reviewer}", none))


def set_words(session: Session, include: str | None, exclude: str | None) -> None:
    given = {"include": include, "exclude": exclude}
    lists = {k: highlights.word_list(text) for k, text in given.items() if text is not None}
    if lists:
        session.store.settings.set(f"words of {session.reviewer}", words_of(session) | lists)
