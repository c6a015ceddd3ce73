"""CSL-JSON, which Zotero and citation processors write."""

from typing import Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, find_year, strip_markup
from pubsift.formats.tagged.tags import find_pmid
from pubsift.record import Record

_FIELDS = {
    "id": "id",
    "PMID": "pmid",
    "DOI": "doi",
    "PMCID": "pmcid",
    "container-title": "journal",
    "volume": "volume",
    "issue": "issue",
    "page": "pages",
    "language": "language",
    "label": "label",
}
_NAMES = {"URL": "url", "ISSN": "issn", "note": "notes"}


def is_item(values: dict[str, Any]) -> bool:
    if "label" in values and "pmid" in values:  # one of our own, with CSL's fields carried along
        return False
    authors = values.get("author")
    has_names = isinstance(authors, list) and any(isinstance(name, dict) for name in authors)
    return has_names or "container-title" in values or isinstance(values.get("issued"), dict)


def record(item: dict[str, Any], line: int, maker: RecordMaker) -> Record:
    known = {ours: item.pop(theirs, None) for theirs, ours in _FIELDS.items()}
    authors, keywords = item.pop("author", None), clean(item.pop("keyword", None))
    notes = [clean(note) for note in str(item.pop("note", None) or "").split("\n") if note.strip()]
    known |= {
        "pmid": known["pmid"] or find_pmid([], [], notes, [clean(item.get("URL"))]),
        "title": strip_markup(clean(item.pop("title", None))),
        "abstract": strip_markup(clean(item.pop("abstract", None))),
        "authors": list(map(_name, authors)) if isinstance(authors, list) else authors,
        "year": find_year(str(item.get("issued"))),
        "keywords": keywords.split(";" if ";" in keywords else ","),
    }
    extra = {_NAMES.get(name, name): value for name, value in item.items()} | {"notes": notes}
    reference_managers.unpack(known, extra)
    return maker.make(known, extra, line)


def _name(author: Any) -> str:
    if not isinstance(author, dict):
        return clean(author)
    family = clean([author.get("non-dropping-particle"), author.get("family")])
    given = clean([author.get("given"), author.get("dropping-particle")])
    return ", ".join(filter(None, [family, given])) or clean(
        author.get("literal") or author.get("name")
    )
