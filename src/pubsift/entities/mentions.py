"""A paper's mentions from all finders together, and which of its words they cover."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pubsift.entities.genes import built_in_tagger
from pubsift.entities.mutations import find_mutations
from pubsift.text.sentences import Span
from pubsift.text.vocabulary import Document

KINDS = ("gene", "mutation")  # a word's type is its kind's place here plus one, or 0

_PUBTATOR_KINDS = dict.fromkeys(("gene", "protein", "geneorgeneproduct"), "gene") | dict.fromkeys(
    "mutation variant sequencevariant dnamutation proteinmutation snp dnaacidchange "
    "proteinacidchange dnaallele proteinallele".split(),
    "mutation",
)
_FOUND: "WeakKeyDictionary[Document, list[list[Mention]]]" = WeakKeyDictionary()
_TYPES: "WeakKeyDictionary[Document, NDArray[np.int8]]" = WeakKeyDictionary()


class Mention(NamedTuple):
    start: int
    end: int
    kind: str


def mentions(document: Document) -> list[list[Mention]]:
    """Give each sentence's mentions in order, at their places in the title or the abstract.

    Where two overlap, PubTator's wins, then a mutation, then a gene.
    """
    if document not in _FOUND:
        given = _patterns(document.annotations)
        _FOUND[document] = [_in_sentence(*part, given) for part in document.sentences]
    return _FOUND[document]


def word_types(document: Document) -> NDArray[np.int8]:
    if document not in _TYPES:
        types = [
            next((KINDS.index(m.kind) + 1 for m in found if m.start < end and m.end > start), 0)
            for found, tokens in zip(mentions(document), document.tokens(), strict=True)
            for start, end in tokens
        ]
        _TYPES[document] = np.array(types, np.int8)
    return _TYPES[document]


def _patterns(annotations: Sequence[tuple[str, str]]) -> list[tuple[re.Pattern[str], str]]:
    """Annotations are matched by their text, since a reader's cleaning moves their offsets."""
    patterns = []
    for kind in reversed(KINDS):
        texts = {
            text for text, theirs in annotations if _PUBTATOR_KINDS.get(theirs.lower()) == kind
        }
        if texts:
            choices = "|".join(map(re.escape, sorted(texts, key=lambda text: (-len(text), text))))
            patterns.append((re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])"), kind))
    return patterns


def _in_sentence(
    text: str, span: Span, given: Sequence[tuple[re.Pattern[str], str]]
) -> list[Mention]:
    sentence = text[slice(*span)]
    found = [(match.span(), kind) for form, kind in given for match in form.finditer(sentence)]
    found += [(place, "mutation") for place in find_mutations(sentence)]
    found += [(place, "gene") for place in built_in_tagger().find(sentence)]
    kept, taken = [], np.zeros(len(sentence), bool)
    for (start, end), kind in found:
        # "CFTR R117H" may be tagged as one gene, whose name is what stands before the mutation.
        if len(clashes := np.flatnonzero(taken[start:end])):
            end = start + len(sentence[start : start + clashes[0]].rstrip(" (-/,"))
        if end > start:
            taken[start:end] = True
            kept.append(Mention(span[0] + start, span[0] + end, kind))
    return sorted(kept)
