"""PubTator 3's annotations of genes, variants and other entities, by PMID."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pubsift.formats.plain.pubtator import MARK
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.service import BadReply, Refused, Service

INTERVAL = 0.35  # seconds between requests; NCBI allows three a second
_BATCH = 100
_ADDRESS = "https://www.ncbi.nlm.nih.gov/research/pubtator3-api"
_NONE_KNOWN = "Could not retrieve publications"  # with HTTP 400, if it knows none of the PMIDs
_ASK_AGAIN = 7 * DAY  # for a paper that it had not annotated yet


class PubTator:
    def __init__(self, service: Service, cache: Cache) -> None:
        self._service, self._cache = service, cache

    def annotations(self, pmids: Sequence[str]) -> dict[str, list[str]]:
        """Give the lines of each paper that PubTator knows, as our PubTator reader keeps them."""
        found, wanted = {}, []
        for pmid in dict.fromkeys(pmids):
            if (cached := self._cache.get(pmid)) and (cached[0] or cached[1] < _ASK_AGAIN):
                found[pmid] = cached[0]
            else:
                wanted.append(pmid)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            try:
                asked = {"pmids": ",".join(batch)}
                reply = self._service.ask("publications/export/pubtator", asked, _papers)
            except Refused as error:
                if _NONE_KNOWN not in str(error):
                    raise
                reply = {}
            answers = {pmid: reply.get(pmid) for pmid in batch}
            self._cache.put(answers)
            found |= answers
        return {pmid: lines for pmid, lines in found.items() if lines is not None}


@contextmanager
def connect() -> Iterator[PubTator]:
    service = Service("PubTator", "PUBSIFT_PUBTATOR_URL", _ADDRESS, INTERVAL)
    with service, Cache(service.address + "#annotations") as cache:
        yield PubTator(service, cache)


def _papers(content: bytes) -> dict[str, list[str]]:
    text = content.decode(errors="replace")
    if text.strip() and not MARK.search(text):
        raise BadReply(f"it is not PubTator's format: {' '.join(text.split())[:100]}")
    papers: dict[str, list[str]] = {}
    for line in text.split("\n"):
        pmid, _, rest = line.partition("\t")
        if MARK.match(line):
            papers.setdefault(line.partition("|")[0], [])
        elif pmid in papers:
            papers[pmid].append(rest.rstrip())
    return papers
