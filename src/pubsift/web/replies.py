"""What the routes answer. Programs rely on these fields, so add to them and change none."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel

Item = TypeVar("Item")
Piece = tuple[str, int, str]  # text, its shade from -4 to 4, and "include", "exclude" or ""


class Paged(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    size: int


class Entry(BaseModel):
    uid: str
    action: str
    record: int
    reviewer: str
    at: str
    decision: str
    chosen: str
    round: int
    note: str
    tags: list[str]
    reason: str
    settles: bool
    undoes: str | None
    stage: str
    assisted: bool  # the reviewer had seen a language model's answers


class Citation(BaseModel, coerce_numbers_to_str=True):
    number: int
    id: str
    title: str
    abstract: str
    authors: list[str]
    journal: str
    year: int | str | None  # a record made in Python holds what it was given
    volume: str
    issue: str
    pages: str
    retracted: bool
    terms: list[str]
    links: dict[str, str]
    lacks_abstract: bool


class Shaded(BaseModel):
    title: list[Piece]
    abstract: list[Piece]


class Paper(Citation):
    shaded: Shaded
    judgement: Entry | None
    earlier: Entry | None  # at the full text or a topic, the reviewer's judgement of the abstract
    pilot: bool
    topics: dict[str, int | None]  # the reviewer's answers
    designs: dict[str, float]  # probabilities; none until the paper is scored
    likely_designs: list[str]


class Reader(BaseModel):
    name: str
    judged: int


class Encoder(BaseModel):
    name: str
    label: str


class Encoding(BaseModel):
    done: int
    total: int


class Protocol(BaseModel):
    question: str
    include: list[str]
    exclude: list[str]
    reasons: list[str]
    votes: int | None
    pilot: int


class Amendment(BaseModel):
    at: str
    reviewer: str
    text: str


class ProtocolWithHistory(BaseModel):
    protocol: Protocol
    toml: str
    history: list[Amendment]


class Topic(BaseModel):
    name: str
    stage: str  # it names the topic to any route, and outlasts a change of name


class TopicProgress(Topic):
    included: int
    excluded: int
    conflicts: int
    awaiting_vote: int
    unread: int
    may_stop: bool  # by this reviewer's test
    more: int


class Topics(BaseModel):
    items: list[TopicProgress]


class State(BaseModel):
    simple: bool
    protocol: Protocol
    id: str
    usual: str
    named: bool
    last: str
    readers: list[Reader]
    project: str
    reviewer: str
    reviewers: list[str]
    papers: int
    counts: dict[str, int]
    doubts: int
    topic: str
    model: str
    ready_made: list[str]
    words: dict[str, list[str]]
    tags: list[str]
    reasons: list[str]
    encoder: str
    encoders: list[Encoder]
    encoding: Encoding | None
    encoder_fault: str
    language_model: str
    topics: list[Topic]
    removed_topics: list[str]
    model_topics: list[str]  # of the saved model
    designs: dict[str, str]  # with their labels; none if they are turned off
    scoring_designs: Encoding | None


class Next(BaseModel):
    paper: Paper | None
    chosen: str
    preparing: bool
    fault: str
    encoding: Encoding | None
    why: str
    learnt: bool  # false until this order's first fit
    scoring_designs: Encoding | None


class Papers(Paged[Paper]):
    chosen: str
    elsewhere: int
    scoring_designs: Encoding | None


class Judged(BaseModel):
    action: str


class Undone(BaseModel):
    undone: int
    paper: Paper | None
    entry: Entry | None
    remarks: Entry | None  # the one of them that is at a stage, and so has any note
    ticks: list[str]  # the stages of the topics whose ticks it took back


class Past(BaseModel):
    number: int
    title: str
    entry: Entry
    undone: bool
    stands: bool
    topics: list[str]  # that were ticked with it


class Side(Citation):
    source: str


class Pair(BaseModel):
    a: Side
    b: Side
    why: str


class Conflict(BaseModel):
    paper: Paper
    votes: list[Entry]
    settlement: Entry | None
    settlements: list[Entry]
    state: str
    outdated: bool


class Conflicts(Paged[Conflict]):
    open: int
    outdated: int
    agreements: list[str]
    topics: dict[str, int]  # the open conflicts of each topic that has any


class Team(BaseModel):
    papers: int
    included: int
    excluded: int
    conflicts: int
    awaiting_vote: int
    never_read: int
    outdated: int
    readers: list[Reader]


class Aim(BaseModel):
    label: str
    recall: float | None
    missed: int | None
    more: int
    unread: int
    current: bool


class Round(BaseModel):
    round: int
    text: str


class Progress(BaseModel):
    team: Team
    papers: int
    read: int
    found: int
    recall: float
    confidence: float
    p: float
    may_stop: bool
    more: int
    left: int | None
    most_left: int
    verdict: str
    outlook: str
    round: int
    found_at: list[int]
    missed: int | None
    left_range: list[int] | None
    basis: str
    rounds: list[Round]
    aims: list[Aim]
    aims_note: str
    counts: dict[str, int]


class Done(BaseModel):
    pass


class Message(BaseModel):
    message: str


class Uploaded(Message):
    imports: list[int]


class Renamed(Message):
    reviewer: str
    joined: bool


class Import(BaseModel):
    id: int
    name: str
    kind: str
    added: str
    records: int
    judgements: int
    round: int | None
    withdrawn: bool
    source: int | None


class Imports(BaseModel):
    items: list[Import]


class Source(BaseModel):
    id: int
    name: str
    file: str
    method: str
    date: str
    strategy: str
    records: int
    round: int


class Sources(BaseModel):
    items: list[Source]
    methods: list[str]


class Step(BaseModel):
    name: str
    stage: str
    count: int
    text: str


class Stage(BaseModel):
    stage: str
    papers: int
    included: int
    excluded: int
    not_retrieved: int
    conflicts: int
    awaiting_vote: int
    unread: int
    mine: int  # left for this reviewer
    readers: list[Reader]
    agreements: list[str]


class Pilot(BaseModel):
    papers: int
    mine: int
    readers: list[Reader]
    conflicts: int
    agreements: list[str]


class Overview(BaseModel):
    step: Step
    simple: bool
    stages: list[Stage]
    pilot: Pilot | None
    studies_to_check: int
    stopped: bool


class Report(Citation):
    registrations: list[str]


class Suggestion(BaseModel):
    a: Report
    b: Report
    why: str


class Study(BaseModel):
    name: str
    reports: list[Report]


class Studies(BaseModel):
    suggestions: list[Suggestion]
    studies: list[Study]


class Prisma(BaseModel):
    prisma: dict[str, Any]  # as `status --json` has it
    methods: str
