"""A record's citation in the form in which two databases' versions of it can be compared."""

import re
import unicodedata
from dataclasses import dataclass

from pubsift.formats.cleaning.values import names_other_language, strip_markup
from pubsift.record import Record

_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower()} " for code in range(0x3B1, 0x3CA)
} | {ord(a): b for a, b in zip("øłđßæœı", ["o", "l", "d", "ss", "ae", "oe", "i"], strict=True)}
_WORD = re.compile(r"[^\W\d_]+|\d+")
# What databases add after a title: "[Review] [45 refs]", "[French]", "(Structured abstract)".
_REMARK = re.compile(
    r"\[[^\[\]]{0,300}\]?[\s.]*$"
    r"|\((?:[\w ]{0,12}abstract|review|letter|editorial|author's transl)\)[\s.]*$",
    re.IGNORECASE,
)
# CENTRAL adds the title in its own language, or that language's name.
_ORIGINAL = re.compile(r"<ORIGINAL>|(?<=\]) (?:LA|TO): ")
_ABOUT_THE_PAPER = re.compile(
    r"[\[(]\s*(?:\w+ )?(?:appears? )?in\b|\[see |\[retracted", re.IGNORECASE
)
_NOTICES = {
    "erratum": r"errat(?:um|a)|corrigend(?:um|a)|addendum"
    r"|(?:author |publisher )?corrections?(?= to\b| ?[:.\])]|$)|vol \d+, pg \w+",
    "retraction": r"retraction(?= of\b| notice| note| statement| ?[:.\])]|$)|expression of concern",
    "reply": r"(?:(?:the )?authors?'?s?'? |in )?(?:reply|replies)|authors?'?s?'? respon(?:se|d)"
    r"|(?:in )?response(?= to (?:the )?(?:letter|comment|[\"“'‘]|\w+ et al)| ?[:.\])]|$)",
    "comment": r"(?:editorial |invited )?comment(?:s|ary)?(?= on\b| to\b| ?[:.\])]|$)|re(?=:)"
    r"|letter(?= to the editor| by| regarding| ?:)",
}
# A notice names its kind at the start of its title, or as an afterthought.
_NOTICE = re.compile(
    r"(?:^\W{0,3}|[:.?(\[—–-]\s{0,2})(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _NOTICES.items())
    + r")(?!\w)",
    re.IGNORECASE,
)
_TYPES = {"published erratum": "erratum", "erratum": "erratum", "correction": "erratum"} | {
    "retraction of publication": "retraction",
    "retraction notice": "retraction",
}
_NUMERALS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
    )
    for number, word in enumerate(words.split(), start=1)
}
_FILLERS = frozenset("a an and the of in on for to de la et al van von der journal j".split())
_GROUP = re.compile(
    r"\b(?:group|investigators|committee|society|consortium|collaborat\w+|trial|study|party)\b",
    re.IGNORECASE,
)
_MEETING = frozenset("conference conf congress meeting symposium symp workshop abstracts".split())
_SUPPLEMENT = re.compile(r"sup|abs|\bS\d", re.IGNORECASE)
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Citation:
    pmid: str
    doi: str
    words: tuple[str, ...]  # of the title, with numerals as digits
    title: str  # those words, run together
    notice: str  # "erratum", "comment" and so on; empty for an ordinary paper
    names: tuple[str, ...]  # the longer words of the first authors' names
    year: int
    journal: tuple[str, ...]
    volume: str
    issue: str
    has_pages: bool  # even if they can't be read
    first_page: str
    page_count: int  # 0 if unknown
    in_supplement: bool
    is_brief: bool  # it is marked as an abstract, or fills at most two pages, as many of those do
    at_meeting: bool  # by the name of its venue
    is_cochrane: bool  # whose reviews keep their title and number through all their versions
    translated: bool  # the title is marked as a translation, or is not in English
    abstract: str  # its opening, run together

    @classmethod
    def of(cls, record: Record) -> "Citation":
        title, remarks = _title_and_remarks(record.title)
        words = title_words(title)
        notice = _NOTICE.search(title) or _NOTICE.search(remarks)
        kinds = (_TYPES.get(kind.lower(), "") for kind in record.publication_types)
        journal = tuple(word for word in _words(record.journal[:200]) if word not in _FILLERS)
        pages = record.pages[:100]
        page_count = _page_count(pages)
        marks = f"{remarks} {pages} {' '.join(record.publication_types)}".lower()
        is_abstract = "abstract" in marks.replace("english abstract", "")
        # As in "Blood. Conference: ...", a journal's name can be followed by that of a meeting.
        venue = re.split(r"[.,] Conference|\(", record.journal[:200])[0]
        return cls(
            pmid=record.pmid or "",
            doi=(record.doi or "").lower(),
            words=words,
            title="".join(words),
            notice=(notice.lastgroup or "") if notice else next(filter(None, kinds), ""),
            names=_names(record.authors),
            year=record.year or 0,
            journal=journal,
            volume=_volume(record.volume),
            issue=_number(record.issue),
            has_pages=bool(pages),
            first_page="" if _MONTH.search(pages) else _number(pages),  # a spreadsheet's date
            page_count=page_count,
            in_supplement=bool(_SUPPLEMENT.search(f"{record.volume} {record.issue} {pages}")),
            is_brief=is_abstract or not _MEETING.isdisjoint(journal[1:]) or page_count in (1, 2),
            at_meeting=not _MEETING.isdisjoint(_words(venue)),
            is_cochrane="cochrane" in journal or bool(re.match(r"CD\d{6}", pages)),
            translated=record.title.lstrip('" ').startswith("[")
            or bool(_ORIGINAL.search(record.title))
            or names_other_language(record.language),
            abstract="".join(_words(record.abstract[:400]))[:300],
        )


