"""Decides whether two citations are one paper."""

from dataclasses import dataclass
from enum import Enum

from rapidfuzz.distance import Indel

from pubsift.duplicates.agreement import in_other_issues, same_team, signs_of
from pubsift.duplicates.citation import Citation
from pubsift.duplicates.titles import telling_difference

_SAME_TITLE = 0.93
_LIKE_TITLE = 0.75
_LONGEST_WAIT = 2  # years from appearing online to being printed
_TELLING_TITLE = 30  # characters; a shorter one, such as "Editorial", recurs by chance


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
    same_place = bool(a.first_page) and (a.volume, a.first_page) == (b.volume, b.first_page)
    # With equal titles, the notice is in a remark such as "[comment]", which one database adds.
    is_remark = a.title == b.title and (
        same_doi or (same_place and "comment" in a.notice + b.notice)
    )
    if a.notice != b.notice and a.title and b.title and not is_remark:
        return f"one is a notice ({a.notice or b.notice})"
    if a.doi and b.doi and not same_doi:
        return "different DOIs"
    years_apart = abs(a.year - b.year) if a.year and b.year else 0
    if a.is_cochrane and b.is_cochrane:
        is_update = not same_doi and (years_apart > 1 or in_other_issues(a, b))
        return "different versions of a Cochrane review" if is_update else ""
    if a.volume and b.volume and a.volume != b.volume:
        signs = signs_of(a, b)
        is_elsewhere = signs["journal"] is False or (years_apart and not same_doi)
        if is_elsewhere and signs["volume"] is False and not signs["pages"]:
            return "printed in different places"
    return ""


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

    signs = signs_of(a, b)
    pair = _Pair(
        a,
        b,
        likeness=likeness,
        contained=contained,
        telling=len(shorter) >= _TELLING_TITLE,
        wording=telling_difference(a, b),
        agree=frozenset(name for name, sign in signs.items() if sign),
        differ=frozenset(name for name, sign in signs.items() if sign is False),
    )
    if same_doi:
        is_same = not shorter or pair.shares_its_own_doi
    elif pair.same_title:
        is_same = pair.is_borne_out
    else:
        is_same = pair.is_retitled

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
    a: Citation
    b: Citation
    likeness: float  # of the titles
    contained: bool  # one title holds the other, as where a subtitle is left out
    telling: bool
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
    def same_run_of_pages(self) -> bool:
        """Two papers can start on one page, but can't both fill the same run of them."""
        a, b = self.a, self.b
        is_unique = a.first_page != "1" or "issue" in self.agree  # in some journals, all start at 1
        return "pages" in self.agree and is_unique and a.page_count == b.page_count > 2

    @property
    def shares_its_own_doi(self) -> bool:
        """The abstracts of a meeting can share their supplement's DOI, their authors and a page."""
        if self.same_title or (self.close_title and "authors" not in self.differ):
            return True
        may_share = all(one.is_brief or one.in_supplement for one in (self.a, self.b))
        is_told_apart = may_share and not self.same_run_of_pages and "abstract" not in self.agree
        return self.same_citation and self.wording != "numbers" and not is_told_apart

    @property
    def is_retitled(self) -> bool:
        """Do the other fields make up for a title that is cut short, added to, or translated?"""
        a, b, agree, differ = self.a, self.b, self.agree, self.differ - {"issue"}
        if self.same_citation and self.close_title:
            return True
        if self.same_run_of_pages and self.wording != "numbers":
            is_explained = a.translated or b.translated or "abstract" in agree
            is_placed = self.same_citation or (
                {"journal", "volume", "year"} <= agree and not differ
            )
            return is_placed and (is_explained or self.close_title)
        # With no page to go by, one title must open the other, and be too long to recur.
        shorter, longer = sorted((a.title, b.title), key=len)
        opens = len(shorter) >= 2 * _TELLING_TITLE and shorter in longer[: len(shorter) + 6]
        is_placed = {"journal", "volume", "year"} <= agree or {"year", "abstract"} <= agree
        is_placed &= not differ and not in_other_issues(a, b) and not self._abstract_and_paper
        return opens and not self.wording and (is_placed or self._online_first) and same_team(a, b)

    @property
    def is_borne_out(self) -> bool:
        """Do the other fields bear out that one title is one paper?

        A conference abstract and its full paper share title and authors, but not their place.
        """
        agree, differ = self.agree, self.differ - {"issue", "abstract"}
        if self._recurs:
            return False
        if not self.telling:
            anchored = {"pages", "volume"} <= agree or {"authors", "year", "journal"} <= agree
            confirmed = "issue" not in self.differ or ("authors" in agree and len(agree) >= 4)
            is_placed = self.same_citation and {"volume", "year"} <= agree
            return is_placed or (not differ and (anchored or "abstract" in agree) and confirmed)
        if self._online_first:
            return True
        if not differ:
            if self._abstract_and_paper and "pages" not in agree:
                return False
            if agree <= {"authors", "journal"} and (self.a.is_brief or self.b.is_brief):
                return False  # one journal can print a meeting's abstract and then the paper
            if "abstract" in self.differ or abs(self.a.year - self.b.year) == 1:
                return bool(agree & {"pages", "volume", "abstract"})
            exact = self.likeness == 1 and bool(agree & {"year", "authors"})
            return len(agree) >= 2 or "abstract" in agree or exact
        if {"pages", "volume"} <= agree:  # a field is mistyped, or spelt another way
            return len(agree) >= 2 + len(differ)
        if self.same_run_of_pages and "authors" in agree:
            return "year" not in differ or len(differ) == 1
        if (differ == {"pages"} and self._repaged) or (
            differ == {"journal"} and self._journal_renamed
        ):
            return True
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

    @property
    def _recurs(self) -> bool:
        """A column keeps its title and its author, and can start on the same page of each issue."""
        a, b = self.a, self.b
        if a.in_supplement or b.in_supplement or "abstract" in self.agree:
            return False  # a supplement has two numbers, and databases give either
        is_alike = a.first_page == b.first_page and a.first_page in ("", "1")
        return in_other_issues(a, b) and (is_alike or not self.telling)

    @property
    def _online_first(self) -> bool:
        """Is one a paper in print, and the other that paper before it had a volume?"""
        early, printed = sorted((self.a, self.b), key=lambda c: (c.volume, c.first_page != "1"))
        return (
            (early.volume, early.first_page) == ("", "1")
            and early.page_count > 2
            and bool(printed.volume or printed.first_page)
            and printed.page_count not in range(1, early.page_count // 2 + 1)
            and not any(one.at_meeting or one.in_supplement for one in (early, printed))
            and {"authors", "journal"} <= self.agree
            and "abstract" not in self.differ
            and 0 <= printed.year - early.year <= _LONGEST_WAIT
        )

    @property
    def _journal_renamed(self) -> bool:
        """Where one has no pages, a high volume tells a journal's two names from two journals."""
        a, b = self.a, self.b
        return (
            {"authors", "volume", "year"} <= self.agree
            and not (a.has_pages and b.has_pages)
            and int(a.volume) >= 10
            and not (in_other_issues(a, b) or self._abstract_and_paper)
            and same_team(a, b)
        )

    @property
    def _repaged(self) -> bool:
        """Is this one item of a volume, whose pages two databases or two editions count apart?"""
        a, b = self.a, self.b
        is_as_long = not (a.page_count and b.page_count) or abs(a.page_count - b.page_count) <= 1
        return (
            {"authors", "journal", "volume", "year"} <= self.agree
            and "abstract" not in self.differ
            and is_as_long
            and not (in_other_issues(a, b) or self._abstract_and_paper)
            and self.likeness == 1
            and same_team(a, b)
        )

    @property
    def _abstract_and_paper(self) -> bool:
        for one, other in ((self.a, self.b), (self.b, self.a)):
            # Beside pages that count from 1, a lone number is the article's.
            is_numbered = one.page_count == 1 and other.first_page == "1" and "volume" in self.agree
            is_abstract = one.in_supplement or (one.is_brief and not is_numbered)
            if is_abstract and other.page_count > 2 and not other.in_supplement:
                return True
        return False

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
