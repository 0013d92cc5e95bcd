"""Error replies, and their description in the OpenAPI document."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from sidelight.errors import SidelightError
from sidelight.integrations.server.schemas import ErrorReply
from sidelight.integrations.server.settings import MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS

_MAX_DETAIL_LENGTH = 500
_DESCRIPTIONS = {
    400: "The body cannot be decoded.",
    401: "The token is missing or wrong.",
    403: "Contexts are not enabled, or the Host or Origin header is not permitted.",
    408: "The body did not arrive in time.",
    413: f"The request exceeds {MAX_REQUEST_BYTES:,} bytes or {MAX_REQUEST_TEXTS:,} texts.",
    422: "The body is not valid.",
    503: "The queue is full.",
}


def describe_errors(*status_codes: int) -> dict[int | str, dict[str, Any]]:
    """Return the `responses` of a route that gives `status_codes`, or any of the errors if none is given."""
    return {code: {"model": ErrorReply, "description": _DESCRIPTIONS[code]} for code in status_codes or _DESCRIPTIONS}


def _build_reply(status_code: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail[:_MAX_DETAIL_LENGTH].encode(errors="replace").decode()}, status_code)


def add_error_handlers(application: FastAPI) -> None:
    @application.exception_handler(RequestValidationError)
    async def report_invalid_body(request: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own handler repeats the input."""
        first = error.errors()[0]
        if first["type"] == "too_long" and first["loc"] == ("body", "texts"):
            return _build_reply(413, f"The request has over {MAX_REQUEST_TEXTS:,} texts. Send it in parts.")
        location = ".".join(map(str, first["loc"]))
        return _build_reply(422, f'{location}: {first["msg"]}. Send JSON such as {{"texts": ["Some text."]}}.')

    @application.exception_handler(SidelightError)
    async def report_usage_error(request: Request, error: SidelightError) -> JSONResponse:
        return _build_reply(422, str(error))