def title_words(text: str) -> tuple[str, ...]:
    return tuple(_NUMERALS.get(word, word) for word in _words(text))


def _names(authors: list[str]) -> tuple[str, ...]:
    # One database names a group where another names its members.
    people = " ".join(name for name in authors[:8] if not _GROUP.search(name[:200]))[:200]
    # Some exports run the authors together, as in "Adeli K.Lewis G. F.".
    people = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]*\.)|['’]", "", people)
    names = people if people.isupper() else re.sub(r"\b[A-Z]{1,3}\b", " ", people)
    return tuple(w for w in _words(names) if len(w) > 1 and w not in (*_FILLERS, "anonymous"))


def _title_and_remarks(title: str) -> tuple[str, str]:
    title, remarks = strip_markup(title[:1000]).strip('" '), ""
    title = re.sub(r"^\W*(?:retracted(?: article)?|withdrawn)\s*:", "", title, flags=re.IGNORECASE)
    if original := _ORIGINAL.search(title, 20):
        title = title[: original.start()]
    if (about := _ABOUT_THE_PAPER.search(title, 20)) and about.group().startswith("["):
        title = title[: about.start()]  # "[Erratum appears in ...]" does not make it an erratum
    while (found := _REMARK.search(title)) and found.start() > 10 and not _is_part(found.group()):
        title, remarks = title[: found.start()], remarks + found.group()
    return title, remarks


def _is_part(remark: str) -> bool:
    return bool(re.search(r"\bpart\b", remark, re.IGNORECASE))


def _words(text: str) -> list[str]:
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_GREEK)
        text = "".join(character for character in text if not unicodedata.combining(character))
    return _WORD.findall(text.replace("&", " and "))


def _number(text: str) -> str:
    found = re.search(r"\d{1,9}", text)
    return str(int(found.group())) if found else ""


def _volume(volume: str) -> str:
    is_remnant = re.fullmatch(r"\d+\)", volume)  # of "58 (SUPPL. 1)"
    return "" if is_remnant else _number(volume)


def _page_count(pages: str) -> int:
    """Count the pages of "S44", or of a range, which may be shortened as in "1726-33".

    A letter other than a supplement's or an abstract's marks an article's number, as in "e1043".
    """
    found = re.fullmatch(r"[SAP]?(\d{1,6})[SAa]?(?: ?[-‐‑–]+ ?[SAP]?(\d{1,6})[SAa]?)?", pages)
    if not found:
        return 0
    first, last = found[1], found[2] or found[1]
    return max(0, int(first[: max(0, len(first) - len(last))] + last) - int(first) + 1)
