"""The reports that are sought and have no file yet, with links by which a librarian finds them."""

from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

from pubsift.record import Record
from pubsift.review import stages
from pubsift.review.entries import FULL_TEXT, IRRELEVANT
from pubsift.review.store import Store

_OPEN_PAGES = "open pages"  # a setting: by paper, an open copy that only a person can download


@dataclass(frozen=True)
class Missing:
    number: int
    record: Record
    links: dict[str, str]  # each address by its name

    def as_request(self) -> Record:
        """Give its citation and its links, and nothing of the review."""
        links = {"url": next(iter(self.links.values()), ""), "links": list(self.links.values())}
        bare = replace(self.record, abstract="", keywords=[], mesh=[], sources=[])
        return replace(bare, extra={"paper": self.number} | links)


def missing_papers(store: Store) -> list[int]:
    """One that has been excluded needs no file. One that was not retrieved may yet be."""
    outcomes, names = store.judgements_at(FULL_TEXT).outcomes(), store.documents.names()
    excluded = {paper for paper, one in outcomes.items() if one.state == IRRELEVANT}
    return [paper for paper in stages.sought(store) if paper not in names and paper not in excluded]


def with_links(store: Store, paper: int) -> Missing:
    record = store.papers.paper(paper)
    search = urlencode({"q": record.title[:300]}, errors="replace")
    links = {
        "Open copy": store.settings.get(_OPEN_PAGES, {}).get(str(paper)),
        "DOI": record.doi and f"https://doi.org/{_in_path(record.doi)}",
        "PMC": record.pmcid and f"https://pmc.ncbi.nlm.nih.gov/articles/{_in_path(record.pmcid)}/",
        "PubMed": record.pmid and f"https://pubmed.ncbi.nlm.nih.gov/{_in_path(record.pmid)}/",
        "Google Scholar": record.title and f"https://scholar.google.com/scholar?{search}",
    }
    if links["Open copy"] == links["DOI"]:
        del links["DOI"]
    return Missing(paper, record, {name: link for name, link in links.items() if link})


def note_open_page(store: Store, paper: int, address: str) -> None:
    if address.startswith(("https://", "http://")):
        with store.writing():
            pages = store.settings.get(_OPEN_PAGES, {})
            store.settings.set(_OPEN_PAGES, pages | {str(paper): address})


def _in_path(identifier: str) -> str:
    return quote(identifier, safe="/()", errors="replace")
