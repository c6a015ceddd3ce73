"""The ready-made model study-design: how it is built, and how well it does.

python benchmarks/study_design.py

People labelled papers from neuroscience. To teach it the rest of PubMed, rules label more papers
where their wording leaves little doubt. The cut-offs and the card's figures rest on people's.
"""

import random
import re
from dataclasses import replace

import numpy as np
from corpora import BACKGROUND, CORPORA, GENERAL_PUBMED, outside_test_sets, with_abstracts
from peers import texts_of
from runs import print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

import pubsift
from pubsift import Record
from pubsift.api.material import Extras
from pubsift.api.papers import Input
from pubsift.progress import SILENT
from pubsift.triage.model import Triage
from pubsift.triage.topics import Card, TopicModels
from pubsift.triage.training.fit_topics import fit_topics
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.topic_set import NOT_JUDGED, topic_set
from pubsift.triage.training.transfer import TransferOptions

# Each design is the study types that start so.
DESIGNS = {
    "rct": "Human-RCT-",
    "systematic-review": "Human-systematic-review",
    "animal": "Animal-",
    "case-report": "Human-case-report",
}
# Learning from these too made it keep twice as many papers that are no trials.
TRIALS = CORPORA / "unlabelled/trial_reports.jsonl.gz"
SAMPLES = {
    CORPORA / "unlabelled/general_2022.jsonl.gz": 1500,
    BACKGROUND: 600,
    CORPORA / "unlabelled/clinical_1991.jsonl.gz": 1500,
    CORPORA / "unlabelled/clinical_questions.jsonl.gz": 500,
    CORPORA / "unlabelled/abstracts.jsonl.gz": 500,
}
# Model-labelled: the trials in the sample of general PubMed, among the abstracts that speak of
# randomising, blinding, a placebo or a crossover. A trial that speaks of none is not among them.
GENERAL_TRIALS = (
    "31839732 31839789 31839849 31839852 31839857 31839881 31839913 31839914 31839957 31839988 "
    "31840162 31840204 31840247 31840248 31840263 31840273 31840286 31840424"
).split()
CARD = Card.of_today(
    "study-design",
    "Finds randomised trials in people (rct), systematic reviews, animal studies and case reports, "
    "by title and abstract. It learnt from StudyTypeTeller, which two annotators of the Ineichen "
    "group in Zurich labelled, and from papers of other fields that rules of wording labelled.",
    "The papers that people labelled are from neuroscience, with the rare designs enriched, and "
    "the figures and the recall promise rest on them alone. A trial's protocol is no rct. A trial "
    "whose abstract does not speak of randomisation is often missed. It reads English, and no full "
    "text or MeSH term. For a review that must miss no trial, sort by it; do not exclude by it.",
)

SPECIES = (
    r"\b(mice|mouse|murine|rats?|rabbits?|pigs?|piglets?|swine|dogs?|cats|horses?|cows?|cattle|"
    r"calves|sheep|lambs|ewes|goats?|broilers?|chickens?|chicks|hens|ducks|zebrafish|fish|"
    r"monkeys?|macaques?|hamsters?|animals)\b"
)
PEOPLE = r"\b(patients|participants|subjects|volunteers|women|men|children|adults|infants)\b"
ALLOCATED = r"(were|was) (then )?randomi[sz]ed|randomly (assigned|allocated)"
TRIAL = r"randomi[sz]|randomly (assig|alloc|divid)|at random|placebo|-blind|cross-?over|\btrial\b"
NOT_ALLOCATED = r"mendelian|training (set|cohort|and)|validation (set|cohort)|(block|ized) design"


def judged(part: str) -> list[Record]:
    papers = pubsift.read(CORPORA / f"topics/study_types_{part}.jsonl.gz")
    return [replace(paper, extra={"topics": designs_of(paper)}) for paper in papers]


def designs_of(paper: Record) -> list[str]:
    return [name for name, start in DESIGNS.items() if paper.extra["topics"][0].startswith(start)]


