"""What every request passes first: the Host and Origin checks, the size limits and the load."""

import asyncio
import ipaddress
import logging
import traceback
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from elcrf_allennlp.service import notices
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.limits import Refusal

logger = logging.getLogger("uvicorn.error")

_TEXT_ONLY = ("/v1/parse", "/v1/page/paste", "/api/processCitation", "/api/processCitationList")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._origins = app, origins
        self._hosts = {"localhost", *map(str.lower, hosts)}
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._check_source(Headers(scope=scope))
            with notices.collected():
                await self._admitted(scope, receive, with_headers)
        except Exception as error:
            if not isinstance(error, Refusal):  # its message might quote a user's text
                frames = "".join(traceback.format_tb(error.__traceback__))
                logger.error("%s in\n%s", type(error).__name__, frames)
                error = Refusal(500, "the server failed on this request")
            headers = {"retry-after": "1"} if error.status == 503 else {}
            refusal = JSONResponse({"error": str(error)}, error.status, headers)
            await refusal(scope, receive, with_headers)

    def _check_source(self, headers: Headers) -> None:
        """Another site can point a name of its own at this machine, but not an address."""
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._hosts:
                ipaddress.ip_address(name)
        except ValueError:
            raise Refusal(400, "unknown Host; start the server with --allow-host NAME") from None
        if origin not in (None, f"http://{host}", f"https://{host}", *self._origins):
            raise Refusal(403, "a call from another site; start the server with --allow-origin URL")

    async def _admitted(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("POST", "PUT"):
            return await self._app(scope, receive, send)
        most = limits.BODY_BYTES if scope["path"] in _TEXT_ONLY else limits.FILE_BYTES
        too_large = Refusal(413, f"the body is over {most:,} bytes")
        busy = Refusal(503, "the server is busy; try again")
        if int(Headers(scope=scope).get("content-length", 0)) > most:
            raise too_large
        if self._requests >= limits.REQUESTS:
            raise busy
        body = bytearray()

        async def read() -> None:
            more = True
            while more:
                message = await receive()
                part, more = message.get("body", b""), message.get("more_body", False)
                body.extend(part)
                self._bytes += len(part)
                if message["type"] == "http.disconnect":
                    raise Refusal(400, "the body was cut short")
                if len(body) > most or self._bytes > limits.HELD_BYTES:
                    raise too_large if len(body) > most else busy

        async def again() -> Message:
            return {"type": "http.request", "body": bytes(body)}

        self._requests += 1
        try:
            try:
                await asyncio.wait_for(read(), limits.UPLOAD_SECONDS)
            except asyncio.TimeoutError:
                raise Refusal(408, f"the body took over {limits.UPLOAD_SECONDS} seconds") from None
            await self._app(scope, again, send)
        finally:
            self._requests -= 1
            self._bytes -= len(body)
