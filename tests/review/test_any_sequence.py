"""Any sequence of judging, noting, undoing, merging, parting, renaming and copying, beside a model.

In the model a copy is a list of things that were said. One stands unless it was undone, or unless
something else on the same paper was said knowingly in its place.
"""

import itertools
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pubsift import Project, PubsiftError, Record
from pubsift.review.team import rename

# A merged paper shows the longest abstract, which is that of its last title here.
TITLES = ["Aspirin", "Migraine", "Yeast", "Zebrafish"]
RECORDS = {t: Record(id=t, title=t, abstract=f"{t[:3]} " * 9 * n) for n, t in enumerate(TITLES, 1)}
LABELS = {"relevant", "irrelevant"}

places = st.integers(0, 5)
names = st.sampled_from([None, "Ann", "Bob"])
decisions = st.sampled_from(["relevant", "irrelevant", "skip", "unread"])


@dataclass(frozen=True)
class Said:
    action: str
    title: str
    decision: str | None  # None for a note that is no vote
    notes: frozenset
    instead_of: frozenset  # of actions
    is_named: bool
    settles: bool = False


@dataclass
class Copy:
    project: Project
    said: list = field(default_factory=list)
    undone: set = field(default_factory=set)
    reviewer: dict = field(default_factory=dict)  # of each action

    def numbers(self):
        stored = self.project.review.store.papers
        return {stored.record(n).record.title: n for n in range(1, stored.records + 1)}

    def papers(self):
        papers = {}
        for title, number in self.numbers().items():
            papers.setdefault(self.project.paper(number).number, set()).add(title)
        return dict(sorted(papers.items()))

    def groups(self):
        return set(map(frozenset, self.papers().values()))

    def pick(self, place):
        papers = list(self.papers().items())
        return papers[place % len(papers)]

    def standing(self, titles):
        live = [one for one in self.said if one.title in titles and one.action not in self.undone]
        return [one for one in live if not any(one.action in other.instead_of for other in live)]

    def own(self, titles, name):
        standing = (one for one in self.standing(titles) if not one.settles)
        return [one for one in standing if self.reviewer[one.action] == name]

    def history(self):
        return {entry.action: entry for entry in self.project.history() if not entry.undoes}

    def results(self):
        return {
            frozenset(titles): (
                record.extra["review_status"],
                set(re.findall(r"note-\d+", record.extra.get("review_note", ""))),
            )
            for titles, record in zip(self.papers().values(), self.project.records(), strict=True)
        }


