"""Finds mutations by their form: HGVS, the many looser spellings, rs numbers, and plain words."""

import re

from pubsift.text.sentences import Span
from pubsift.text.tokens import NOT_MUTATIONS

_THREE = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
_NAME = (
    "(?i:(?:phenyl)?alanine|arginine|asparagine|(?:aspart|glutam)(?:ate|ic(?:[ ]acid)?)|cysteine"
    "|glutamine|glycine|histidine|(?:iso)?leucine|lysine|methionine|proline|serine|threonine"
    "|tryptophan|tyrosine|valine)"
)
_AMINO = f"(?:{_THREE}|{_NAME})"
_ONE = "[ACDEFGHIKLMNPQRSTVWY]"
_STOP = r"(?:X|\*|Ter|[Ss]top|STOP)"
_ARROW = "(?:[ ]?(?:-{0,3}>|→)[ ]?)"
_TO = f"(?:{_ARROW}|[ -]to[ -])"
_PLACE = r"(?:[ -]?\d+|[ ]?\(\d+\))"
_RESIDUE = f"{_AMINO}{_PLACE}"
_SHIFT = rf"fs(?:[ ]?{_STOP}\d*|\d*{_STOP}?)"
_OFFSET = r"[-+*]?\d+(?:[ ]?\+[ ]?[\d?]+|-[\d?]+)?"
_RANGE = f"{_OFFSET}(?:_{_OFFSET})?"
_SWAP = f"(?:[ACGTU]+(?:{_ARROW}|/)[ACGTU]+|[acgtu]{_ARROW}[acgtu])"
_BASES = r"(?:[ ]?[ACGT]+|[acgt]+|\([ACGT]+\)|[ ]?\d+[ ]?bp|\d+)"
_INDEL = f"(?:del[ACGT]*ins|del|ins|dup|inv){_BASES}?"
_INTRON = r"(?:IVS[ -]?(?:\d+|[IVX]+)|intron[ ]\d+,)[ ]?[-+][ ]?\d+"
_CHANGE = "(?:substitution|transition|transversion|mutation|change|exchange|replacement)"
_WHERE = r"(?:the[ ])?(?:nucleotide|position|codon|residue|nt|base)(?:[ ]position)?[ ][-+]?\d+"

# The first that fits wins, so longer forms stand before the forms within them.
_FORMS = [
    # In words.
    f"(?:{_AMINO}{_TO}{_AMINO}|[ACGT]+{_ARROW}[ACGT]+)(?:[ ]{_CHANGE})?[ ]at[ ]{_WHERE}",
    f"{_AMINO}[ ]{_CHANGE}s?[ ](?:at|of|for)[ ]{_RESIDUE}",
    f"(?:[Ss]ubstitution|[Rr]eplacement)[ ]of[ ]{_RESIDUE}[ ](?:by|with)[ ](?:an?[ ])?{_AMINO}",
    rf"codon[ ]\d+,?[ ]{_SWAP}",
    # Of proteins.
    rf"p\.[ ]?\((?:{_THREE}|{_ONE})\d[\w*=]+\)",
    # The digits are never given back, or each of them would start the search for a shift anew.
    rf"p\.[ ]?(?:{_THREE}|{_ONE})\d++(?:\w*{_SHIFT}|[A-Za-z_*=][\w*]*)",
    rf"{_THREE}\d+(?:[-_]{_THREE}\d+)?(?:del|ins|dup){_THREE}*",
    f"{_RESIDUE}{_THREE}?{_SHIFT}",
    f"{_RESIDUE}(?:{_TO}|[ -]?)(?:{_AMINO}(?!{_PLACE})|{_STOP})",
    f"{_THREE}{_ARROW}{_THREE}",
    rf"{_ONE}\d+(?:{_ONE}?{_SHIFT}|(?:_{_ONE}\d+)?(?:del|ins|dup){_ONE}*|{_ARROW}{_ONE})",
    rf"{_ONE}[1-9]\d{{1,4}}(?:{_ONE}|{_STOP})",  # one digit would take in H2A and E2F
    rf"(?:Δ|[Dd]elta[ -]?|del){_ONE}\d{{2,4}}|(?:Δ|Delta)\d{{2,4}}(?:-\d+)?",
    # Of DNA.
    rf"[cgmnr]\.[ ]?{_RANGE}[ ]?(?:{_SWAP}|{_INDEL})",
    rf"c\.[ ]?[ACGT]\d+[ACGT]|c\d+{_SWAP}",
    rf"{_INTRON},?[ ]?(?:{_SWAP}|\({_SWAP}\)|{_INDEL}|[ACGT])",
    rf"{_RANGE}[ ]?(?:{_SWAP}|\({_SWAP}\)|[ACGT](?:-|[ ]to[ ])[ACGT]|{_INDEL})",
    rf"-\d+,[ ]{_SWAP}",
    r"[ACGT](?:[-+]\d+|\([-+]?\d+\))[ ]?[ACGT]|[ACGT]{3}\(\d+\)[ACGT]{3}",
    rf"[ACGT]{{1,3}}{_ARROW}[ACGT]{{1,3}}|(?:del|ins|dup)(?:[ACGT]+|\d+bp)",
    "(?!A/A|C/C|G/G|T/T)[ACGT]/[ACGT](?!/)",  # two equal bases are a genotype
    r"[Rr]s\d{3,}",
]
_MUTATION = re.compile(rf"(?<![^\W_])(?:{'|'.join(_FORMS)})(?![^\W_])")


def find_mutations(text: str) -> list[Span]:
    return [found.span() for found in _MUTATION.finditer(text) if found[0] not in NOT_MUTATIONS]
