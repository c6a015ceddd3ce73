"""PubMed's XML: what efetch answers, the bulk files, and the older MEDLINE sets."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import NO_ABSTRACT, clean, split_list
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xml_slices import (
    as_plain,
    attribute,
    every,
    first,
    slices,
    text_in,
    within,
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
# These hold only text, and there are many, so one pattern finds them all at once.
_MESH_NAME = re.compile(r"<([DQ])(?:escriptor|ualifier)Name([^>]*)>([^<]*)")
_MAJOR = re.compile(r"""MajorTopicYN\s*=\s*["']Y""")
_NAME_PART = re.compile(r"<(LastName|ForeName|Initials)\s*>([^<]*)")


class Deletion(NamedTuple):
    pmid: str
    version: str = ""


@dataclass
class Article:
    """A record with only its raw text read, which is all that a scan needs of most.

    Its properties are the fields of `record()`, and are read when asked for.
    """

    pmid: str
    version: str
    title: str
    abstract: str
    _xml: str
    _line: int
    _maker: RecordMaker

    @property
    def mesh(self) -> list[str]:
        """Each descriptor and its qualifiers as MEDLINE writes them: a major topic has a star."""
        start, end = self._xml.find("<MeshHeadingList"), self._xml.find("</MeshHeadingList")
        parts = []
        for kind, attributes, name in _MESH_NAME.findall(self._xml, start, end):
            star = "*" if _MAJOR.search(attributes) else ""
            parts.append((";" if kind == "D" else "/") + star + name)
        return split_list(as_plain("".join(parts)))

    @property
    def publication_types(self) -> list[str]:
        listed = within(self._xml, "PublicationTypeList") or self._xml
        return split_list(_texts(listed, "PublicationType"))

    @property
    def keywords(self) -> list[str]:
        return split_list(_texts(self._xml, "Keyword"))

    @property
    def journal(self) -> str:
        if journal := within(self._xml, "Journal"):
            return clean(text_in(journal, "Title") or text_in(journal, "ISOAbbreviation"))
        return clean(_title(self._xml) and text_in(self._xml, "BookTitle"))

    def record(self) -> Record:
        xml = _without_references(self._xml)
        journal = within(xml, "Journal")
        date, pages = within(journal or xml, "PubDate"), within(xml, "Pagination")
        page_range = text_in(pages, "MedlinePgn")
        ids = {attribute(kind, "IdType"): as_plain(id_) for kind, id_ in every(xml, "ArticleId")}
        people = {attribute(kind, "Type"): names for kind, names in every(xml, "AuthorList")}
        authors = people.get("") or people.get("authors", "")  # a chapter's come after its book's
        known: dict[str, Any] = {
            "pmid": self.pmid,
            "doi": _doi(xml, ids.get("doi", "")),
            "title": self.title,
            "abstract": self.abstract,
            "authors": _names(authors),
            "journal": self.journal,
            "year": text_in(date, "Year") or text_in(date, "MedlineDate"),
            "volume": text_in(journal, "Volume"),
            "issue": text_in(journal, "Issue"),
            "first_page": page_range or text_in(pages, "StartPage"),
            "last_page": "" if page_range else text_in(pages, "EndPage"),
            "pmcid": ids.get("pmc"),
            "keywords": self.keywords,
            "mesh": self.mesh,
            "publication_types": self.publication_types,
            "language": "; ".join(_texts(xml, "Language")),
            "retracted": "true" if re.search("""RefType=["']RetractionIn""", xml) else "",
        }
        addresses = dict.fromkeys(map(clean, dict.fromkeys(_texts(authors, "Affiliation"))))
        others = [_abstract(content) for _, content in every(xml, "OtherAbstract")]
        chemicals = _texts(within(xml, "ChemicalList"), "NameOfSubstance")
        extra = {
            "issn": text_in(journal, "ISSN"),
            "journal_abbreviation": text_in(journal, "ISOAbbreviation"),
            "publisher": "" if journal else text_in(xml, "PublisherName"),
            "editors": _names(people.get("editors", "")),
            "address": one_or_many(list(addresses)),
            "chemicals": one_or_many(list(map(clean, chemicals))),
            "accession_numbers": _texts(within(xml, "DataBankList"), "AccessionNumber"),
            "other_abstracts": [clean(other) for other in others if other != self.abstract],
            "pmid_version": "" if self.version == "1" else self.version,
        }
        return self._maker.make(known, extra, self._line)


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    deleted = 0
    for change in changes(text, maker):
        if isinstance(change, Deletion):
            deleted += 1
        else:
            yield change.record()
    if deleted:
        log.warning(
            "%s also lists %s; those are no records.", text.name, count(deleted, "deleted PMID")
        )


def changes(text: Text, maker: RecordMaker) -> Iterator[Article | Deletion]:
    is_old = "<MedlineCitationSet" in text.head[:2000]
    tags = ["MedlineCitation"] if is_old else ["PubmedArticle", "PubmedBookArticle"]
    for tag, xml, line in slices(text, [*tags, *_DELETIONS]):
        if tag in _DELETIONS:
            for attributes, pmid in every(xml, "PMID"):
                yield Deletion(as_plain(pmid), attribute(attributes, "Version"))
            continue
        attributes, pmid = first(xml, "PMID")
        if xml.find("<CommentsCorrections", 0, xml.find("<PMID")) >= 0:  # then it is a comment's
            attributes = pmid = ""
        title = _title(xml) or text_in(xml, "BookTitle")
        abstract = _abstract(within(xml, "Abstract")) or _other_abstract(xml)
        version = attribute(attributes, "Version")
        yield Article(as_plain(pmid), version, title, abstract, xml, line, maker)


def _texts(xml: str, tag: str) -> list[str]:
    return [as_plain(content) for _, content in every(xml, tag)]


def _without_references(xml: str) -> str:
    start, end = xml.find("<ReferenceList"), xml.rfind("</ReferenceList")
    return xml[:start] + xml[end:] if 0 <= start < end else xml


def _title(xml: str) -> str:
    return text_in(xml, "ArticleTitle") or text_in(xml, "VernacularTitle")


def _abstract(xml: str) -> str:
    sections = []
    for attributes, content in every(xml, "AbstractText"):
        label, text = attribute(attributes, "Label"), as_plain(content)
        sections.append(f"{label}: {text}" if text and label and label != "UNLABELLED" else text)
    return " ".join(sections).strip()


def _other_abstract(xml: str) -> str:
    """Give an abstract that an indexer or the publisher supplied, in English if there is one."""
    others = [
        (attribute(attributes, "Language") not in ("", "eng"), text)
        for attributes, content in every(xml, "OtherAbstract")
        if (text := _abstract(content)) and not NO_ABSTRACT.fullmatch(text)
    ]
    return min(others, key=lambda other: other[0])[1] if others else ""


def _doi(xml: str, listed: str) -> str:
    is_valid = {
        as_plain(content): attribute(attributes, "ValidYN") != "N"
        for attributes, content in every(xml, "ELocationID")
        if attribute(attributes, "EIdType") == "doi"
    }
    return next((doi for doi in [listed, *is_valid] if doi and is_valid.get(doi, True)), "")


def _names(xml: str) -> list[str]:
    return [
        _name(author)
        for attributes, author in every(xml, "Author")
        if attribute(attributes, "ValidYN") != "N"
    ]


def _name(author: str) -> str:
    parts = dict(_NAME_PART.findall(author))
    family, given = parts.get("LastName", ""), parts.get("ForeName") or parts.get("Initials", "")
    if family and given:
        return as_plain(f"{family}, {given}")
    return text_in(author, "CollectiveName") or as_plain(family or given)
