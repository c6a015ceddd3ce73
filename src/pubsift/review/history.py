"""What a reviewer has judged, and what has become of each entry."""

from dataclasses import dataclass
from itertools import islice

from pubsift.review.entries import NOBODY, Entry
from pubsift.review.session import Session


@dataclass(frozen=True)
class Past:
    """An entry of the history, and what has become of it."""

    paper: int
    entry: Entry
    undone: bool
    stands: bool
    topics: list[str]  # that were ticked with it


def history_of(session: Session, offset: int, size: int) -> tuple[list[Past], int]:
    """Give some of the reviewer's entries, the newest first, and the number of all."""
    page, own = [], (session.reviewer, NOBODY)
    with session.store.reading():
        judgements = session.store.judgements_at(session.stage)
        entries = [e for e in judgements.entries if e.reviewer in own and not e.undoes]
        ticks = {
            topic.name: {
                (tick.action, tick.record)
                for tick in session.store.judgements_at(topic.question).entries
                if tick.label
            }
            for topic in session.store.topics
            if topic.question != session.stage
        }
        for entry in islice(reversed(entries), offset, offset + size):
            paper = judgements.paper_of(entry)
            stands = entry in judgements.standing_on(paper)
            if not entry.reviewer and (seen := judgements.seen_by(session.reviewer, paper)):
                stands &= not seen.reviewer
            ticked = [name for name in ticks if (entry.action, entry.record) in ticks[name]]
            page.append(Past(paper, entry, entry.uid in judgements.undone, stands, ticked))
    return page, len(entries)
