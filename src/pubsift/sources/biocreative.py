"""Reads the BioCreative triage corpora from their organisers' files, and checks their counts."""

import html
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.values import clean, parse_label
from pubsift.formats.reading import read_source
from pubsift.formats.streams.containers import Source, stream_sources
from pubsift.formats.streams.decoding import Text
from pubsift.record import Record
from pubsift.sources.service import Service

_IAS = "dqshuai/text_classification-of-biomedicine/c2aee2fba4/word2vec_ISA/IAS"


@dataclass(frozen=True)
class Split:
    papers: int
    relevant: int
    files: str  # a pattern for the names of the files that give its labels


@dataclass(frozen=True)
class Corpus:
    title: str
    splits: dict[str, Split]
    texts: str = "(?!)"  # a pattern for the names of files that give only text
    downloads: list[str] = field(default_factory=list)  # paths among GitHub's raw files


CORPORA = {
    "pm": Corpus(
        "BioCreative VI Precision Medicine",
        {
            "train": Split(4082, 1729, r"PMtask_Triage_TrainingSet\.(json|xml)"),
            "test": Split(1427, 704, r"PMtask_Triage_TestSet\.(json|xml)"),
        },
        downloads=["ncbi-nlp/BC6PM/70331ed369/PMtask_json.zip"],
    ),
    "act": Corpus(
        "BioCreative III Article Classification",
        {
            "train": Split(2280, 1140, r"bc3_act_gold_standard\.tsv|train\.jsonl"),
            "dev": Split(4000, 682, r"bc3_act_gold_standard_development\.tsv|dev\.jsonl"),
            "test": Split(6000, 910, r"bc3_act_gold_standard_test\.tsv|label\.txt|test\.jsonl"),
        },
        texts=r"\d+\.txt",
    ),
    "ias": Corpus(
        "BioCreative II Interaction Articles",
        {
            "train": Split(
                5495,
                3536,
                r"bc2_ppi_ias_(abstract|pmid)_(pos|neg)\.txt|train_(negatives\.jsonl|positive_pmids\.txt)",
            ),
            "test": Split(677, 338, r"ias_test_pmid2label\.txt|test\.jsonl"),
        },
        texts=r"ias_test_abs\.txt",
        downloads=[
            f"{_IAS}/TRAIN/bc2_ppi_ias_abstract_neg.txt",
            f"{_IAS}/TRAIN/bc2_ppi_ias_pmid_pos.txt",
            f"{_IAS}/TEST/ias_test_abs.txt",
            f"{_IAS}/TEST/ias_test_pmid2label.txt",
        ],
    ),
}
OTHER_NAMES = {"bc6pm": "pm", "bc3act": "act", "bc2ias": "ias"}


def download(corpus: Corpus) -> Iterator[Source]:
    address = "https://raw.githubusercontent.com"
    with Service("GitHub", "PUBSIFT_GITHUB_URL", address, 0.0) as service:
        for path in corpus.downloads:
            yield from stream_sources(io.BytesIO(service.ask(path, {}, bytes)), path)


def assemble(corpus: Corpus, sources: Iterable[Source], place: str) -> dict[str, list[Record]]:
    """Give each split's papers. One for which the files hold no text is a bare PMID."""
    texts: dict[str, Record] = {}
    # For each split, the labels that each folder gives: other corpora's files may have like names.
    offers: dict[str, dict[str, dict[str, int]]] = {name: {} for name in corpus.splits}
    for source in sources:
        path = PurePath(source.name.removesuffix(".gz"))
        splits = [n for n, split in corpus.splits.items() if re.fullmatch(split.files, path.name)]
        if splits or re.fullmatch(corpus.texts, path.name):
            for record in _reader(path.name)(source):
                if record.has_text:
                    texts.setdefault(record.id, record)
                if splits and (label := _label(path.name, record)) is not None:
                    offers[splits[0]].setdefault(str(path.parent), {}).setdefault(record.id, label)

    result = {}
    for name, split in corpus.splits.items():
        counts = {(len(o), sum(o.values())): o for o in offers[name].values()}
        if not (labels := counts.get((split.papers, split.relevant))):
            found = " or ".join(f"{n:,} with {r:,}" for n, r in counts) or "no file of it"
            raise InputError(
                f"{place}: the {name} set of {corpus.title} has {split.papers:,} papers with "
                f"{split.relevant:,} relevant, but this holds {found}. "
                "Give the organisers' whole distribution with --from."
            )
        result[name] = [
            replace(texts.get(pmid) or Record(pmid=pmid), label=label)
            for pmid, label in labels.items()
        ]
    return result


def _label(name: str, record: Record) -> int | None:
    kind = re.search(r"_(pos|neg)", name)
    return parse_label(kind[1]) if kind else record.label


def _reader(name: str) -> Callable[[Source], Iterator[Record]]:
    if re.fullmatch(r"\d+\.txt", name):
        return _act_paper
    if "_abs" in name:
        return _ias_entries
    return lambda source: read_source(source, ReadOptions())


def _act_paper(source: Source) -> Iterator[Record]:
    """The file is named after the PMID. Its lines 3 and 7 are the title and the abstract."""
    lines = [*Text(source).lines(), *[""] * 7]
    yield Record(pmid=PurePath(source.name).stem, title=clean(lines[2]), abstract=clean(lines[6]))


def _ias_entries(source: Source) -> Iterator[Record]:
    """These look like XML, but have no root and leave "<" unescaped."""
    text, parts, tag = Text(source), dict[str, list[str]](), ""
    for line in text.lines():
        if line.strip() == "</ENTRY>":
            pmid, title, abstract = (
                html.unescape(clean(parts.get(name))) for name in ("PMID", "TITLE", "ABSTRACT")
            )
            yield Record(pmid=pmid, title=title, abstract=abstract)
            text.record_ended()
            parts = {}
        elif found := re.fullmatch(r"<(/?[A-Z_]+)>", line.strip()):
            tag = found[1]
        else:
            parts.setdefault(tag, []).append(line)
