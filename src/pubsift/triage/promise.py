"""The recall that a cut-off promises: from held-out papers, from an audit, or not at all."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Literal

from pubsift.triage.cutoff import CutOff
from pubsift.triage.model import Triage


@dataclass(frozen=True)
class AuditRecord:
    """What a model keeps of its last audit, as `Provenance.audit`."""

    date: str
    sources: list[str]
    cut_off: str  # its rule, in words
    logit: float
    title_logit: float
    papers: int
    skipped: int
    drawn: int  # of the skipped papers
    missed: int  # the relevant ones among those
    recall: float | None
    interval: list[float]
    assured: float
    refutes: bool  # it ruled out what the held-out papers had promised

    @classmethod
    def of(cls, model: Triage) -> "AuditRecord | None":
        return cls(**model.provenance.audit) if model.provenance.audit else None

    def added_to(self, model: Triage) -> Triage:
        """It replaces an earlier one, but a promise that was refuted stays so."""
        earlier = AuditRecord.of(model)
        own = replace(self, refutes=True) if earlier and earlier.refutes else self
        return replace(model, provenance=replace(model.provenance, audit=asdict(own)))

    def covers(self, cut: CutOff) -> bool:
        """Does that cut-off keep every paper that the audited one keeps?"""
        return cut.logit <= self.logit + 1e-9 and cut.for_titles <= self.title_logit + 1e-9


@dataclass(frozen=True)
class Promise:
    recall: float | None  # with 95% confidence
    basis: Literal["held-out papers", "audit", "reading all"] | None
    objection: str  # why the held-out papers promise nothing, if they don't

    @classmethod
    def of(cls, model: Triage, cut: CutOff) -> "Promise":
        audit, objection = AuditRecord.of(model), _objection(model)
        if cut.recall == 1:
            return cls(1.0, "reading all", "")
        if not objection:
            return cls(cut.assured, "held-out papers", "")
        if audit and audit.covers(cut) and audit.assured:
            return cls(audit.assured, "audit", objection)
        return cls(None, None, objection)


def _objection(model: Triage) -> str:
    origin, audit = model.provenance, AuditRecord.of(model)
    if origin.unchecked:
        return f"this model is model-labelled, by {origin.labelled_by}"
    if origin.ranked_order:
        return "the labels were gathered in ranked order, which favours easy papers"
    if origin.seen_before:
        return "the model that this one learnt from had seen the held-out papers"
    if audit and audit.refutes:
        return "an audit found less recall than the held-out papers had promised"
    return ""


def round_down(share: float) -> str:
    return f"{math.floor(share * 1000 + 1e-6) / 1000:.3f}"


def round_up(share: float) -> str:
    return f"{math.ceil(share * 1000 - 1e-6) / 1000:.3f}"
