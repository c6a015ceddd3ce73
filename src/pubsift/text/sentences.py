"""A sentence splitter for biomedical abstracts."""

import re

Span = tuple[int, int]

# A full stop after one of these never ends a sentence.
_NEVER_FINAL = frozenset(
    "approx ca cf cv dr drs e.g eq eqs fig figs i.c.v i.e mr mrs prof ref refs st subsp "
    "suppl tab var viz vol vs".split()
)
# After one of these it does only when an ordinary opening word follows. Most are parts of journal
# names, which older abstracts cite in full.
_SELDOM_FINAL = frozenset(
    "acad al am biochem biol biophys chem clin co commun corp dev etc eur exp genet hum immunol "
    "inc int invest lett ltd med microbiol mol nat natl neurosci no nos pharmacol physiol pp proc "
    "res rev sci soc sp spp struct u.s u.s.a virol".split()
)
_OPENERS = frozenset(
    "a after all also although among an as at based because both but by consistent conversely "
    "despite during each finally first for from further furthermore given here however if "
    "importantly in indeed interestingly it its many moreover most no on one our overall previous "
    "recent recently results several similarly since some such surprisingly taken the their "
    "there therefore these they this those three thus to together two unlike upon using we when "
    "whereas while with".split()
)

_CANDIDATE = re.compile(r"""[.!?]["'”’)\]]{0,3}(?=\s)|[。！？]""")
_BRACKET = re.compile(r"[()\[\]]")
_BRACKET_REACH = 250  # characters; a bracket left open by mistake must not swallow the abstract
_LAST_WORD = re.compile(r"[\w.+/'-]*\Z")
_NEXT_WORD = re.compile(r"""\s*(["'“‘(\[]?)(\S{0,30})""")
_INITIALS = re.compile(r"(?:[A-Za-z]\.-?)*[A-Za-z]")
# p53, mRNA, c-Myc, β-catenin, alpha-Actinin: names that open a sentence without a capital.
LOWER_CASE_NAME = re.compile(r"[a-z]{1,7}-?[A-Z0-9]|[α-ω]")


def sentence_spans(text: str) -> list[Span]:
    """Give the start and end of each sentence, without the white space around it."""
    cuts = [
        stop.end()
        for stop in _CANDIDATE.finditer(text)
        if _ends_sentence(text, stop) and not _inside_brackets(text, stop.end())
    ]
    spans = []
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    mark = stop.group()[0]
    following = _NEXT_WORD.match(text, stop.end())
    if mark in "。！？" or following is None:
        return True
    bracket, after = following.groups()
    if after[:1].islower() and not LOWER_CASE_NAME.match(after):
        return False
    if mark != "." or len(stop.group()) > 1:
        return True

    last = _LAST_WORD.search(text, max(0, stop.start() - 12), stop.start())
    before = last.group() if last else ""
    if before.lower() in _NEVER_FINAL:
        return False
    if before.lower() in _SELDOM_FINAL:
        return _is_opener(after)
    if _INITIALS.fullmatch(before):
        # "protein kinase C. Mutation of ..." ends a sentence; "Knaus, H. G., et al." and
        # "J. Biol. Chem." do not.
        name_goes_on = after.endswith((".", ".,", "&", ")", ";")) or bracket in ("(", "[")
        return _is_opener(after) or not (name_goes_on or after[:1].isdigit() or "." in before)
    return True


def _inside_brackets(text: str, place: int) -> bool:
    """Is a bracket opened shortly before `place` and closed shortly after, as around a citation?"""
    before = text[max(0, place - _BRACKET_REACH) : place]
    after = text[place : place + _BRACKET_REACH]
    for opening, closing in (("(", ")"), ("[", "]")):
        if (
            closing in after
            and _is_unmatched(after, closing, opening)
            and _is_unmatched(before[::-1], opening, closing)
        ):
            return True
    return False


def _is_unmatched(text: str, bracket: str, partner: str) -> bool:
    depth = 0
    for found in _BRACKET.findall(text):
        depth += (found == partner) - (found == bracket)
        if depth < 0:
            return True
    return False


def _is_opener(word: str) -> bool:
    is_heading = word.endswith(":") and word[:1].isupper()
    return is_heading or (word[:1].isupper() and word.rstrip(",").lower() in _OPENERS)
