"""Parts of words, through which "randomised" shares what is learnt about "randomisation"."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from pubsift.models.shared.base import Floats
from pubsift.text.vocabulary import Vocabulary

_PARTS: "WeakKeyDictionary[Vocabulary, Any]" = WeakKeyDictionary()  # the folds share them
_LONGEST = 40  # bytes of a word; a longer one is a sequence or an address


def parts_of_words(vocabulary: Vocabulary) -> Any:
    """Give [word ids, parts]: which runs of 3 to 5 bytes each word has, its ends marked."""
    if vocabulary not in _PARTS:
        marked = [b" %s " % word.encode(errors="replace")[:_LONGEST] for word in vocabulary.words]
        text = np.frombuffer(b"".join(marked), np.uint8)
        owner = np.repeat(np.arange(1, len(vocabulary)), [len(word) for word in marked])
        rows, keys = [], []
        for size in (3, 4, 5):
            starts = np.flatnonzero(owner[: 1 - size] == owner[size - 1 :])
            rows.append(owner[starts])
            keys.append(text[starts[:, None] + np.arange(size)] @ 256 ** np.arange(size))
        parts, columns = np.unique(np.concatenate(keys), return_inverse=True)
        cells = np.ones(len(columns), np.float32), (np.concatenate(rows), columns)
        _PARTS[vocabulary] = sparse.csr_matrix(cells, (len(vocabulary), len(parts))).sign()
    return _PARTS[vocabulary]


def subword_basis(values: Any, idf: Floats, parts: Any) -> Any:
    """Give what turns the TF-IDF `values` of words into those of their parts, at about length 1.

    Only parts that stand in two or more papers are kept.
    """
    papers = values.shape[0]
    lacking = np.log1p(-values.getnnz(axis=0) / (papers + 1)) @ parts  # as if words came by chance
    with_part = -(papers + 1) * np.expm1(lacking)
    kept = np.flatnonzero(with_part > 1.5)
    part_idf = np.log((1 + papers) / (1 + with_part[kept])) + 1
    basis = sparse.diags(1 / idf) @ parts[:, kept] @ sparse.diags(part_idf)
    return (basis / _length(_squares(values, basis))).astype(np.float32).tocsr()


def focus(values: Any, basis: Any, targets: Floats) -> Floats:
    """Give [parts, topics] scales by correlation with the labels, so that telling parts count most.

    Scaled so, the parts again have about length 1.
    """
    squares = _squares(values, basis)[:, None]
    judged = np.isfinite(targets)
    mean = np.nansum(targets, axis=0) / np.maximum(judged.sum(axis=0), 1)
    covariance = basis.T @ (values.T @ np.where(judged, targets - mean, 0).astype(np.float32))
    telling = np.abs(covariance) / np.sqrt(np.maximum(squares, 1e-12))
    scales: Floats = telling / np.sqrt((squares * telling**2).sum(axis=0)).clip(1e-9)
    return scales


def _squares(values: Any, basis: Any) -> Floats:
    """Each part's mean square, as if no paper had it in two different words."""
    squares: Floats = np.asarray(values.power(2).mean(axis=0)).ravel() @ basis.power(2)
    return squares


def _length(squares: Floats) -> float:
    return max(float(np.sqrt(squares.sum())), 1e-9)
