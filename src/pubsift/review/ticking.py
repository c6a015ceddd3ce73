"""How a paper's topics and the decision on its abstract follow from each other.

A topic is a kind of relevant paper. So excluding a paper says no to the topics that are still open,
and a yes in a topic's queue passes a paper that is still unread. Both are stored as entries of the
same action, so nothing is inferred later, and one undo takes them all back.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pubsift.errors import UsageError
from pubsift.formats.cleaning.values import parse_label, split_list
from pubsift.review.entries import (
    ABSTRACT,
    BY_TOPIC,
    IRRELEVANT,
    RELEVANT,
    SEARCH,
    TICKED,
    UNREAD,
    Entry,
    is_topic,
)
from pubsift.review.judging import Judgement, entry_for
from pubsift.review.store import Store
from pubsift.review.store.authors import Author

# The names of all the topics that a paper has; or for some topics yes, no, or None for not judged.
Ticks = Iterable[str] | Mapping[str, int | None]

EXCLUDED = "excluded"  # the reason of a no that came with the paper's exclusion
DECISION_FOR = {1: RELEVANT, 0: IRRELEVANT, None: UNREAD}


@dataclass(frozen=True)
class Ticking:
    """What one action says of the topics."""

    decisions: dict[str, str]  # by question
    questions: list[str]  # of all the project's topics
    queue: str  # the question whose queue brought the papers

    @classmethod
    def of(cls, store: Store, ticks: Ticks | None, queue: str) -> "Ticking":
        questions = [topic.question for topic in store.topics]
        if ticks is None:
            return cls({}, questions, queue)
        if not isinstance(ticks, Mapping):
            names = split_list(ticks if isinstance(ticks, str) else list(ticks))
            ticks = dict.fromkeys(questions, 0) | dict.fromkeys(names, 1)
        decisions = {store.topics.find(name).question: _decision(ticks[name]) for name in ticks}
        return cls(decisions, questions, queue)

    def entries(self, store: Store, author: Author, paper: int, said: Judgement) -> Iterator[Entry]:
        """Give the entries of one paper, with that of the question which was asked first."""
        decisions, asked = dict(self.decisions), said.stage
        others = dict.fromkeys([*self.questions, *decisions])
        if is_topic(asked):
            if said.decision:
                yield self._entry(store, author, paper, _bare(said, asked, said.decision))
                decisions[asked] = said.decision
                others.pop(asked, None)
            seen = store.judgements.seen_by(author.name, paper)
            is_open = not (seen and seen.answer) and not said.settles
            passes = is_open and RELEVANT in decisions.values()
            said = replace(said, stage=ABSTRACT, decision=RELEVANT if passes else None)

        is_plain = not decisions and not is_topic(asked)
        if said.decision or is_plain or (said.note, said.tags, said.reason) != (None, None, None):
            yield self._entry(store, author, paper, said)
        for question in others:
            if tick := _tick(store, author, paper, said, question, decisions.get(question)):
                yield self._entry(store, author, paper, tick)

    def _entry(self, store: Store, author: Author, paper: int, said: Judgement) -> Entry:
        """Only the question whose own order brought a paper may count it in its stopping test."""
        if said.stage != self.queue and said.chosen != SEARCH:
            said = replace(said, chosen=TICKED if is_topic(said.stage) else BY_TOPIC)
        return entry_for(store, author, paper, said)


def _tick(
    store: Store, author: Author, paper: int, said: Judgement, question: str, given: str | None
) -> Judgement | None:
    """Give what changes at one topic, beside the decision `said` at a stage."""
    judgements = store.judgements_at(question)
    seen, standing = judgements.seen_by(author.name, paper), judgements.standing_on(paper)
    decides = said.stage == ABSTRACT and said.decision and not said.settles
    is_excluded = decides and said.decision == IRRELEVANT
    if is_excluded and given in (None, IRRELEVANT) and not (seen and seen.answer):
        return _bare(said, question, IRRELEVANT, EXCLUDED)
    if decides and not is_excluded and seen and seen.reason.casefold() == EXCLUDED:
        return _bare(said, question, given or UNREAD)
    own = {e.decision for e in standing if e.reviewer == author.name and not e.settles}
    is_known = not said.settles and (own == {given} or (given == UNREAD and not seen))
    return _bare(said, question, given) if given and not is_known else None


def _bare(said: Judgement, question: str, decision: str, reason: str = "") -> Judgement:
    """Notes, tags and reasons stay with the abstract."""
    return replace(said, stage=question, decision=decision, note="", tags=(), reason=reason)


def _decision(value: object) -> str:
    try:
        return DECISION_FOR[parse_label(value)]
    except ValueError:
        raise UsageError(
            f"{value!r:.40} is no answer for a topic. Give 1, 0, or None for not judged."
        ) from None
