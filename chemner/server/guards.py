"""Refusing requests that are too large, or that another site makes through the user's browser."""

from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}


class Guards:
    def __init__(self, app: ASGIApp, *, host: str, max_upload: int) -> None:
        self._app = app
        self._is_private = host in _LOOPBACK
        self._max_upload = max_upload
        self._too_large = f"the upload is larger than the limit of {max_upload / (1 << 20):g} MiB"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
            return
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_upload:
                raise HTTPException(413, self._too_large)
            return message

        await self._app(scope, counted, send)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        if self._is_private and _host_name(headers.get("host", "")) not in _LOOPBACK:
            return 400, "this server answers only to localhost"
        if headers.get("sec-fetch-site") == "cross-site" and "origin" in headers:
            return 403, "other sites may not use this server"
        if int(headers.get("content-length", 0)) > self._max_upload:
            return 413, self._too_large
        return None


def _host_name(header: str) -> str | None:
    try:
        return urlsplit(f"//{header}").hostname
    except ValueError:
        return None
