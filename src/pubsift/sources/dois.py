"""Finds the papers of DOIs: in PubMed, and then in Europe PMC, which has preprints too."""

import logging
import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from pubsift.errors import ServiceError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources import europepmc, pubmed

log = logging.getLogger(__name__)

Connect = Callable[[], AbstractContextManager[pubmed.PubMed | europepmc.EuropePMC]]


def records(
    dois: Iterable[str], progress: Progress, refresh: float = math.inf, ask_pubmed: bool = True
) -> dict[str, Record]:
    """Give the papers that were found, by their DOIs in lower case.

    One service's failure is only a warning, as long as the other has answered.
    """
    wanted = list(dict.fromkeys(doi.lower() for doi in dois))
    services: list[Connect] = (
        [pubmed.connect, europepmc.connect] if ask_pubmed else [europepmc.connect]
    )
    found: dict[str, Record] = {}
    faults = []
    for connect, share in zip(services, progress.split([("", 1)] * len(services)), strict=True):
        if not (wanted := [doi for doi in wanted if doi not in found]):
            break
        try:
            with connect() as client:
                for doi, record in client.by_doi(wanted, share, refresh):
                    found[doi] = record
        except ServiceError as error:
            faults.append(error)
    if len(faults) == len(services):
        raise faults[0]
    if faults and any(doi not in found for doi in wanted):
        log.warning("Some DOIs could not be looked up everywhere. %s", faults[0])
    return found
