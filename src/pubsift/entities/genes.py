"""Finds the names of genes and proteins, with a conditional random field."""

import gzip
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import pycrfsuite

from pubsift.text.sentences import Span
from pubsift.text.vocabulary import Vocabulary

TAGGER = Path(__file__).parents[1] / "data" / "genes.crfsuite.gz"

_PIECE = re.compile(r"[^\W_]+|\S")
_GREEK = re.compile("alpha|beta|gamma|delta|epsilon|kappa|lambda|sigma|zeta|theta")
_CLUSTERS = (40, 400)  # of word vectors, by which a word that training never saw is known
_EDGE = ""  # stands for the pieces before and after a sentence


class GeneTagger:
    def __init__(self, weights: bytes) -> None:
        # A line of JSON, then what CRFsuite reads in place.
        clusters, _, self._weights = gzip.decompress(weights).partition(b"\n")
        self._features = _Features(json.loads(clusters))
        self._tagger, self._lock = pycrfsuite.Tagger(), Lock()
        self._tagger.open_inmemory(self._weights)

    def find(self, sentence: str) -> list[Span]:
        pieces = list(_PIECE.finditer(sentence))
        features = self._features([piece[0] for piece in pieces])
        with self._lock:
            tags = self._tagger.tag(features)
        spans: list[Span] = []
        for piece, tag, before in zip(pieces, tags, ["O", *tags], strict=False):
            if tag != "O":
                start = spans.pop()[0] if tag in "IE" and before in "BI" else piece.start()
                spans.append((start, piece.end()))
        return [span for span in spans if _is_balanced(sentence[slice(*span)])]


@cache
def built_in_tagger() -> GeneTagger:
    return GeneTagger(TAGGER.read_bytes())


def train_tagger(sentences: Iterable[tuple[str, Sequence[Span]]], vectors: Vocabulary) -> bytes:
    """Learn from sentences with their mentions, and give the weights for `GeneTagger`."""
    from sklearn.cluster import KMeans

    rows = vectors.vectors[1:]
    found = [KMeans(size, random_state=0, max_iter=25).fit_predict(rows) for size in _CLUSTERS]
    clusters = {
        word: list(map(int, own)) for word, *own in zip(vectors.words, *found, strict=False)
    }
    trainer, features = pycrfsuite.Trainer(verbose=False), _Features(clusters)
    for sentence, spans in sentences:
        pieces = list(_PIECE.finditer(sentence))
        tags = ["O"] * len(pieces)
        for start, end in spans:
            inside = [i for i, p in enumerate(pieces) if p.start() < end and p.end() > start]
            # Single, or beginning, inside and end.
            marks = "S" if len(inside) == 1 else "B" + "I" * (len(inside) - 2) + "E"
            for place, mark in zip(inside, marks, strict=False):
                tags[place] = mark
        trainer.append(features([piece[0] for piece in pieces]), tags)
    trainer.set_params({"c1": 0.25, "c2": 0.5, "max_iterations": 120})
    with TemporaryDirectory() as folder:
        trainer.train(f"{folder}/weights")
        weights = Path(folder, "weights").read_bytes()
    return gzip.compress(json.dumps(clusters).encode() + b"\n" + weights, mtime=0)


class _Features:
    def __init__(self, clusters: Mapping[str, list[int]]) -> None:
        self._clusters = clusters
        self._views = lru_cache(maxsize=20_000)(self._describe)

    def __call__(self, pieces: list[str]) -> list[list[bytes]]:
        seen = list(map(self._views, [_EDGE, _EDGE, *pieces, _EDGE, _EDGE]))
        return [
            [*a[0], *b[1], *c[2], *d[3], *e[4], b"<" + b[2][0] + c[2][0], b">" + c[2][0] + d[2][0]]
            for a, b, c, d, e in zip(seen, seen[1:], seen[2:], seen[3:], seen[4:], strict=False)
        ]

    def _describe(self, piece: str) -> list[list[bytes]]:
        """Give a piece's features as seen from each of the five places round it."""
        word = re.sub(r"\d+", "0", piece.lower())
        shape = re.sub(r"\d", "0", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", piece)))
        brief = re.sub(r"(.)\1+", r"\1", shape)
        far = [f"w{word}", f"b{brief}"]
        groups = [f"c{i}.{c}" for i, c in enumerate(self._clusters.get(piece.lower(), []))]
        near = [*far, *groups, f"s{word[-3:]}", f"S{shape[:6]}"]
        own = [*near, *(f"p{word[:n]}" for n in (2, 3, 4)), *(f"s{word[-n:]}" for n in (1, 2, 4))]
        own += [f"n{word[i : i + 3]}" for i in range(1, min(len(word) - 3, 20))]
        own += ["greek"] if _GREEK.search(word) else []
        return [
            [f"{place}{name}".encode(errors="replace") for name in names]
            for place, names in enumerate([far, near, own, near, far])
        ]


def _is_balanced(mention: str) -> bool:
    return mention.count("(") == mention.count(")") and mention.count("[") == mention.count("]")
