"""A client for `/v1/chat/completions`, as Ollama, llama.cpp, vLLM and hosted models serve it."""

import json
import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import httpx
import socksio

from pubsift.errors import ServiceError, UsageError
from pubsift.sources import service

KEY_VARIABLE = "PUBSIFT_LLM_KEY"

_TRIES, _TRIES_THROTTLED, _TRIES_UNREACHED = 4, 9, 2
_LONGEST_WAIT = 120.0
_TIMEOUT = httpx.Timeout(900, connect=5)  # on a laptop, a request waits long for its turn
_LARGEST_REPLY = 2_000_000  # bytes
_LONGEST_NAME = 200
# Some hosted models refuse one of these keys by name, and are then asked without it.
_OPTIONAL = frozenset({"temperature", "max_tokens", "maxLength"})
_REMEDIES = {
    401: f"Put a valid key in the environment variable {KEY_VARIABLE}.",
    402: "Check the account's credit.",
    404: "Check the model's name, and the address, which often ends in /v1.",
    405: "Check the address, which often ends in /v1.",
}


class NoAnswer(Exception):
    """One request failed, and others may not. `is_outage` blames the server, and not the text."""

    def __init__(self, cause: str, is_outage: bool = False) -> None:
        super().__init__(cause)
        self.is_outage = is_outage


@dataclass(frozen=True)
class LanguageModel:
    """`url` is what stands before `/chat/completions`."""

    url: str
    name: str

    @classmethod
    def at(cls, url: str, name: str) -> Self:
        """Check what a user typed. No message repeats the address, which may hold a password."""
        try:
            address = httpx.URL(url.strip())
        except (httpx.InvalidURL, UnicodeError):
            address = httpx.URL()
        is_web = address.scheme in ("http", "https") and 0 <= (address.port or 0) < 2**16
        if not is_web or not address.host:
            raise UsageError(
                "The language model's address must be a web address, such as "
                "http://localhost:11434/v1 for Ollama."
            )
        if address.userinfo or address.query or address.fragment:
            raise UsageError(
                "The language model's address is shown and stored, so it may hold no password, "
                f"'?' or '#'. Put a key in the environment variable {KEY_VARIABLE}."
            )
        if not 0 < len(name := name.strip()) <= _LONGEST_NAME or not name.isprintable():
            raise UsageError("Give the language model's name, as its server lists it.")
        path = address.path.rstrip("/").removesuffix("/chat/completions")
        return cls(str(address.copy_with(path=path or "/v1")), name)

    @property
    def is_local(self) -> bool:
        return service.is_loopback(httpx.URL(self.url).host)


class Chat:
    """Threads share it, and all of them wait when the server asks one to."""

    def __init__(self, model: LanguageModel) -> None:
        self.model, self._name = model, f"The language model at {model.url}"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ServiceError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        # What is meant for this machine must not leave it through a proxy.
        self._client = service.new_client(
            self._name, timeout=_TIMEOUT, follow_redirects=False, trust_env=not model.is_local
        )
        if self._key:
            self._client.headers["Authorization"] = f"Bearer {self._key}"
        self._refused = frozenset[str]()
        self._closed, self._reached, self._not_before = threading.Event(), False, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._client.close()

    def complete(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any]) -> str:
        """Give the reply's text. A ServiceError says that no other request would fare better."""
        form = {"name": "answers", "strict": True, "schema": schema}
        request = {
            "model": self.model.name,
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": form},
            "temperature": 0,
            "max_tokens": 3000,  # with room for a model that thinks first
        }
        failures, not_before = 0, 0.0
        while not self._closed.wait(max(not_before, self._not_before) - time.monotonic()):
            wait, refused = service.FIRST_WAIT * 2**failures, self._refused
            try:
                reply, body = self._post(_without(refused, request))
            except (httpx.HTTPError, socksio.SOCKSError) as error:
                detail = self._shown(str(error)) or type(error).__name__
                tries = _TRIES if self._reached else _TRIES_UNREACHED
                fault: Exception = NoAnswer(f"the connection failed ({detail})", is_outage=True)
                if not isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
                    fault = ServiceError(
                        f"{self._name} can't be reached ({detail}). Check that its server is "
                        "running, and the address."
                    )
                if isinstance(error, httpx.ReadTimeout):
                    tries, fault = 1, NoAnswer("the server took too long", is_outage=True)
            else:
                self._reached, status = True, reply.status_code
                if reply.is_success:
                    return _content(body)
                if status == 400 and (named := {key for key in _OPTIONAL - refused if key in body}):
                    self._refused |= named
                    continue
                tries, fault = self._fault(status, body)
                if (after := reply.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, float(after))
                if status == 429:
                    self._not_before = time.monotonic() + min(wait, _LONGEST_WAIT)
            if (failures := failures + 1) >= tries:
                raise fault
            not_before = time.monotonic() + min(wait, _LONGEST_WAIT)
        raise NoAnswer("the run was stopped")

    def _post(self, request: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        address, body = f"{self.model.url}/chat/completions", bytearray()
        with self._client.stream("POST", address, json=request) as reply:
            for chunk in reply.iter_bytes():
                if len(body := body + chunk) > _LARGEST_REPLY:
                    raise NoAnswer("the reply is far too long")
        return reply, body.decode(errors="replace")

    def _fault(self, status: int, body: str) -> tuple[int, Exception]:
        """Give the tries that this status is worth, and what to raise after them."""
        # A refused key comes back in part, which no replacing would hide.
        said = "" if status in (401, 403) else self._shown(_error_message(body))
        cause = f"answered HTTP {status}" + (f" ({said})" if said else "")
        if status == 429:
            remedy = "Check the account's quota, or try later with a smaller --parallel."
            return _TRIES_THROTTLED, ServiceError(f"{self._name} {cause}. {remedy}")
        if remedy := _REMEDIES.get(404 if status < 400 else 401 if status == 403 else status, ""):
            return 1, ServiceError(f"{self._name} {cause}. {remedy}")
        is_outage = status >= 500 or status == 408
        return _TRIES if is_outage else 1, NoAnswer(f"the server {cause}", is_outage)

    def _shown(self, text: str) -> str:
        text = text.replace(self._key, "***") if self._key else text
        return "".join(filter(str.isprintable, " ".join(text.split())))[:200]


def _without(keys: frozenset[str], value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without(keys, part) for key, part in value.items() if key not in keys}


def _content(body: str) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        content = choice["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise NoAnswer("the reply is no chat completion") from None
    if choice.get("finish_reason") == "length":
        raise NoAnswer("the model ran out of tokens")
    if not isinstance(content, str):
        raise NoAnswer("the model gave no text")
    return content


def _error_message(body: str) -> str:
    try:
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return body
