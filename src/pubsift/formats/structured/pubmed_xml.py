"""PubMed's XML: what efetch answers, the bulk files, and the older MEDLINE sets."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xml_nodes import (
    Node,
    Place,
    children,
    entries,
    no_character,
    text_at,
    texts_at,
)
from pubsift.formats.tagged.tags import one_or_many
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
_DELETIONS = ("DeleteCitation", "DeleteDocument")

_TEXT, _LABEL, _VERSION, _MAJOR = map(text_at, (".", "@Label", "@Version", "@MajorTopicYN"))
_BOOK, _PUBLISHER = map(text_at, ("Book/BookTitle", "Book/Publisher/PublisherName"))
_DATE = text_at("(Journal/JournalIssue | Book)/PubDate/*[self::Year or self::MedlineDate]")
_LOCATION = text_at("ELocationID[@EIdType='doi']")
_RETRACTION = text_at("CommentsCorrectionsList/*/@RefType[.='RetractionIn']")
_IS_INVALID = text_at("@ValidYN[.='N']")
_AFFILIATIONS = texts_at("AuthorList/Author/AffiliationInfo/Affiliation")
_KEYWORDS, _LANGUAGES = map(texts_at, ("KeywordList/Keyword", "Language"))
_TYPES = texts_at("PublicationTypeList/PublicationType | PublicationType")
# By exact path, since each cited paper has such a list too.
_DOI, _PMC = (text_at(f"*/ArticleIdList/*[@IdType='{kind}']") for kind in ("doi", "pmc"))


class Deletion(NamedTuple):
    pmid: str


@dataclass
class Article:
    """A record with only its raw text read, which is all that a scan needs of most."""

    pmid: str
    version: str
    title: str
    abstract: str
    _nodes: tuple[Node, Node, Node]
    _place: Place
    _maker: RecordMaker

    def record(self) -> Record:
        try:
            return self._maker.make(*self._fields(), self._place.line)
        except UnicodeError:
            raise no_character(self._maker.name, self._place.line) from None

    def _fields(self) -> tuple[dict[str, Any], dict[str, Any]]:
        entry, citation, article = self._nodes
        journal = article.child("Journal")
        issue, pages = journal.child("JournalIssue"), article.child("Pagination")
        listed = article.child("AuthorList") or article.child("Book").child("AuthorList")
        authors = children(listed, "Author")
        if listed.find_child_by_attribute("Author", "ValidYN", "N"):
            authors = [author for author in authors if not _IS_INVALID(author)]
        abbreviation, book = (
            journal.child_value("ISOAbbreviation"),
            "" if journal else _BOOK(article),
        )
        known = {
            "pmid": self.pmid,
            "doi": _DOI(entry) or _LOCATION(article),
            "title": self.title,
            "abstract": self.abstract,
            "authors": list(map(_name, authors)),
            "journal": _TEXT(journal.child("Title")) or abbreviation or (_title(article) and book),
            "year": _DATE(article),
            "volume": issue.child_value("Volume"),
            "issue": issue.child_value("Issue"),
            "pages": pages.child_value("MedlinePgn").strip() or pages.child_value("StartPage"),
            "pmcid": _PMC(entry),
            "keywords": _KEYWORDS(citation),
            "mesh": list(map(_heading, children(citation.child("MeshHeadingList"), "MeshHeading"))),
            "publication_types": _TYPES(article),
            "language": "; ".join(_LANGUAGES(article)),
            "retracted": "true" if _RETRACTION(citation) else "",
        }
        chemicals = children(citation.child("ChemicalList"), "Chemical")
        extra = {
            "issn": journal.child_value("ISSN").strip(),
            "journal_abbreviation": abbreviation.strip(),
            "publisher": "" if journal else _PUBLISHER(article).strip(),
            "address": one_or_many(
                list(dict.fromkeys(map(clean, dict.fromkeys(_AFFILIATIONS(article)))))
            ),
            "chemicals": one_or_many([clean(c.child_value("NameOfSubstance")) for c in chemicals]),
            "other_abstracts": [clean(_abstract(a)) for a in children(citation, "OtherAbstract")],
            "pmid_version": "" if self.version == "1" else self.version,
        }
        return known, extra


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    deleted = 0
    for entry in changes(text, maker):
        if isinstance(entry, Deletion):
            deleted += 1
        else:
            yield entry.record()
    if deleted:
        log.warning(
            "%s also lists %s; those are no records.", text.name, count(deleted, "deleted PMID")
        )


def changes(text: Text, maker: RecordMaker) -> Iterator[Article | Deletion]:
    is_old = "<MedlineCitationSet" in text.head[:2000]
    tags = ["MedlineCitation"] if is_old else ["PubmedArticle", "PubmedBookArticle"]
    for node, place in entries(text, [*tags, *_DELETIONS]):
        try:
            if node.name() in _DELETIONS:
                yield from (Deletion(_TEXT(p).strip()) for p in children(node, "PMID"))
                continue
            citation = node.child("MedlineCitation") or node.child("BookDocument") or node
            article, pmid = citation.child("Article") or citation, citation.child("PMID")
            title, abstract = (
                _title(article) or _BOOK(article),
                _abstract(article.child("Abstract")),
            )
            nodes = node, citation, article
            yield Article(_TEXT(pmid).strip(), _VERSION(pmid), title, abstract, nodes, place, maker)
        except UnicodeError:
            raise no_character(text.name, place.line) from None


def _title(article: Node) -> str:
    return _TEXT(article.child("ArticleTitle")).strip() or _TEXT(article.child("VernacularTitle"))


def _abstract(abstract: Node) -> str:
    sections = []
    for part in children(abstract, "AbstractText"):
        label, text = _LABEL(part), _TEXT(part).strip()
        sections.append(f"{label}: {text}" if text and label and label != "UNLABELLED" else text)
    return " ".join(sections)


def _name(author: Node) -> str:
    family = author.child_value("LastName")
    given = author.child_value("ForeName") or author.child_value("Initials")
    if family and given:
        return f"{family}, {given}"
    return _TEXT(author.child("CollectiveName")) or family or given


def _heading(heading: Node) -> str:
    """Give a descriptor and its qualifiers as MEDLINE writes them, with a star on a major topic."""
    names = [heading.child("DescriptorName"), *children(heading, "QualifierName")]
    return "/".join([("*" if _MAJOR(name) == "Y" else "") + name.child_value() for name in names])


Entry = Article
