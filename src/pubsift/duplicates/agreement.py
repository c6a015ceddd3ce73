"""Says of each field of two citations whether it agrees, differs, or (None) can't tell."""

from rapidfuzz import process
from rapidfuzz.distance import Indel

from pubsift.duplicates.citation import Citation

_MOST_ISSUES = 53  # in a year. A higher number may be a database's own, in the wrong column


def signs_of(a: Citation, b: Citation) -> dict[str, bool | None]:
    gap = abs(a.year - b.year) if a.year and b.year else None
    return {
        "authors": _same_authors(a.names, b.names),
        "year": None if gap is None or gap == 1 else gap == 0,  # online first, then in print
        "journal": _same_venue(a, b),
        "volume": _same_volume(a, b),
        "issue": _same(a.issue, b.issue),
        "pages": _same_first_page(a, b),
        "abstract": _same_abstract(a.abstract, b.abstract),
    }


def in_other_issues(a: Citation, b: Citation) -> bool:
    return _same(a.issue, b.issue) is False and max(int(a.issue), int(b.issue)) <= _MOST_ISSUES


def same_team(a: Citation, b: Citation) -> bool:
    """Do more than the first authors agree? One list may be cut short, or have given names."""
    fewer, more = sorted((a.names, b.names), key=len)
    return bool(fewer) and sum(_is_among(name, more) for name in fewer) >= 0.8 * len(fewer)


def _same(one: str, other: str) -> bool | None:
    return one == other if one and other else None


def _same_volume(a: Citation, b: Citation) -> bool | None:
    # Where a database lacks the volume, the year or the supplement's number can stand in.
    if a.volume != b.volume and any(
        (one.volume == str(one.year) and other.volume != str(other.year))
        or (one.volume == other.issue and other.in_supplement and not one.issue)
        for one, other in ((a, b), (b, a))
    ):
        return None
    return _same(a.volume, b.volume)


def _same_first_page(a: Citation, b: Citation) -> bool | None:
    # A paper counts its pages from 1 until it is printed, or if it goes by an article's number.
    if a.first_page != b.first_page and any(
        one.first_page == "1" and one.page_count > 2 and not (one.volume and other.page_count > 1)
        for one, other in ((a, b), (b, a))
    ):
        return False if a.in_supplement != b.in_supplement else None
    return _same(a.first_page, b.first_page)


def _same_abstract(one: str, other: str) -> bool | None:
    if (size := min(len(one), len(other))) < 80:
        return None
    likeness = Indel.normalized_similarity(one[:size], other[:size])
    return True if likeness >= 0.85 else False if likeness < 0.6 else None


def _same_authors(one: tuple[str, ...], other: tuple[str, ...]) -> bool | None:
    if not one or not other:
        return None
    if _is_among(one[0], other[:3]) or _is_among(other[0], one[:3]):
        return True
    fewer, more = sorted((one, other), key=len)
    return 2 * sum(_is_among(name, more) for name in fewer) > len(fewer)


def _is_among(name: str, names: tuple[str, ...]) -> bool:
    if len(name) <= 3:
        return name in names
    alike = process.extractOne(name, names, scorer=Indel.normalized_similarity, score_cutoff=0.8)
    return bool(alike) or name in " ".join(names)


def _same_venue(a: Citation, b: Citation) -> bool | None:
    """A workshop can be named like a journal. Only a shared volume or page makes them one."""
    is_same = _same_journal(a.journal, b.journal)
    if is_same and a.at_meeting != b.at_meeting:
        return bool(_same(a.volume, b.volume) or _same(a.first_page, b.first_page))
    return is_same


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
