"""ASGI middleware that applies the access rules and limits before a body is parsed."""

import asyncio

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sidelight.integrations.server.access import check_access
from sidelight.integrations.server.service import log_failure
from sidelight.integrations.server.settings import MAX_REQUEST_BYTES, ServerSettings


def _check_body_size(byte_count: int) -> None:
    if byte_count > MAX_REQUEST_BYTES:
        raise HTTPException(413, f"The body exceeds {MAX_REQUEST_BYTES:,} bytes. Send fewer or shorter texts.")


def _check_capacity(amount: int, limit: int) -> None:
    if amount > limit:
        raise HTTPException(503, "The queue is full. Retry later.", {"Retry-After": "1"})


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._application = app
        self._settings = settings
        self._request_count = self._byte_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._application(scope, receive, send)
        try:
            check_access(scope["method"], Headers(scope=scope), self._settings.token)
            await (self._handle_post if scope["method"] == "POST" else self._application)(scope, receive, send)
        except ClientDisconnect:
            pass
        except HTTPException as error:
            await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(scope, receive, send)
        except Exception as error:
            log_failure(error)
            await JSONResponse({"detail": "The request failed. See the server's log."}, 500)(scope, receive, send)

    async def _handle_post(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        _check_body_size(int(request.headers.get("content-length", 0)))
        _check_capacity(self._request_count + 1, self._settings.max_queued_requests)
        MutableHeaders(scope=scope)["content-type"] = "application/json"  # `curl --data` declares a form.
        body = bytearray()
        self._request_count += 1
        try:
            await self._read_body(request, body)
            await self._run_until_disconnect(scope, bytes(body), receive, send)
        finally:
            self._request_count -= 1
            self._byte_count -= len(body)

    async def _read_body(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(self._settings.body_timeout_seconds):
                async for chunk in request.stream():
                    _check_body_size(len(body) + len(chunk))
                    _check_capacity(self._byte_count + len(chunk), self._settings.max_queued_bytes)
                    self._byte_count += len(chunk)
                    body += chunk
        except TimeoutError:
            message = f"The body did not arrive within {self._settings.body_timeout_seconds:g} seconds."
            raise HTTPException(408, message, {"Connection": "close"}) from None

    async def _run_until_disconnect(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """After the body, the only message that a server delivers is the disconnection. It cancels the route."""

        async def receive_body() -> Message:
            return {"type": "http.request", "body": body}

        route, disconnection = map(asyncio.ensure_future, (self._application(scope, receive_body, send), receive()))
        try:
            await asyncio.wait([route, disconnection], return_when=asyncio.FIRST_COMPLETED)
        finally:
            disconnection.cancel()
            is_cancelled = route.cancel()
        if not is_cancelled:
            route.result()
