"""A patient, polite HTTP client: it keeps to a rate, and tries again when a reply is unusable."""

import ipaddress
import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote_plus, urlencode

import httpx
import socksio

from pubsift.errors import ServiceError
from pubsift.wording import count

T = TypeVar("T")

FIRST_WAIT = 0.5  # seconds; it doubles with each try
_TRIES = 6
_TRIES_FLAKY = 12  # where 3 requests in 10 fail, one in two million fails as often as this
_TRIES_UNREACHED = 2  # so that a machine with no network says so within seconds
_TRIES_REFUSED = 3
_LONGEST_WAIT = 120.0
_LONGEST_QUERY = 1000  # characters in an address; more go in the body of a POST
_SPENT = "answers no more today: its daily budget is spent"
_TIMEOUT = httpx.Timeout(60, connect=3)
_UNREACHED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, socksio.SOCKSError)

_next_request: dict[str, float] = {}  # by address, so that clients in one process share a rate
_taking_turns = threading.Lock()


class BadReply(Exception):
    """A reply that holds no answer. `refusal` says that the service itself named an error."""

    def __init__(self, cause: str, refusal: bool = False) -> None:
        super().__init__(cause)
        self.refusal = refusal


class Refused(ServiceError):
    """The service understood the request, and will not answer it."""


class NotFound(ServiceError):
    """The service answered HTTP 404."""


class BudgetSpent(ServiceError):
    """The service will answer no more today."""


class Service:
    """A service that `is_flaky` fails good requests at random, even with HTTP 404.

    Waiting long does not help there, so it gets more tries in the same time. With one that
    `has_budget`, HTTP 429 may mean that the day's requests are used up.
    """

    has_budget = False
    bearer = ""  # a key that travels in a header

    def __init__(
        self,
        name: str,
        variable: str,
        address: str,
        interval: float,
        secret: str = "",
        is_flaky: bool = False,
    ) -> None:
        self._is_flaky = is_flaky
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
        return self._trying(lambda: self._send(path, parameters), lambda got: parse(got.content))

    def find(
        self, path: str, parameters: Mapping[str, str], parse: Callable[[bytes], T]
    ) -> T | None:
        """Like `ask`, for one thing that the service may well not have."""
        try:
            return self._trying(
                lambda: self._send(path, parameters), lambda got: parse(got.content), may_lack=True
            )
        except NotFound:
            return None

    def download(self, path: str, target: Path) -> None:
        """Add to `target` what it lacks of a file. A try that breaks off loses nothing."""

        def send() -> httpx.Response:
            have = target.stat().st_size if target.exists() else 0
            headers = {"Accept-Encoding": "identity"} | (
                {"Range": f"bytes={have}-"} if have else {}
            )
            with self._paced().stream("GET", f"{self.address}/{path}", headers=headers) as reply:
                self._reached = True
                if reply.status_code == 416:  # there is no more
                    return httpx.Response(200)
                if not reply.is_success:
                    reply.read()
                    return reply
                with target.open("ab" if reply.status_code == 206 else "wb") as file:
                    file.writelines(reply.iter_raw())
                return reply

        self._trying(send, lambda _: None)

    def _trying(
        self,
        send: Callable[[], httpx.Response],
        parse: Callable[[httpx.Response], T],
        may_lack: bool = False,
    ) -> T:
        most, doublings = (_TRIES_FLAKY, 2) if self._is_flaky else (_TRIES, _TRIES)
        passing = (404, 408, 429) if self._is_flaky else (408, 429)
        failures = Counter[int]()  # by their limit, so that one kind does not use up another's
        for attempt in range(most):
            wait, tries, kind = FIRST_WAIT * 2 ** min(attempt, doublings), most, ServiceError
            remedy = "Try again later; what has been fetched is kept."
            try:
                reply = send()
                self._reached, status = True, reply.status_code
                if reply.is_success:
                    return parse(reply)
                cause = (
                    f"answered HTTP {status}: {' '.join(self._redacted(reply.text).split())[:150]}"
                )
                if (after := reply.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, float(after))
                if status == 404 and may_lack:
                    tries, kind = _TRIES_REFUSED if self._is_flaky else 1, NotFound
                elif status == 429 and self.has_budget:
                    # Our pace is far below its limit for a second, so throttling does not last.
                    is_spent = reply.headers.get("X-RateLimit-Remaining") == "0"
                    tries = 1 if is_spent or wait > _LONGEST_WAIT else _TRIES_REFUSED
                    kind, cause, remedy = BudgetSpent, _SPENT, _renewal(reply)
                elif status < 500 and status not in passing:
                    tries, kind = 2, Refused  # under load, NCBI answers 400 to a good request
                    key = "NCBI_API_KEY" if self.secret else "your key" if self.bearer else ""
                    remedy = "Check the request" + (f", and {key}." if key else ".")
            except BadReply as error:
                cause = f"gave no usable answer: {self._redacted(str(error))[:200]}"
                if error.refusal:
                    tries, kind, remedy = _TRIES_REFUSED, Refused, "Check the query, or try later."
            except (httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError) as error:
                detail = self._redacted(str(error)) or type(error).__name__
                cause = f"can't be reached at {self.address} ({detail})"
                remedy = f"Check the network connection, and any proxy or {self.variable}."
                if isinstance(error, _UNREACHED) and not self._reached:
                    tries = _TRIES_UNREACHED
                elif isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
                    tries = 1
            failures[tries] += 1
            if failures[tries] == tries or attempt + 1 == most:
                break
            time.sleep(min(wait, _LONGEST_WAIT))
        raise kind(f"{self.name} {cause.rstrip('.: ')}. {remedy}")

    def _paced(self) -> httpx.Client:
        self._client = self._client or new_client(self.name)
        while True:
            with _taking_turns:
                if (wait := _next_request.get(self.address, 0.0) - time.monotonic()) <= 0:
                    _next_request[self.address] = time.monotonic() + self.interval
                    return self._client
            time.sleep(wait)

    def _send(self, path: str, parameters: Mapping[str, str]) -> httpx.Response:
        client, address = self._paced(), f"{self.address}/{path}"
        # Addresses end up in logs, so a key travels in the body.
        if self.secret or (path.endswith(".fcgi") and len(urlencode(parameters)) > _LONGEST_QUERY):
            return client.post(address, data=parameters)
        key = {"Authorization": f"Bearer {quote_plus(self.bearer)}"} if self.bearer else {}
        return client.get(address, params=parameters, headers=key)

    def _redacted(self, text: str) -> str:
        for form in {self.secret, quote_plus(self.secret), self.bearer} - {""}:
            text = text.replace(form, "***")
        return text


