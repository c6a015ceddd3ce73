"""PubMed's XML: what efetch answers, the bulk files, and the older MEDLINE sets."""

from collections.abc import Iterator

from pubsift.formats.decoding import Text
from pubsift.formats.fields import RecordMaker
from pubsift.formats.xmlstream import Element, elements, text_of
from pubsift.record import Record

ROOTS = ("PubmedArticleSet", "MedlineCitationSet")


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for citation in elements(text, ["MedlineCitation"]):
        known = {
            "pmid": citation.findtext("PMID"),
            "title": text_of(citation.find("Article/ArticleTitle")),
            "abstract": [
                _section(part) for part in citation.iterfind("Article/Abstract/AbstractText")
            ],
            "language": citation.findtext("Article/Language"),
        }
        yield maker.make(known, {}, citation.sourceline or 0)


def _section(part: Element) -> str:
    label, text = part.get("Label", ""), text_of(part).strip()
    return f"{label}: {text}" if text and label and label != "UNLABELLED" else text
