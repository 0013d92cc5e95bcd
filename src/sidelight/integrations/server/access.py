"""The checks of who may send a request."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from sidelight.integrations.server.settings import is_loopback

_HOST_HEADER = re.compile(r"(?:\[(?P<address>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")


def check_access(method: str, headers: Headers, token: str | None) -> None:
    """Raise HTTPException unless the request is permitted. Only POST requests run the model or return its data."""
    if token is None:
        _check_local_origin(headers)
    elif method == "POST":
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(credentials.strip().encode(), token.encode()):
            message = "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _check_local_origin(headers: Headers) -> None:
    """A page of another site can reach loopback through the user's browser, directly or by DNS rebinding."""
    host = headers.get("host", "")
    match = _HOST_HEADER.fullmatch(host)
    if not match or not is_loopback(match["address"] or match["name"]):
        raise HTTPException(403, "The Host header is not a loopback address. Use localhost, or serve with a token.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "The Origin header names another site. Cross-origin requests are not permitted.")
