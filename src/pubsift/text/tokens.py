"""A tokenizer for biomedical text, and the normal form in which models see each token."""

import re
import unicodedata

from pubsift.text.sentences import Span

MUTATION = "<mutation>"
RESIDUE = "<residue>"
NUMBER = "<number>"

ABBREVIATIONS = frozenset("e.g i.e Fig fig Figs figs al vs sp spp".split())  # they keep their stop
# A hyphen joins these to the word before.
JOINING_GREEK = "alpha beta gamma delta epsilon zeta theta kappa lambda sigma".split()

_AMINO = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter)"
_LETTER = "[ACDEFGHIKLMNPQRSTVWY]"
_ARROW = "(?:-{0,2}>|→)"
_GREEK = f"(?:{'|'.join(JOINING_GREEK)})"
_HYPHEN = "[-‐‑]"
_PART = r"[^\W_][\w\u0300-\u036f]*"
_POSITION = rf"(?:{_HYPHEN}?\d{{1,5}}|\(\d{{1,5}}\))"

_VARIANT = rf"""(?:
      [cgmnr]\.[-*]?\d[\d_+*-]{{0,30}}                             # c.76A>T, c.1521_1523del
        (?:[ACGTUacgu]{_ARROW}[ACGTUacgu]|(?:delins|del|ins|dup|inv)[ACGT\d]*)
    | p\.\((?:{_AMINO}|{_LETTER})\d[\w*=]{{1,30}}\)                 # p.(Arg117His)
    | p\.(?:{_AMINO}|{_LETTER})\d[\w*=]+                           # p.Arg117His, p.W24*
    | {_AMINO}{_POSITION}\ ?{_ARROW}\ ?{_AMINO}                    # Arg117-->His
    | {_AMINO}{_POSITION}{_HYPHEN}?{_AMINO}(?!{_POSITION})         # Arg117His
    | {_LETTER}\d{{1,5}}{_ARROW}{_LETTER}                          # R117-->H
    | \d{{1,6}}[ACGT]{_ARROW}[ACGT]                                # 677C>T
)(?!\w)"""
_POINT = rf"{_LETTER}\d{{2,4}}(?:{_LETTER}|X)(?!\w)"  # R117H; one digit would take in H2A and E2F

_TOKEN = re.compile(
    rf"""
    (?<![^\W_])(?!(?<=[</])(?:[biup]|em|br|sub|sup|inf|h4)>)(?:    # not within a word or <i>
      [a-z]{{3,}}(?![\w\u0300-\u036f.+(⁺‐‑-])                      # most words, found quickly
    | {_VARIANT} | {_POINT}
    | {_AMINO}\(\d{{1,5}}\)                                        # Ser(15)
    | (?:{"|".join(map(re.escape, sorted(ABBREVIATIONS)))})\.
    | [A-Z]\.(?=\ [a-z]{{2}})                                      # the genus in E. coli
    | \d+(?:[.,]\d+)+(?!\w)                                        # 0.05, 1,427
    | (?:[a-zA-Zα-ω\d]{_HYPHEN}(?=[A-Z]))?                         # c-Myc, 5-HT
      {_PART}(?:\.\d+)?                                            # Kv1.2
      (?:{_HYPHEN}(?:\d\w*|[α-ω]\w*|{_GREEK}\w*|[A-Z]{{1,2}}(?!\w)))*   # IL-2Rα, NF-kappaB
      (?:\(\d?\+\)|[+⁺]{{1,2}}(?!\d|/[-+]))?                         # Ca2+, Ca(2+), CD4+
    )""",
    re.VERBOSE,
)
_KIND = re.compile(
    rf"""(?P<number>\d+(?:[.,]\d+)*|\d+-\d+)
    | (?P<mutation>{_VARIANT}|{_POINT}|(?:Δ|[Dd]elta){_LETTER}\d{{2,4}})
    | (?P<residue>{_AMINO}{_POSITION})""",
    re.VERBOSE,
)
# Cell lines and proteins that are spelt like point mutations.
NOT_MUTATIONS = frozenset({"T47D", "T98G", "S100A", "S100P", "H295R", "M059K", "C33A", "L929S"})

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
).split()
_SPELLING = {ord("α") + offset: name for offset, name in enumerate(_GREEK_NAMES)} | dict.fromkeys(
    map(ord, "-‐()"), ""
)


def tokenize(text: str) -> list[str]:
    """Give the tokens as they are written. Punctuation between them is left out."""
    return _TOKEN.findall(text)


def token_spans(text: str, start: int, end: int) -> list[Span]:
    """Give the place of each token of `text[start:end]`, counted from the start of `text`."""
    return [match.span() for match in _TOKEN.finditer(text, start, end)]


def normal_form(token: str) -> str:
    """Give the word that a model sees: `IL-2Rα` and `IL2Ralpha` are both `il2ralpha`."""
    if token.isascii() and token.isalpha():
        return token.lower()
    token = unicodedata.normalize("NFKC", token)
    if (kind := _KIND.fullmatch(token)) and token not in NOT_MUTATIONS:
        return NUMBER if kind["number"] else MUTATION if kind["mutation"] else RESIDUE
    if token.isascii():  # where replacing is quicker
        return token.lower().replace("-", "").replace("(", "").replace(")", "")
    return token.lower().translate(_SPELLING)


def words(text: str) -> list[str]:
    return list(map(normal_form, tokenize(text)))
