"""Unpaywall, which knows the open copies of a DOI. It answers only those who give an address."""

from urllib.parse import quote

from pubsift.formats.cleaning.values import clean
from pubsift.sources.replies import at, json_object, listed
from pubsift.sources.service import Service

INTERVAL = 0.1


def connect() -> Service:
    service = Service("Unpaywall", "PUBSIFT_UNPAYWALL_URL", "https://api.unpaywall.org", INTERVAL)
    service.address, service.has_budget = service.address.removesuffix("/v2"), True
    return service


def open_copies(service: Service, doi: str, email: str) -> tuple[list[str], str]:
    """Give the addresses of PDFs, the best first, and that of a page on which it can be read."""
    body = service.find(
        f"v2/{quote(doi)}", {"email": email}, lambda reply: json_object(reply, "is_oa")
    )
    places = [at(body, "best_oa_location"), *listed(body, "oa_locations")]
    pdfs = dict.fromkeys(clean(at(place, "url_for_pdf")) for place in places)
    return list(filter(None, pdfs)), clean(at(places[0], "url"))
