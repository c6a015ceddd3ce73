"""Invented papers whose label only the body tells, as records and as JATS."""

import random
from dataclasses import replace

from helpers import FILLER, invented

from pubsift import Record

TELLING = "Baits were screened in a yeast two-hybrid assay."
OTHER_TELLING = "Larvae were injected with zorbulin morpholinos."
_WORDS = [*FILLER, *(a + b + c for a in "bdfgklmnpr" for b in "aeiou" for c in ("lo", "rex", "n"))]


def with_bodies(relevant, irrelevant, seed=0, where="Methods", decoy=None, noise=1.0):
    """A relevant paper has one telling sentence in `where`, and any other has it in `decoy`."""
    rng = random.Random(seed)

    def paragraph(sentences, extra=""):
        own = [" ".join(rng.choices(_WORDS, k=9)).capitalize() + "." for _ in range(sentences)]
        own.insert(rng.randrange(1, sentences), extra)
        return " ".join(filter(None, own))

    papers = []
    for paper in invented(relevant, irrelevant, seed, noise):
        place = where if paper.label else decoy
        sizes = {"Introduction": 3, "Methods": 20, "Results": 3, "Figure 1": 2}
        body = {name: paragraph(n, TELLING if name == place else "") for name, n in sizes.items()}
        papers.append(replace(paper, body=body))
    return papers


def abstracts_of(papers):
    return [replace(paper, body=[]) for paper in papers]


def jats_of(paper: Record, references=""):
    ids = "".join(
        f'<article-id pub-id-type="{kind}">{value}</article-id>'
        for kind, value in (("pmid", paper.pmid), ("doi", paper.doi))
        if value
    )
    body = "".join(
        f"<fig><label>{heading}</label><caption><p>{text}</p></caption></fig>"
        if kind == "caption"
        else f"<sec><title>{heading}</title><p>{text}</p></sec>"
        for kind, heading, text in paper.body
    )
    return (
        f"<article><front><article-meta>{ids}<title-group><article-title>{paper.title}"
        f"</article-title></title-group><abstract><p>{paper.abstract}</p></abstract></article-meta>"
        f"</front><body>{body}</body><back><ref-list><ref>{references}</ref></ref-list></back>"
        "</article>"
    )


def folder_of(papers, folder):
    folder.mkdir()
    for place, paper in enumerate(papers):
        (folder / f"paper-{place}.xml").write_text(jats_of(paper), encoding="utf-8")
    return folder


def open_in_europe_pmc(server, paper, pmcid):
    hit = {"id": paper.pmid, "source": "MED", "pmid": paper.pmid, "pmcid": pmcid}
    server.preprints.append(hit | {"isOpenAccess": "Y"})
    server.files[f"/{pmcid}/fullTextXML"] = jats_of(paper)