def state_of(standing):
    said = {one.decision for one in standing}
    if said >= LABELS:
        return "conflict"
    return next((state for state in ("relevant", "irrelevant", "skip") if state in said), "unread")


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.count, self.new_names = itertools.count(), set()
        self.copies = [Copy(Project(self.path()))]
        self.copies[0].project.add([RECORDS["Migraine"], RECORDS["Yeast"]])

    def teardown(self):
        for copy in self.copies:
            copy.project.close()
        self.folder.cleanup()

    def path(self):
        return Path(self.folder.name, f"{next(self.count)}.pubsift")

    def at(self, place):
        return self.copies[place % len(self.copies)]

    def clone(self, copy):
        project = Project(shutil.copy(copy.project.path, self.path()))
        return Copy(project, copy.said.copy(), copy.undone.copy(), copy.reviewer.copy())

    def say(self, copy, session, number, old, decision, has_note, **facts):
        action = f"note-{next(self.count)}"
        notes = {action} if has_note else {note for one in old for note in one.notes}
        note, settles = action if has_note else None, facts.get("settles", False)
        session.judge([number], decision, "search", note=note, action=action, settles=settles)
        instead_of = frozenset(a for one in old for a in (one.action, *one.instead_of))
        facts = {"decision": decision, "title": max(copy.papers()[number])} | facts
        copy.said.append(Said(action, notes=frozenset(notes), instead_of=instead_of, **facts))
        copy.reviewer[action] = session.reviewer

    @initialize(times=st.integers(0, 2))
    def hand_out(self, times):
        self.copies += [self.clone(self.copies[0]) for _ in range(times)]

    @rule(at=places, title=st.sampled_from(TITLES))
    def add(self, at, title):
        if title not in self.at(at).numbers():
            self.at(at).project.add(RECORDS[title])

    @rule(at=places, paper=places, name=names, decision=decisions, has_note=st.booleans())
    def judge(self, at, paper, name, decision, has_note):
        copy = self.at(at)
        (number, titles), session = copy.pick(paper), copy.project.review.session(name)
        old = copy.own(titles, session.reviewer)
        self.say(copy, session, number, old, decision, has_note, is_named=bool(name))
        assert session.judgement(number).decision == decision

    @rule(at=places, paper=places, name=names)
    def note(self, at, paper, name):
        copy = self.at(at)
        (number, titles), session = copy.pick(paper), copy.project.review.session(name)
        own, before = copy.own(titles, session.reviewer), copy.results()[frozenset(titles)][0]
        votes, state = [one for one in own if one.decision], state_of(own)
        is_vote = votes and state != "conflict"
        old = own if is_vote else [one for one in own if not one.decision]
        self.say(copy, session, number, old, None, True, is_named=bool(name))
        said, entry = copy.said.pop(), copy.project.history()[-1]
        title = next(title for title, n in copy.numbers().items() if n == entry.record)
        assert title in ({one.title for one in own} or {max(titles)})
        copy.said.append(
            Said(**vars(said) | {"title": title, "decision": state if is_vote else None})
        )
        if not any(one.settles for one in copy.standing(titles)):
            assert copy.results()[frozenset(titles)][0] == before

    @rule(at=places, paper=places, decision=st.sampled_from(sorted(LABELS)))
    def settle(self, at, paper, decision):
        copy = self.at(at)
        (number, titles), session = copy.pick(paper), copy.project.review.session("Chair")
        old = [one for one in copy.standing(titles) if one.settles]
        self.say(copy, session, number, old, decision, False, is_named=True, settles=True)
        assert copy.results()[frozenset(titles)][0] == decision

    @rule(at=places, name=names)
    def undo(self, at, name):
        copy = self.at(at)
        reviewer = copy.project.review.session(name).reviewer
        live = [one.action for one in copy.said if one.action not in copy.undone]
        last = [action for action in live if copy.reviewer[action] == reviewer][-1:]
        assert len(copy.project.undo(name)) == len(last)
        copy.undone.update(last)

    @rule(at=places, a=places, b=places)
    def merge(self, at, a, b):
        copy = self.at(at)
        (a, ours), (b, theirs), groups = copy.pick(a), copy.pick(b), copy.groups()
        try:
            copy.project.review.session().settle_duplicate(a, b, True)
        except PubsiftError:
            assert state_of(copy.standing(ours) + copy.standing(theirs)) == "conflict"
        else:
            groups = groups - {frozenset(ours), frozenset(theirs)} | {frozenset(ours | theirs)}
        assert copy.groups() == groups

    @rule(at=places, which=places)
    def part(self, at, which):
        copy = self.at(at)
        if merges := copy.project.review.store.duplicates.merges():
            pair = merges[which % len(merges)]
            copy.project.review.session().settle_duplicate(pair.a, pair.b, False)
            assert copy.project.paper(pair.a).number != copy.project.paper(pair.b).number

    @rule(at=places, which=places, new=st.sampled_from(["Ann", "Cy", "Di"]))
    def rename(self, at, which, new):
        copy = self.at(at)
        if known := sorted(set(copy.reviewer.values()) - {"Chair"}):
            old = known[which % len(known)]
            rename(copy.project.review.store, old, new)
            copy.reviewer |= {action: new for action, name in copy.reviewer.items() if name == old}
            self.new_names.add(new)

    @precondition(lambda self: len(self.copies) < 3)
    @rule(at=places)
    def copy(self, at):
        self.copies.append(self.clone(self.at(at)))

    @precondition(lambda self: len(self.copies) > 1)
    @rule(at=places, step=st.integers(1, 2))
    def merge_copies(self, at, step):
        ours, theirs = self.at(at), self.at(at + min(step, len(self.copies) - 1))
        untouched, mirror = theirs.project.path.read_bytes(), self.clone(theirs)
        with mirror.project:
            self.take(mirror, ours)
            self.take(ours, theirs)
            assert ours.results() == mirror.results()
            for one in ours.said:
                assert not one.is_named or ours.reviewer[one.action] == mirror.reviewer[one.action]
        once = ours.project.path.read_bytes()
        assert ours.project.add(theirs.project).known
        assert (ours.project.path.read_bytes(), theirs.project.path.read_bytes()) == (
            once,
            untouched,
        )

    def take(self, ours, theirs):
        new = [one for one in theirs.said if one not in ours.said]
        me = ours.project.review.session().reviewer
        ours.project.add(theirs.project)
        ours.said += new
        ours.undone |= theirs.undone
        history = ours.history()
        for one in ours.said:
            name = history[one.action].reviewer
            if name not in self.new_names:
                if one in new and not one.is_named:
                    assert name != me
                else:
                    assert name == (theirs if one in new else ours).reviewer[one.action]
            ours.reviewer[one.action] = name

    @invariant()
    def nothing_vanishes_or_changes_hands(self):
        for copy in self.copies:
            assert {a: entry.reviewer for a, entry in copy.history().items()} == copy.reviewer
            for titles, (state, notes) in copy.results().items():
                standing = copy.standing(titles)
                assert notes == {note for one in standing for note in one.notes}
                if not any(one.settles for one in standing):
                    assert state == state_of(standing)


TestTeam = Team.TestCase
TestTeam.settings = settings(max_examples=30, stateful_step_count=40, deadline=None)
