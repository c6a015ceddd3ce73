"""Tells English from other languages, well enough to mark a score as unsure."""

import re

_ENGLISH = frozenset(
    "the of and with to for that were was by from this these are is we which on at between".split()
)
# Common words of other languages in the Latin script, less those that English papers also use
# ("de novo", "et al.", "per", "van", "non") or that name a gene in lower case.
_FOREIGN = frozenset(
    """
    der die das und mit von bei den dem ein eine einer eines ist sind wurde wurden für nach zur zum
    auf nicht im le les des du une dans pour avec sur chez est sont été aux qui que cette par la
    el los las del una con por para en entre fue fueron se su sus como y um uma não são foi foram
    dos em com ao il di della delle dei degli nel nella che è sono gli het een bij voor zijn werd
    niet och att för av med som på är og til af hos ved ja oli sekä että w z się oraz przez jest
    dla ve bir ile için bu olan je při az és hogy dan yang dengan pada untuk și în cu
    """.split()
)
_WORD = re.compile(r"[^\W\d_]+")
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_LONG = 40  # words; English prose this long is sure to use some of its commonest ones


def is_other_language(text: str) -> bool:
    words = _WORD.findall(text)
    letters = sum(map(len, words))
    if not text.isascii() and len(_BEYOND_LATIN.findall(text)) > 0.3 * letters:
        return True
    english = sum(word.lower() in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    if foreign >= 2 and foreign > english:
        return True
    accented = sum(not word.isascii() for word in words)
    return len(words) >= _LONG and english < 0.03 * len(words) < accented
