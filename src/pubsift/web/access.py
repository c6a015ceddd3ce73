"""Who may use a server: this machine's own programs, or whoever has the token."""

import hmac
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pubsift.sources.service import is_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass
class Guard:
    """Without a token, the Host must be loopback, which defeats DNS rebinding."""

    app: ASGIApp
    token: str | None
    cookie: str  # its name; browsers share cookies among a host's ports
    for_programs: bool = False  # which are refused in JSON

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._instead(Request(scope)) or self.app)(scope, receive, with_headers)

    def _instead(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self.token and not is_loopback(_name(host)):
            return self._refusal(403, "This server answers only at localhost or 127.0.0.1.")
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in (None, f"http://{host}", f"https://{host}") or (
            from_elsewhere and request.scope["path"] != "/"
        ):
            return self._refusal(403, "Other sites may not use this server. Call it directly.")
        if not self.token:
            return None
        if request.scope["path"] == "/" and self._fits(request.query_params.get("token")):
            rest = {name: value for name, value in request.query_params.items() if name != "token"}
            moved = RedirectResponse(f"/?{urlencode(rest)}", 303)
            kept = quote(self.token, safe="", errors="replace")  # a header holds only Latin letters
            moved.set_cookie(self.cookie, kept, httponly=True, samesite="lax")
            return moved
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        cookie = unquote(request.cookies.get(self.cookie, ""))
        as_utf8 = bearer.encode("latin-1").decode(errors="replace")
        if any(map(self._fits, (cookie, bearer, as_utf8, unquote(bearer)))):
            return None
        if self.for_programs:
            return self._refusal(
                401, "The access token is missing or wrong. Send 'Authorization: Bearer TOKEN'."
            )
        return self._refusal(401, "Open the address that pubsift printed, with its token.")

    def _refusal(self, status: int, message: str) -> Response:
        if not self.for_programs:
            return PlainTextResponse(message, status)
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse({"detail": message}, status, challenge)

    def _fits(self, given: str | None) -> bool:
        ours, theirs = ((text or "").encode(errors="replace") for text in (self.token, given))
        return hmac.compare_digest(ours, theirs)


def _name(host: str) -> str:
    try:
        return "" if "@" in host or "/" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