def by_rules(paper: Record) -> list[int]:
    """Give each design's label: 1 or 0 where the wording is plain, and else none."""
    title, text = paper.title.lower(), f"{paper.title} {paper.abstract}".lower()

    def label(yes: object, maybe: object) -> int:
        return 1 if yes else NOT_JUDGED if maybe else 0

    species, people = re.findall(SPECIES, text), re.search(PEOPLE, text)
    review = re.search(r"systematic (literature )?review|meta-analysis", title)
    animal = len(species) >= 3 and not people and not re.search(r"review", text)
    other = review or animal or re.search(NOT_ALLOCATED, text)
    trial = re.search(ALLOCATED, text) and people and not species and not other
    case = r"case report|we (report|present|describe) (here )?(a|the) (\w+ )?case of a\b"
    return [
        label(trial and "protocol" not in title, re.search(TRIAL, text) and not other),
        label(review, re.search(r"systematic|meta-analy|searched|medline|pubmed", text)),
        label(animal, species or re.search(r"in vivo|animal|drosophila|larva", text)),
        label(re.search(case, text), re.search(r"\bcases?\b|year-old|\bpatient\b", text)),
    ]


def sample_of(path) -> list[Record]:
    papers = outside_test_sets(with_abstracts(path))
    random.Random(0).shuffle(papers)
    return [Record(title=p.title, abstract=p.abstract) for p in papers[: SAMPLES[path]]]


def build() -> TopicModels:
    people = judged("train")
    values = np.array([[name in p.extra["topics"] for name in DESIGNS] for p in people], np.int8)
    more = [paper for path in SAMPLES for paper in sample_of(path)]
    # As background they are learnt from in every way, but count for no figure and no cut-off.
    papers = topic_set(people, list(DESIGNS), values, more, 0, "study types")
    papers.values[papers.background] = list(map(by_rules, papers.records[len(people) :]))
    vocabulary = Extras(Input([])).vocabulary(papers.records, [], None, SILENT)
    sources = ["study_types_train.jsonl.gz", *(path.name for path in SAMPLES)]
    models = fit_topics(
        papers,
        vocabulary,
        Recipe(model="linear", changes={"focus_weight": 0.0}),
        [TransferOptions()] * len(DESIGNS),
        SILENT,
        sources=sources,
        ranked_order=False,
    )
    by_name = {name: with_rules_apart(model) for name, model in models.by_name.items()}
    return TopicModels(by_name, card=CARD)


def with_rules_apart(model: Triage) -> Triage:
    """Name the papers that rules labelled for what they are, and ship no paper's title."""
    own, (member,) = ~model.background, model.members
    origin = replace(
        model.provenance,
        doubtful_labels=None,
        labelled_by="a set of rules",
        model_labelled=int(model.background.sum()),
    )
    return replace(
        model,
        members=[replace(member, held_out=member.held_out[own], from_title=member.from_title[own])],
        labels=model.labels[own],
        background=model.background[own],
        counted=model.counted[own],
        provenance=origin,
    )


def measure() -> None:
    model, train, test = pubsift.load("study-design"), judged("train"), judged("test")
    general = with_abstracts(GENERAL_PUBMED)
    trials = [paper for paper in pubsift.read(TRIALS) if "protocol" not in paper.title.lower()]
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    features, rows, scripts = words.fit_transform(texts_of(train)), [], {}

    def kept(name: str, papers: list[Record]) -> str:
        return f"{np.mean(model.score(papers, topic=name) >= model.threshold(topic=name)):.1%}"

    def both(name: str, papers: list[Record], labels: list[bool]) -> list[str]:
        theirs = scripts[name].decision_function(words.transform(texts_of(papers)))
        each = model.score(papers, topic=name), theirs
        return [f"{average_precision_score(labels, s):.3f}" for s in each]

    for name in DESIGNS:
        labels, wanted = ([name in p.extra["topics"] for p in part] for part in (train, test))
        scripts[name] = LogisticRegression(C=10, max_iter=1000).fit(features, labels)
        relevant = [paper for paper in test if name in paper.extra["topics"]]
        rows.append([name, *both(name, test, wanted), kept(name, relevant), kept(name, general)])
    print_table(["design", "AP", "script's AP", "recall at 0.95", "general PubMed kept"], rows)

    ours, theirs = both("rct", general, [paper.pmid in GENERAL_TRIALS for paper in general])
    found = kept("rct", [paper for paper in general if paper.pmid in GENERAL_TRIALS])
    print(f"\nrct on {len(general)} papers of general PubMed: AP {ours}; the script has {theirs}.")
    print(f"It keeps {found} of their trials, and {kept('rct', trials)} of {len(trials):,} others.")


if __name__ == "__main__":
    measure()
