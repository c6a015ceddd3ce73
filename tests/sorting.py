"""Invented papers in topics, and of study designs."""

import random
from dataclasses import replace

from helpers import FILLER

from pubsift import Record

WORDS = {
    "binding": "mutant interaction complex dimer".split(),
    "sleep": "insomnia night circadian melatonin".split(),
    "diet": "nutrition calories fasting protein".split(),
}

DESIGNS = {
    "rct": Record(
        title="A randomised, double-blind, placebo-controlled trial of a drug for migraine",
        abstract="We randomly assigned 240 patients with migraine to the drug or to placebo in a "
        "double-blind trial. The primary outcome was the number of headache days at 12 weeks. In "
        "the intention-to-treat analysis, the drug group improved more than the placebo group.",
    ),
    "animal": Record(
        title="A compound protects the hippocampus of rats after ischaemia",
        abstract="Male Wistar rats were injected intraperitoneally with the compound at 10 mg/kg. "
        "The animals were killed after seven days. Treated rats and mice had less neuronal loss in "
        "the hippocampus, and did better in the water maze than untreated rats.",
    ),
    "case-report": Record(
        title="A rare tumour of the spine in a young woman: a case report",
        abstract="We report the case of a 34-year-old woman who presented with back pain. Imaging "
        "revealed a mass, and she underwent surgery. The patient recovered. To our knowledge, this "
        "is the first reported case of this rare tumour in the spine.",
    ),
}


def in_topics(papers, seed=0):
    """Each topic has every sixth paper, and `extra["kinds"]` lists a paper's topics."""
    rng, records = random.Random(seed), []
    for place in range(papers):
        kinds = [name for offset, name in enumerate(WORDS) if place % 6 == offset]
        words = [*rng.choices(FILLER, k=25), *(w for k in kinds for w in rng.sample(WORDS[k], 3))]
        rng.shuffle(words)
        records.append(
            Record(
                pmid=str(80_000_000 + 1000 * seed + place),
                title=" ".join(rng.choices(FILLER, k=8)).capitalize(),
                abstract=f"Here the {' '.join(words)} and more.",
                extra={"kinds": kinds},
            )
        )
    return records


def unsorted(records):
    return [replace(record, extra={}) for record in records]


def kinds_of(number):
    """Give the topics of the paper with this number, in a project of `in_topics`."""
    return list(WORDS)[(number - 1) % 6 :][:1]


def judged(project):
    """Give the team's decided topics of each paper that has any, by its number."""
    found = {paper.number: paper.record.extra["topics_judged"] for paper in project.papers()}
    decided = {n: {t: v for t, v in own.items() if v is not None} for n, own in found.items()}
    return {number: own for number, own in decided.items() if own}
