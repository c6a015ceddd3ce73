"""What a paper says of itself besides its text: subject terms, publication types and journal."""

from collections.abc import Mapping, Sequence
from typing import Protocol

Fields = Mapping[str, Sequence[str]]  # the values of each field that the paper has


class Described(Protocol):
    @property
    def mesh(self) -> Sequence[str]: ...
    @property
    def keywords(self) -> Sequence[str]: ...
    @property
    def publication_types(self) -> Sequence[str]: ...
    @property
    def journal(self) -> str: ...


def fields_of(paper: Described) -> Fields:
    """Indexers add publication types, so an indexed paper's are a field of their own."""
    fields = {
        "mesh": [term.partition("/")[0] for term in paper.mesh],  # without the subheading
        "keywords": [term.partition("/")[0] for term in paper.keywords],
        "indexed_types" if paper.mesh else "types": paper.publication_types,
        "journal": [paper.journal] if paper.journal else [],
    }
    return {
        name: sorted({" ".join(value.casefold().split()).strip("*. ") for value in values})
        for name, values in fields.items()
        if values
    }
