"""Makes ten files like PubMed's, of 30,000 records each, from the 1,360 records of two real ones.

Each copy has its own PMIDs. The only cache is the tokenizer's, of pieces of text that are no plain
word or number. So that it gains nothing by the repeats, each copy puts its own mark, which the
tokenizer drops, before every such piece that stands in only one record.
"""

import gzip
import hashlib
import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpora import BACKGROUND, GENERAL_PUBMED, WORK

FILES, RECORDS = 10, 30_000
FOLDER = WORK / "pubmed"

_TEXT = re.compile(r"<(ArticleTitle|AbstractText)\b[^>]*(?<!/)>.*?</\1>", re.DOTALL)
_PIECE = re.compile(r"<[^>]*>|([^\s<]+)")
_PLAIN = re.compile(r"[(\[]?(?:[A-Za-z]{1,16}(?:-[a-z]+)*|\d+(?:[.,-]\d+)?)[.,;:)\]%]{0,3}")
_PMID = re.compile(r'(?<=<PMID Version="\d">)\d+')


def files(number: int = FILES) -> list[Path]:
    paths = [FOLDER / f"pubmed26n{place + 1:04}.xml.gz" for place in range(number)]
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


def _templates() -> list[str]:
    """Give each record, with a null character wherever a mark goes."""
    old, new = (gzip.decompress(p.read_bytes()).decode() for p in (BACKGROUND, GENERAL_PUBMED))
    records = re.findall(r"<PubmedArticle>.*?</PubmedArticle>", new, re.DOTALL) + [
        f"<PubmedArticle>{citation}<PubmedData/></PubmedArticle>"
        for citation in re.findall(r"<MedlineCitation .*?</MedlineCitation>", old, re.DOTALL)
    ]
    texts = [" ".join(text[0] for text in _TEXT.finditer(record)) for record in records]
    papers = Counter(piece for text in texts for piece in set(_PIECE.findall(text)))

    def mark(piece: re.Match[str]) -> str:
        is_rare = piece[1] and papers[piece[1]] == 1 and not _PLAIN.fullmatch(piece[1])
        return f"\0{piece[0]}" if is_rare else piece[0]

    return [_TEXT.sub(lambda text: _PIECE.sub(mark, text[0]), record) for record in records]


def _copies(templates: list[str]) -> Iterator[str]:
    rng, pmids = random.Random(0), itertools.count(1)
    for mark in itertools.product("#$@^|~\\", repeat=3):
        for template in rng.sample(templates, len(templates)):
            yield _PMID.sub(str(next(pmids)), template.replace("\0", "".join(mark)), 1)
