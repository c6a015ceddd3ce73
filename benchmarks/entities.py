"""Mention F1 of the mutation patterns on tmVar, and of the gene tagger on BC2GM."""

import argparse
import gzip
import zipfile
from collections import defaultdict

from corpora import CORPORA
from runs import print_table

from pubsift.entities.genes import GeneTagger, built_in_tagger
from pubsift.entities.mutations import find_mutations


def gene_sentences(split: str, file: str = "GENE.eval") -> list[tuple[str, list[tuple[int, int]]]]:
    """BC2GM's offsets leave out white space, and include their end."""
    with zipfile.ZipFile(CORPORA / "entities/bc2gm.zip") as archive:
        lines, marks = (archive.read(f"{split}/{name}").decode() for name in (f"{split}.in", file))
    offsets = defaultdict(list)
    for mark in marks.splitlines():
        name, places, _ = mark.split("|", 2)
        offsets[name].append(tuple(map(int, places.split())))
    sentences = []
    for name, _, text in (line.partition(" ") for line in lines.splitlines()):
        solid = [place for place, character in enumerate(text) if not character.isspace()]
        sentences.append((text, [(solid[start], solid[end] + 1) for start, end in offsets[name]]))
    return sentences


def measures(right: int, wrong: int, missed: int) -> list[str]:
    shares = right / (right + wrong), right / (right + missed)
    return [f"{value:.3f}" for value in (*shares, 2 * right / (2 * right + wrong + missed))]


def genes(tagger: GeneTagger, sentences: list, alternatives: list | None = None) -> list[str]:
    """With alternatives, as the organisers score: one that overlaps a mention stands for it."""
    right = wrong = missed = 0
    for place, (text, gold) in enumerate(sentences):
        found = set(tagger.find(text))
        accepted = found & set(alternatives[place][1] if alternatives else [])
        hits = sum(
            (start, end) in found or any(a < end and b > start for a, b in accepted)
            for start, end in gold
        )
        right, missed = right + hits, missed + len(gold) - hits
        wrong += len(found - set(gold) - accepted)
    return measures(right, wrong, missed)


def mutations(split: str) -> list[str]:
    right = wrong = missed = 0
    # Read as it stands, since our reader's cleaning would move the offsets.
    with gzip.open(CORPORA / f"entities/tmvar_{split}.PubTator.txt.gz", "rt") as file:
        papers = [part.strip("\n").split("\n") for part in file.read().strip().split("\n\n")]
    for title, abstract, *marks in papers:
        gold = {tuple(map(int, mark.split("\t")[1:3])) for mark in marks}
        found = set(find_mutations(" ".join(line.split("|", 2)[2] for line in (title, abstract))))
        right, wrong = right + len(found & gold), wrong + len(found - gold)
        missed += len(gold - found)
    return measures(right, wrong, missed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    split = parser.parse_args().split
    sentences, tagger = gene_sentences(split), built_in_tagger()
    rows = [
        ["mutations, tmVar, exact span", *mutations(split)],
        ["genes, BC2GM, exact span", *genes(tagger, sentences)],
        [
            "genes, BC2GM, the organisers' alternatives accepted",
            *genes(tagger, sentences, gene_sentences(split, "ALTGENE.eval")),
        ],
    ]
    print_table(["mentions", "precision", "recall", "F1"], rows)
