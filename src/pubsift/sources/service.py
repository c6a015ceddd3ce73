"""A patient, polite HTTP client: it keeps to a rate, and tries again when a reply is unusable."""

import os
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Self, TypeVar
from urllib.parse import quote_plus, urlencode

import httpx

from pubsift.errors import ServiceError

T = TypeVar("T")

FIRST_WAIT = 0.5  # seconds; it doubles with each try
_TRIES = 6
_TRIES_UNREACHED = 2  # so that a machine with no network says so within seconds
_TRIES_REFUSED = 3
_LONGEST_WAIT = 120.0
_LONGEST_QUERY = 1000  # characters in an address; more go in the body of a POST
_TIMEOUT = httpx.Timeout(60, connect=3)

_next_request: dict[str, float] = {}  # by address, so that clients in one process share a rate


class BadReply(Exception):
    """A reply that holds no answer. `refusal` says that the service itself named an error."""

    def __init__(self, cause: str, refusal: bool = False) -> None:
        super().__init__(cause)
        self.refusal = refusal


class Refused(ServiceError):
    """The service understood the request, and will not answer it."""


class Service:
    def __init__(
        self, name: str, variable: str, address: str, interval: float, secret: str = ""
    ) -> None:
        self.name, self.variable, self.interval, self.secret = name, variable, interval, secret
        self.address = (os.environ.get(variable) or address).rstrip("/")
        self._client: httpx.Client | None = None
        self._reached = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()

    def ask(self, path: str, parameters: Mapping[str, str], parse: Callable[[bytes], T]) -> T:
        """Give the parsed reply. `parse` raises BadReply for an error that came as a success."""
        for attempt in range(1, _TRIES + 1):
            wait, tries, kind = FIRST_WAIT * 2 ** (attempt - 1), _TRIES, ServiceError
            remedy = "Try again later; what has been fetched is kept."
            try:
                reply = self._send(path, parameters)
                self._reached, status = True, reply.status_code
                if reply.is_success:
                    return parse(reply.content)
                cause = (
                    f"answered HTTP {status}: {' '.join(self._redacted(reply.text).split())[:150]}"
                )
                if (after := reply.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, float(after))
                if status < 500 and status not in (408, 429):
                    tries, kind = 2, Refused  # under load, NCBI answers 400 to a good request
                    remedy = "Check the request" + (", and NCBI_API_KEY." if self.secret else ".")
            except BadReply as error:
                cause = f"gave no usable answer: {self._redacted(str(error))[:200]}"
                if error.refusal:
                    tries, kind, remedy = _TRIES_REFUSED, Refused, "Check the query, or try later."
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                detail = self._redacted(str(error)) or type(error).__name__
                cause = f"can't be reached at {self.address} ({detail})"
                remedy = f"Check the network connection, and {self.variable} if it is set."
                unreached = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
                if isinstance(error, unreached) and not self._reached:
                    tries = _TRIES_UNREACHED
                elif isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
                    tries = 1
            if attempt >= tries:
                break
            time.sleep(min(wait, _LONGEST_WAIT))
        raise kind(f"{self.name} {cause.rstrip('.: ')}. {remedy}")

    def _send(self, path: str, parameters: Mapping[str, str]) -> httpx.Response:
        self._client = self._client or httpx.Client(
            timeout=_TIMEOUT,
            follow_redirects=True,
            headers={"User-Agent": f"pubsift/{version('pubsift')}"},
        )
        time.sleep(max(0.0, _next_request.get(self.address, 0.0) - time.monotonic()))
        _next_request[self.address] = time.monotonic() + self.interval
        address = f"{self.address}/{path}"
        # Addresses end up in logs, so a key travels in the body.
        if self.secret or (path.endswith(".fcgi") and len(urlencode(parameters)) > _LONGEST_QUERY):
            return self._client.post(address, data=parameters)
        return self._client.get(address, params=parameters)

    def _redacted(self, text: str) -> str:
        for form in {self.secret, quote_plus(self.secret)} - {""}:
            text = text.replace(form, "***")
        return text
