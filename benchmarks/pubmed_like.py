"""Makes ten files like PubMed's, of 30,000 records each, from the 1,360 records of two real ones.

So that no cache profits from the repeats, each copy has its own PMIDs, and its own spelling of
every number and of every word that the built-in vectors don't know.
"""

import gzip
import hashlib
import itertools
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

from corpora import BACKGROUND, GENERAL_PUBMED, WORK

from pubsift.text.vectors import DEFAULT_VECTORS, read_vectors

FILES, RECORDS = 10, 30_000
FOLDER = WORK / "pubmed"

_TEXT = re.compile(r"<(ArticleTitle|AbstractText)\b[^>]*(?<!/)>.*?</\1>", re.DOTALL)
_WORD = re.compile(r"<[^>]*>|&#?\w+;|([A-Za-z0-9]+)")
_PMID = re.compile(r'(?<=<PMID Version="\d">)\d+')


def files() -> list[Path]:
    paths = [FOLDER / f"pubmed26n{number + 1:04}.xml.gz" for number in range(FILES)]
    if not all(Path(f"{path}.md5").exists() for path in paths):
        FOLDER.mkdir(parents=True, exist_ok=True)
        records = _copies(_templates())
        for path in paths:
            body = "\n".join(itertools.islice(records, RECORDS))
            text = f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{body}\n</PubmedArticleSet>\n'
            path.write_bytes(content := gzip.compress(text.encode(), 6))
            digest = hashlib.md5(content).hexdigest()
            Path(f"{path}.md5").write_text(f"MD5({path.name})= {digest}\n")
    return paths


def _templates() -> list[list[str]]:
    """Give each record as parts, of which every second is to be spelt anew."""
    old, new = (gzip.decompress(p.read_bytes()).decode() for p in (BACKGROUND, GENERAL_PUBMED))
    records = re.findall(r"<PubmedArticle>.*?</PubmedArticle>", new, re.DOTALL) + [
        f"<PubmedArticle>{citation}<PubmedData/></PubmedArticle>"
        for citation in re.findall(r"<MedlineCitation .*?</MedlineCitation>", old, re.DOTALL)
    ]
    known = set(read_vectors(DEFAULT_VECTORS).words)

    def mark(word: re.Match[str]) -> str:
        return f"\0{word[1]}\0" if word[1] and word[1].lower() not in known else word[0]

    return [_TEXT.sub(lambda text: _WORD.sub(mark, text[0]), r).split("\0") for r in records]


def _copies(templates: list[list[str]]) -> Iterator[str]:
    rng, pmids = random.Random(0), itertools.count(1)
    while True:
        letters = "".join(rng.sample(string.ascii_lowercase, 26))
        spelling = letters + letters.upper() + "".join(rng.sample(string.digits, 10))
        cipher = str.maketrans(string.ascii_letters + string.digits, spelling)
        for template in rng.sample(templates, len(templates)):
            parts = [p.translate(cipher) if i % 2 else p for i, p in enumerate(template)]
            yield _PMID.sub(str(next(pmids)), "".join(parts), 1)
