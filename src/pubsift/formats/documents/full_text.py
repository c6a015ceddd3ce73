"""An article's text by section, whichever format it came in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from pubsift.formats.cleaning.values import clean

Kind = Literal["pdf", "jats", "bioc"]
PassageKind = Literal["text", "caption", "table", "reference"]


@dataclass
class Passage:
    """A paragraph, a caption, a reference, or a table with a row on each line."""

    text: str
    kind: PassageKind = "text"
    page: int | None = None  # of a PDF, from 1


@dataclass
class Section:
    heading: str  # empty for what stands before the first heading
    level: int = 1
    passages: list[Passage] = field(default_factory=list)
    type: str = ""  # what the file says that it is, such as "methods"


@dataclass
class FullText:
    """`doi`, `pmid` and `pmcid` are those that the article gives as its own, or else empty."""

    kind: Kind
    title: str = ""
    doi: str = ""
    pmid: str = ""
    pmcid: str = ""
    front: str = ""  # the authors; of a PDF, the lines of its opening, with the title among them
    pages: int = 0
    sections: list[Section] = field(default_factory=list)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        sections = [
            Section(**one | {"passages": [Passage(**part) for part in one["passages"]]})
            for one in values["sections"]
        ]
        return replace(cls(**values), sections=sections)

    def passages(self) -> Iterator[tuple[Section, Passage]]:
        return ((section, passage) for section in self.sections for passage in section.passages)

    def open_section(self, heading: str, level: int = 1, type: str = "") -> None:
        self.sections.append(Section(clean(heading), level, type=type))

    def add(self, text: str, kind: PassageKind = "text", page: int | None = None) -> None:
        """Add a passage to the last section."""
        rows = map(clean, text.split("\n") if kind == "table" else [text])
        if text := "\n".join(filter(None, rows)):
            if not self.sections:
                self.open_section("")
            self.sections[-1].passages.append(Passage(text, kind, page))
