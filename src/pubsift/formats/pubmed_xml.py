"""PubMed's XML: what efetch answers, the bulk files, and the older MEDLINE sets."""

import logging
from collections.abc import Iterator
from typing import Any

from pubsift.formats.decoding import Text
from pubsift.formats.fields import RecordMaker
from pubsift.formats.tagged import one_or_many
from pubsift.formats.values import clean
from pubsift.formats.xmlstream import Element, elements, text_of
from pubsift.record import Record
from pubsift.wording import count

log = logging.getLogger(__name__)

ROOTS = (
    "PubmedArticleSet",
    "PubmedBookArticleSet",
    "MedlineCitationSet",
    "PubmedArticle",
    "PubmedBookArticle",
)


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    is_old = "<MedlineCitationSet" in text.head[:2000]
    entries = ["MedlineCitation"] if is_old else ["PubmedArticle", "PubmedBookArticle"]
    deleted = 0
    for entry in elements(text, [*entries, "DeleteCitation", "DeleteDocument"]):
        if entry.tag.startswith("Delete"):
            deleted += len(entry.findall("PMID"))
        else:
            yield _record(entry, maker)
    if deleted:
        log.warning(
            "%s also lists %s; those are no records.", text.name, count(deleted, "deleted PMID")
        )


def _record(entry: Element, maker: RecordMaker) -> Record:
    citation = next(entry.iterchildren("MedlineCitation", "BookDocument"), entry)
    article = next(citation.iterchildren("Article"), citation)  # a book has no such level

    def first(*paths: str) -> str:
        return next(filter(None, (text_of(article.find(path)).strip() for path in paths)), "")

    def every(parent: Element, path: str) -> list[str]:
        return [clean(text_of(element)) for element in parent.iterfind(path)]

    # By exact path, since each cited paper has such a list too.
    own_ids = entry.xpath("*/ArticleIdList/*")
    ids = {element.get("IdType"): element.text for element in own_ids}
    issue, chapter = "Journal/JournalIssue", first("ArticleTitle", "VernacularTitle")
    authors = article.findall("AuthorList/Author") or article.findall("Book/AuthorList/Author")
    known: dict[str, Any] = {
        "pmid": citation.findtext("PMID"),
        "doi": ids.get("doi") or first("ELocationID[@EIdType='doi']"),
        "title": chapter or first("Book/BookTitle"),
        "abstract": _abstract(article.find("Abstract")),
        "authors": [_name(author) for author in authors if author.get("ValidYN") != "N"],
        "journal": first("Journal/Title", "Journal/ISOAbbreviation")
        or (chapter and first("Book/BookTitle")),
        "year": first(f"{issue}/PubDate/Year", f"{issue}/PubDate/MedlineDate", "Book/PubDate/Year"),
        "volume": first(f"{issue}/Volume"),
        "issue": first(f"{issue}/Issue"),
        "pages": first("Pagination/MedlinePgn", "Pagination/StartPage"),
        "pmcid": ids.get("pmc"),
        "keywords": every(citation, "KeywordList/Keyword"),
        "mesh": ["/".join(map(_term, h)) for h in citation.iterfind("MeshHeadingList/MeshHeading")],
        "publication_types": every(article, "PublicationTypeList/PublicationType")
        + every(article, "PublicationType"),
        "language": "; ".join(every(article, "Language")),
        "retracted": bool(citation.findall("CommentsCorrectionsList/*[@RefType='RetractionIn']")),
    }
    version = "".join(citation.xpath("PMID/@Version"))
    affiliations = every(article, "AuthorList/Author/AffiliationInfo/Affiliation")
    extra = {
        "issn": first("Journal/ISSN"),
        "journal_abbreviation": first("Journal/ISOAbbreviation"),
        "publisher": first("Book/Publisher/PublisherName"),
        "address": one_or_many(list(dict.fromkeys(affiliations))),
        "chemicals": one_or_many(every(citation, "ChemicalList/Chemical/NameOfSubstance")),
        "other_abstracts": list(map(_abstract, citation.iterfind("OtherAbstract"))),
        "pmid_version": "" if version == "1" else version,
    }
    return maker.make(known, extra, entry.sourceline or 0)


def _abstract(abstract: Element | None) -> str:
    sections = []
    for part in [] if abstract is None else abstract.iterfind("AbstractText"):
        label, text = part.get("Label", ""), text_of(part).strip()
        sections.append(f"{label}: {text}" if text and label and label != "UNLABELLED" else text)
    return clean(sections)


def _name(author: Element) -> str:
    parts = {child.tag: text_of(child) for child in author if child.tag != "AffiliationInfo"}
    given = parts.get("ForeName") or parts.get("Initials")
    return parts.get("CollectiveName") or ", ".join(filter(None, [parts.get("LastName"), given]))


def _term(name: Element) -> str:
    """Give a descriptor or a qualifier as MEDLINE writes it, with a star on a major topic."""
    return ("*" if name.get("MajorTopicYN") == "Y" else "") + text_of(name)
