"""Decides whether two citations are one paper."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum

from rapidfuzz import process
from rapidfuzz.distance import Indel

from pubsift.duplicates.citation import Citation

_SAME_TITLE = 0.93
_LIKE_TITLE = 0.75
_TELLING_TITLE = 30  # characters; a shorter one, such as "Editorial", recurs by chance
_OPPOSITES = [("hyper", "hypo"), ("inter", "intra"), ("in", "de"), ("micro", "macro")]
_SMALL_WORDS = frozenset("a an and the of in on for to with by s".split())


class Kind(Enum):
    SAME = "merged"
    DOUBTFUL = "doubtful"


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str


def obstacle(a: Citation, b: Citation) -> str:
    """Say what rules out that these are one paper, even by way of a third record."""
    if a.pmid and b.pmid:
        return "" if a.pmid == b.pmid else "different PMIDs"
    same_doi = bool(a.doi) and a.doi == b.doi
    if a.notice != b.notice and a.title and b.title and not (same_doi and a.title == b.title):
        return f"one is a notice ({a.notice or b.notice})"
    return "different DOIs" if a.doi and b.doi and not same_doi else ""


def compare(a: Citation, b: Citation) -> Verdict | None:
    """Give a verdict, or None for papers that plainly differ."""
    if a.pmid and a.pmid == b.pmid:
        return Verdict(Kind.SAME, "same PMID")
    likeness = Indel.normalized_similarity(a.title, b.title) if a.title and b.title else 0.0
    shorter, longer = sorted((a.title, b.title), key=len)
    contained = len(shorter) >= 15 and shorter in longer
    same_doi = bool(a.doi) and a.doi == b.doi
    if likeness < _LIKE_TITLE and not (same_doi or contained):
        same_place = a.first_page and (a.first_page, a.volume) == (b.first_page, b.volume)
        if not same_place or set(a.names[:3]).isdisjoint(b.names[:3]):
            return None

    signs = _signs(a, b)
    pair = _Pair(
        likeness=likeness,
        contained=contained,
        telling=len(shorter) >= _TELLING_TITLE,
        a_year_apart=abs(a.year - b.year) == 1,
        wording=_telling_difference(a, b),
        agree=frozenset(name for name, sign in signs.items() if sign),
        differ=frozenset(name for name, sign in signs.items() if sign is False),
    )
    # A translated title says little, but two papers can't both fill the same run of pages.
    translated = (a.translated or b.translated) and a.page_count == b.page_count > 2
    if same_doi:  # which the abstracts of a conference can share, as that of their supplement
        is_same = (
            not shorter or pair.same_title or (pair.close_title and signs["authors"] is not False)
        )
        is_same |= pair.same_citation and pair.wording != "numbers"
    elif pair.same_title:
        is_same = pair.is_borne_out
    else:
        is_same = pair.same_citation and (
            pair.close_title or (translated and pair.wording != "numbers")
        )

    hindrance = obstacle(a, b)
    if is_same and not hindrance:
        return Verdict(Kind.SAME, pair.describe(same_doi, ""))
    # A conference abstract and its paper are two reports, and not worth a reader's time here.
    elsewhere = "journal" in pair.differ and bool(pair.differ & {"volume", "pages"})
    alike = pair.telling and (likeness >= 0.85 or contained) and not elsewhere
    if is_same or pair.same_citation or ((same_doi or alike) and signs["authors"] is not False):
        return Verdict(Kind.DOUBTFUL, pair.describe(same_doi, hindrance))
    return None


@dataclass(frozen=True)
class _Pair:
    likeness: float  # of the titles
    contained: bool  # one title holds the other, as where a subtitle is left out
    telling: bool
    a_year_apart: bool
    wording: str
    agree: frozenset[str]
    differ: frozenset[str]

    @property
    def same_title(self) -> bool:
        return self.likeness >= _SAME_TITLE and not self.wording

    @property
    def close_title(self) -> bool:
        return (self.contained or self.likeness >= _LIKE_TITLE) and not self.wording

    @property
    def same_citation(self) -> bool:
        """Do they stand in the same place? A journal can go by two names, and issues are unsure."""
        excused = {"issue", "journal"} if "volume" in self.agree else {"issue"}
        return {"authors", "pages"} < self.agree and len(self.agree) >= 4 and self.differ <= excused

    @property
    def is_borne_out(self) -> bool:
        """Do the other fields bear out that one title is one paper?

        A conference abstract and its full paper share title and authors, but not their place.
        """
        agree, differ = self.agree, self.differ - {"issue", "abstract"}
        if not self.telling:  # a column that recurs can start on the same page of each issue
            anchored = {"pages", "volume"} <= agree or {"authors", "year", "journal"} <= agree
            confirmed = "issue" not in self.differ or ("authors" in agree and len(agree) >= 4)
            return not differ and (anchored or "abstract" in agree) and confirmed
        if not differ:
            if "abstract" in self.differ or self.a_year_apart:
                return bool(agree & {"pages", "volume", "abstract"})
            exact = self.likeness == 1 and bool(agree & {"year", "authors"})
            return len(agree) >= 2 or "abstract" in agree or exact
        if {"pages", "volume"} <= agree:  # a field is mistyped, or spelt another way
            return len(agree) >= 2 + len(differ)
        # What must agree, for each single field that may differ.
        excuses = {
            "journal": [{"authors", "year", "pages"}, {"authors", "year", "volume", "abstract"}],
            "volume": [{"authors", "year", "journal", "pages"}],
            "pages": [
                {"authors", "year", "journal", "volume", last} for last in ("issue", "abstract")
            ],
            "year": [{"authors", "journal", "abstract"}],  # published online first
        }
        return len(differ) == 1 and any(needed <= agree for needed in excuses.get(min(differ), []))

    def describe(self, same_doi: bool, hindrance: str) -> str:
        parts = [
            "same DOI" if same_doi else "",
            "same title" if self.likeness == 1 else f"titles {int(100 * self.likeness)}% alike",
            f"same {', '.join(sorted(self.agree))}" if self.agree else "",
            f"other {', '.join(sorted(self.differ))}" if self.differ else "",
            f"other {self.wording} in the title" if self.wording else "",
            hindrance,
        ]
        return "; ".join(filter(None, parts))


def _signs(a: Citation, b: Citation) -> dict[str, bool | None]:
    """Say of each field whether it agrees, differs, or (None) can't tell."""

    def same(one: str, other: str) -> bool | None:
        return one == other if one and other else None

    gap = abs(a.year - b.year) if a.year and b.year else None
    abstracts = None
    if min(len(a.abstract), len(b.abstract)) >= 80:
        size = min(len(a.abstract), len(b.abstract))
        likeness = Indel.normalized_similarity(a.abstract[:size], b.abstract[:size])
        abstracts = True if likeness >= 0.85 else False if likeness < 0.6 else None
    return {
        "authors": _same_authors(a.names, b.names),
        "year": None if gap is None or gap == 1 else gap == 0,  # online first, then in print
        "journal": _same_journal(a.journal, b.journal),
        "volume": same(a.volume, b.volume),
        "issue": same(a.issue, b.issue),
        "pages": same(a.first_page, b.first_page),
        "abstract": abstracts,
    }


