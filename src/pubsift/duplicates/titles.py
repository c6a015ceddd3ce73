"""Tells a title that is spelt another way from the title of another paper."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from rapidfuzz.distance import Indel

from pubsift.duplicates.citation import Citation

_OPPOSITES = [("hyper", "hypo"), ("inter", "intra"), ("in", "de"), ("micro", "macro")]
_SMALL_WORDS = frozenset("a an and the of in on for to with by s vs versus".split())
_TELLING_WORDS = frozenset("no non not without protocol update".split())


def telling_difference(a: Citation, b: Citation) -> str:
    """Do the titles differ, beyond spelling, in "numbers" (part II) or "words" (men, women)?"""
    if a.title == b.title or _is_cut_off(a, b) or _is_cut_off(b, a):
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
        is_reworded = one and other and not _is_respelling(one, other)
        if is_reworded or not _TELLING_WORDS.isdisjoint(one + other):
            difference = "words"
    return difference


def _is_cut_off(short: Citation, full: Citation) -> bool:
    """Does a title end within a word of the other, as where a field has a limit?"""
    if not (30 <= len(short.title) <= len(full.title) - 5 and full.title.startswith(short.title)):
        return False
    return short.title[-1].isalpha() and len(short.title) not in accumulate(map(len, full.words))


def _is_respelling(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    one, other = (re.sub("[ao]e", "e", "".join(words)) for words in (first, second))  # oedema
    if one == other or _are_initials(first, second) or _are_initials(second, first):
        return True
    for prefix, opposite in _OPPOSITES:
        if one.replace(prefix, opposite, 1) == other or other.replace(prefix, opposite, 1) == one:
            return False
    if one.endswith(other) or other.endswith(one):  # men and women, typical and atypical
        return False
    return Indel.normalized_similarity(one, other) >= 0.75


def _are_initials(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    return len(full) > 1 and "".join(short) == "".join(word[0] for word in full)
