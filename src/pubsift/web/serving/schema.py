"""The requests and the replies, as the OpenAPI document describes them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from pubsift.sections import SECTION_KINDS


class Limits(BaseModel):
    bytes: int = Field(default=5_000_000, description="In a request's body.")
    papers: int = Field(default=1000, description="In a request.")
    characters: int = Field(
        default=100_000, description="In a paper's title and abstract together."
    )
    fields: int = Field(default=200, description="In a paper.")
    sections: int = Field(default=20_000, description="In all the bodies of a request.")


LIMITS = Limits()


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Section(BaseModel):
    kind: str = Field("", description=f"{', '.join(SECTION_KINDS)}; or else the heading tells it.")
    heading: str = ""
    text: str


class Passage(BaseModel):
    topic: str = Field("", description="From a model with topics.")
    section: str
    heading: str
    text: str
    score: float


class Paper(_Open):
    """A record as in a JSON Lines file. Without a text, it is fetched. Other fields come back."""

    id: str | int | None = None
    pmid: str | int | None = None
    doi: str | None = None
    title: str | None = None
    abstract: str | None = None
    body: str | dict[str, str] | list[Section] | None = Field(
        None, description="The full text: plain, by heading, or as sections."
    )


class ScoreRequest(BaseModel):
    papers: list[
        Paper
        | Annotated[int, Field(description="A PMID.")]
        | Annotated[str, Field(description="A PMID, a DOI, or else a text to score.")]
    ] = Field(
        max_length=LIMITS.papers,
        examples=[[{"title": "A mutation that abolishes binding", "abstract": "..."}, 9298984]],
    )


class ScoredPaper(_Open):
    """The fields that `pubsift rank` writes. With an `error`, those of the verdict are null."""

    id: str
    rank: int | None = Field(description="Among the papers of this request; 1 is the best.")
    score: float | None = Field(description="A probability. With topics, the highest.")
    keep: bool | None = Field(description="With topics, whether any keeps it.")
    unsure: str | None = Field(description="Empty, or why the score may mislead.")
    why: str | None = Field(description="The sentence that raised the score most.")
    kept_for: list[str] = Field([], description="From a model with topics.")
    scores: dict[str, float] = Field({}, description="By topic.")
    whys: dict[str, str] = Field({}, description="By topic.")
    passages: list[Passage] = Field([], description="The best of its body, if it has one.")
    pmid: str | None
    doi: str | None
    title: str
    abstract: str
    error: str = Field("", description="Only for a paper with no score: the cause and a remedy.")
    retry: bool = Field(False, description="With an error: whether a later request may succeed.")


class ScoreReply(BaseModel):
    papers: list[ScoredPaper] = Field(description="In the order of the request.")
    warnings: list[str] = Field([], description="Only if there are any.")


class Settings(BaseModel):
    recall: float | None = Field(description="Null for the cut at the best held-out F1.")
    prevalence: float | None
    keep_unsure: bool
    rules: list[str]


class Info(_Open):
    """The model's card, as `pubsift info --json` prints it, and how this server runs."""

    name: str
    topics: list[str]
    request_limits: Limits
    settings: Settings


class Refusal(BaseModel):
    detail: str = Field(description="The cause and a remedy.")


def request_schemas() -> dict[str, Any]:
    """Give `ScoreRequest` and its parts, as components of the document."""
    schema = ScoreRequest.model_json_schema(ref_template="#/components/schemas/{model}")
    return {**schema.pop("$defs"), "ScoreRequest": schema}
