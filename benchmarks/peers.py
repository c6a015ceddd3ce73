"""What the speed benchmarks compare with: pip install pubmed_parser fasttext-wheel."""

import re
import tempfile
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

_WORD = re.compile(r"\w+")


def parse_xml(path: Path):
    from pubmed_parser import parse_medline_xml

    return parse_medline_xml(str(path))


def scikit_learn(judged):
    """Give a function from texts to scores."""
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression())
    return model.fit(texts_of(judged), [paper.label for paper in judged]).decision_function


def fast_text(judged):
    import fasttext

    def tokens(texts):
        return [" ".join(_WORD.findall(text.lower())) for text in texts]

    with tempfile.TemporaryDirectory() as folder:
        lines = zip(judged, tokens(texts_of(judged)), strict=True)
        (path := Path(folder) / "train").write_text(
            "".join(f"__label__{paper.label} {line}\n" for paper, line in lines)
        )
        model = fasttext.train_supervised(str(path), wordNgrams=2, thread=1, verbose=0)
    return lambda texts: model.predict(tokens(texts))


def texts_of(papers) -> list[str]:
    return [f"{paper.title} {paper.abstract}" for paper in papers]
