"""Listens on an address, and serves a project's page or a model's scores there."""

import errno
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Self
from urllib.parse import urlencode

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from pubsift.errors import PubsiftError, UsageError
from pubsift.sources.service import is_loopback
from pubsift.web.access import Guard

if TYPE_CHECKING:
    from pubsift.api.project import Project

USUAL_PORT = 8765
_SHORTEST_TOKEN = 12


class Listening:
    """The address is taken first, so that a busy port is known before anything is written."""

    def __init__(self, host: str, port: int | None, token: str | None) -> None:
        if token and len(token) < _SHORTEST_TOKEN:
            raise UsageError(f"An access token needs {_SHORTEST_TOKEN} characters or more.")
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        for attempt in (USUAL_PORT, 0) if port is None else (port,):
            try:
                self._socket = socket.create_server((host, attempt), family=family)
                break
            except (OSError, UnicodeError, TypeError, OverflowError) as error:
                busy = getattr(error, "errno", None) == errno.EADDRINUSE
                if attempt != USUAL_PORT or port is not None:
                    cause = "another program is using it" if busy else error
                    raise PubsiftError(
                        f"Can't listen on {host}, port {attempt}: {cause}. "
                        f"Give another {'--port' if busy else '--host or --port'}."
                    ) from None
        # Its connections inherit this. Without it, each reply's body waits 40 ms behind its head.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._host, self._port = self._socket.getsockname()[:2]
        self.token = token or (None if is_loopback(self._host) else secrets.token_urlsafe(24))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def address(self) -> str:
        host = socket.gethostname() if self._host in ("0.0.0.0", "::") else self._host
        return f"http://{f'[{host}]' if ':' in host else host}:{self._port}/"

    def link(self, reviewer: str | None) -> str:
        given = {"token": self.token, "reviewer": reviewer}
        query = urlencode({name: value for name, value in given.items() if value})
        return f"{self.address}?{query}" if query else self.address

    @property
    def warning(self) -> str:
        if is_loopback(self._host):
            return ""
        return "Whoever has that address can read and judge, and the connection is not encrypted."

    def serve(self, project: "Project", reviewer: str | None, browser: bool) -> None:
        from pubsift.web.routes import application

        app = application(project, reviewer)
        if browser:
            threading.Thread(
                target=webbrowser.open, args=[self.link(reviewer)], daemon=True
            ).start()
        self.run(app)

    def run(self, app: ASGIApp, for_programs: bool = False) -> None:
        """Return when the user interrupts."""
        guarded = Guard(app, self.token, f"pubsift-{self._port}", for_programs)
        config = uvicorn.Config(
            guarded, lifespan="off", ws="none", log_level="error", timeout_graceful_shutdown=5
        )
        sys.setswitchinterval(0.0005)  # a request gets its turns while a model is at work
        import_module("scipy.linalg")  # which brings a BLAS of its own
        # Its threads would spin on the core that requests need.
        with threadpool_limits(1, "blas"), suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])