def _same_authors(one: tuple[str, ...], other: tuple[str, ...]) -> bool | None:
    if not one or not other:
        return None

    def among(name: str, names: tuple[str, ...]) -> bool:
        if len(name) <= 3:
            return name in names
        alike = process.extractOne(
            name, names, scorer=Indel.normalized_similarity, score_cutoff=0.8
        )
        return bool(alike) or name in " ".join(names)

    if among(one[0], other[:3]) or among(other[0], one[:3]):
        return True
    fewer, more = sorted((one, other), key=len)
    return 2 * sum(among(name, more) for name in fewer) > len(fewer)


def _same_journal(one: tuple[str, ...], other: tuple[str, ...]) -> bool | None:
    """Compare names that may be abbreviated, cut to initials, or followed by a subtitle."""
    if not one or not other:
        return None
    for short, full in ((one, other), (other, one)):
        rest = iter(full)
        if all(
            any(_abbreviates(word, long) or _abbreviates(long, word) for long in rest)
            for word in short
        ):
            return True
        initials = "".join(word[0] for word in full)
        if len(full) > 1 and short[0].replace("j", "") == initials.replace("j", ""):
            return True
    return Indel.normalized_similarity("".join(one), "".join(other)) >= 0.85


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def _telling_difference(a: Citation, b: Citation) -> str:
    """Do the titles differ, beyond spelling, in "numbers" (part II) or "words" (men, women)?"""
    if a.title == b.title:
        return ""
    difference = ""
    for change, i, j, k, m in SequenceMatcher(None, a.words, b.words, autojunk=False).get_opcodes():
        one, other = a.words[i:j], b.words[k:m]
        if change == "equal" or "".join(one) == "".join(other):
            continue
        digits = [[word for word in words if word.isdecimal()] for words in (one, other)]
        is_part = "part" in (*one, *other) or (i > 0 and a.words[i - 1] == "part")
        if digits[0] != digits[1] and (all(digits) or is_part or len(one + other) == 1):
            return "numbers"
        if is_part and (change == "replace" or "part" in (*one, *other)) and len(one + other) <= 2:
            return "numbers"
        one, other = (tuple(w for w in words if w not in _SMALL_WORDS) for words in (one, other))
        if (one and other and not _is_respelling("".join(one), "".join(other))) or {
            *one,
            *other,
        } & {"no", "non", "not", "without", "protocol", "update"}:
            difference = "words"
    return difference


def _is_respelling(one: str, other: str) -> bool:
    for first, second in _OPPOSITES:
        if one.replace(first, second, 1) == other or other.replace(first, second, 1) == one:
            return False
    if one.endswith(other) or other.endswith(one):  # men and women, typical and atypical
        return False
    return Indel.normalized_similarity(one, other) >= 0.75
