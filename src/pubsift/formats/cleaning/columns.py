"""The names that databases and screening tools give to fields, and what the user says of them."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pubsift.formats.cleaning.values import whole

NO_COLUMN = "none"
LabelUse = Literal["needed", "checked", "unused"]

# For each field, the names that it goes by, without case or punctuation. The first found is used.
_NAMES = {
    "id": "id recordid key referenceid refid covidence articleid paperid documentid docid uid "
    "nctnumber nctid trialid idinfonctid",
    "pmid": "pmid pubmedid pubmed medlinepmid pmids pubmedidentifier idspmid",
    "doi": "doi doilink digitalobjectidentifier itemdoi",
    "title": "title articletitle primarytitle titleprimary documenttitle papertitle ti t1 "
    "itemtitle studytitle publictitle brieftitle scientifictitle officialtitle",
    "abstract": "abstract abstractnote abstracttext notesabstract abstracts ab n2 briefsummary "
    "summary text",
    "label": "label asreviewlabel labelincluded included finalincluded includedfinal includedlabel "
    "includedflag include relevant isrelevant relevance decision judgement judgment labels class "
    "labelabstractscreening",
    "authors": "authors author authornames authorsprimary authorfullnames authorstring au a1 "
    "authorshipsauthordisplayname authorshipsrawauthorname",
    "journal": "journal sourcetitle journalbook periodicalfull publicationtitle journalname "
    "journaltitle secondarytitle containertitle publicationname jo jf t2 "
    "primarylocationsourcedisplayname pubtitle",
    "year": "year publicationyear publishedyear pubyear yearpublished py y1",
    "volume": "volume vol vl journalvolume bibliovolume",
    "issue": "issue number journalissue biblioissue issuenumber",
    "pages": "pages pagerange page pagination pageinfo",
    "first_page": "firstpage pagestart startpage beginningpage bibliofirstpage",
    "last_page": "lastpage pageend endpage otherpages endingpage bibliolastpage",
    "pmcid": "pmcid pmc",
    "keywords": "keywords authorkeywords keyword manualtags kw",
    "mesh": "mesh meshterms meshheadings",
    "publication_types": "publicationtypes publicationtype documenttype",
    "retracted": "retracted isretracted",
    "sources": "sources",
    "language": "language articlelanguage languageoforiginaldocument lang la",
}
ALIASES = {field: names.split() for field, names in _NAMES.items()}
# In a sheet beside full texts, the columns that may name a paper's file.
FILE_COLUMNS = frozenset("file filename filepath path pdf pdffile xml fulltext document".split())
FIELD_OF = {name: field for field, names in ALIASES.items() for name in names}


@dataclass(frozen=True)
class Export:
    """A table that uses names which mean something else in others. `signs` give it away."""

    signs: str
    names: Mapping[str, str] = dataclasses.field(
        default_factory=dict
    )  # these come before the usual ones
    between_authors: str = ""  # a pattern
    citation: str = ""  # the column that holds journal, year and pages in one line
    sections: str = ""  # the columns that stand in for an abstract


_EXPORTS = (
    # OpenAlex
    Export("displayname publicationyear", {"title": "title displayname"}, r"\|"),
    Export("displayname doi", {"title": "title displayname"}, r"\|"),
    Export("displayname abstract", {"title": "title displayname"}, r"\|"),
    Export("authorshipsauthordisplayname", {"title": "title displayname"}, r"\|"),
    Export("workid source", {"id": "workid", "journal": "source"}, r"\|"),
    # EBSCO
    Export(
        "longdbname contributors",
        {"authors": "contributors", "journal": "source", "year": "publicationdate"},
    ),
    # Publish or Perish
    Export("cites source", {"journal": "source"}, ", "),
    # Springer, which puts nothing between two names
    Export("itemtitle", {}, r"(?<=[a-zß-öø-ž.])(?<!Mc|De|Di|La|Le)(?<!Mac|Van)(?=[A-ZÀ-ÖØ-Þ])"),
    # Embase
    Export("authornames source", citation="source"),
    # Web of Science's workbook
    Export("utuniquewosid", {"publication_types": "documenttype"}),
    # WHO ICTRP and ClinicalTrials.gov
    Export(
        "trialid publictitle",
        {"year": "dateregistration3 dateregistration"},
        sections="scientifictitle condition intervention inclusioncriteria primaryoutcome",
    ),
    Export("nctnumber", {"year": "firstposted"}),
    Export("nctid", {"year": "studyfirstsubmitdate"}),
)
_NO_EXPORT = Export("")


def export_with(names: Sequence[str]) -> Export:
    present = set(map(plain, names))
    return next((e for e in _EXPORTS if present.issuperset(e.signs.split())), _NO_EXPORT)


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file, where detection can't tell.

    `labels` is what to do about a value that is no label: "needed" refuses it, "unused" keeps it
    as text, and "checked" refuses it only in a column that also holds real labels.
    """

    title_column: str | None = None
    abstract_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    labels: LabelUse = "checked"
    topics_column: str | None = None  # it lists each paper's topics
    topic_columns: tuple[str, ...] = ()  # each holds one topic's labels
    full_text: bool = False  # fetch the bodies of the open-access papers
    beside_full_texts: bool = False  # so a row needs only a file's name or an id

    @property
    def with_topics(self) -> list[str]:
        """The columns that say which topics a paper has. They are kept as unknown fields."""
        return [self.topics_column] if self.topics_column else list(self.topic_columns)

    @property
    def columns(self) -> dict[str, str]:
        named = {"title": self.title_column, "abstract": self.abstract_column}
        named["label"] = self.label_column
        return {field: name for field, name in named.items() if name}

    def header_merit(self, names: Sequence[str]) -> int:
        """Count the known names, if any is one that a paper can be read from."""
        found = self.match(names)
        if found.keys().isdisjoint(("title", "abstract", "pmid", "doi")):
            names_files = found.keys() & {"id", "pmcid"} or FILE_COLUMNS & set(map(plain, names))
            return 2 if self.beside_full_texts and names_files and len(names) > 1 else 0
        if len(found) == 1 and not self.columns and _is_tally(names):
            return 0
        return len(found) + sum(plain(name) in FIELD_OF for name in set(names) - {*found.values()})

    def match(self, names: Sequence[str]) -> dict[str, str]:
        """Give, for each field that is there, the name that holds it."""
        if taken := set(map(plain, self.with_topics)):
            names = [name for name in names if plain(name) not in taken]
        by_plain = {plain(name): name for name in reversed(names) if name}
        found = {}
        for field, wanted in self.columns.items():
            if name := (wanted if wanted in names else by_plain.get(plain(wanted))):
                found[field] = name
        own_names = export_with(names).names
        for field, aliases in ALIASES.items():
            if field not in self.columns:
                aliases = [*own_names.get(field, "").split(), *aliases]
                options = [field] if field in names else [by_plain.get(a) for a in aliases]
                if name := next((n for n in options if n and n not in found.values()), None):
                    found[field] = name
        return found


def files_named_in(values: Mapping[str, object]) -> list[str]:
    return [whole(value) for name, value in values.items() if plain(name) in FILE_COLUMNS]


def _is_tally(cells: Sequence[str]) -> bool:
    """A search's log has rows such as "PubMed,1200", which are no header."""
    return "pubmed" in map(plain, cells) and any(plain(cell).isdecimal() for cell in cells)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