def new_client(name: str, **changes: Any) -> httpx.Client:
    headers = {"User-Agent": f"pubsift/{version('pubsift')}"}
    options: dict[str, Any] = {"timeout": _TIMEOUT, "follow_redirects": True} | changes
    try:
        return httpx.Client(headers=headers, **options)
    except (ValueError, httpx.InvalidURL):  # its text would show the proxy's address
        raise ServiceError(
            f"{name} can't be reached: a proxy setting can't be used. ALL_PROXY, "
            "HTTPS_PROXY and HTTP_PROXY take http://HOST:PORT or socks5://HOST:PORT."
        ) from None
    except OSError as error:
        raise ServiceError(
            f"{name} can't be reached: the certificates can't be read ({error}). Check "
            "SSL_CERT_FILE and SSL_CERT_DIR."
        ) from None


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def contact_address() -> str:
    """The user's own address, for the services that ask who is calling."""
    return "".join((os.environ.get("PUBSIFT_EMAIL") or os.environ.get("NCBI_EMAIL") or "").split())


def _renewal(reply: httpx.Response) -> str:
    seconds = reply.headers.get("X-RateLimit-Reset", "")
    is_known = seconds.isdecimal() and len(seconds) < 6
    hours = f", in about {count(math.ceil(int(seconds) / 3600), 'hour')}" if is_known else ""
    return f"It is renewed at midnight UTC{hours}; what has been fetched is kept."


def quoted(phrase: str) -> str:
    """Make a phrase of a query. Neither PubMed nor Europe PMC searches for a quotation mark."""
    return '"' + phrase.replace('"', " ").replace("\\", " ") + '"'
