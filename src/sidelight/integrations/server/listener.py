"""The listening socket and the HTTP server on it."""

import socket

import uvicorn
from starlette.types import ASGIApp

from sidelight.errors import SidelightError
from sidelight.integrations.server.settings import ServerSettings

_BACKLOG = 2048
_SHUTDOWN_TIMEOUT_SECONDS = 30


def open_listener(settings: ServerSettings) -> socket.socket:
    """Bind the address. Call this before the model loads, so that a port in use is reported at once."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:  # A host name that cannot be encoded raises TypeError.
        raise SidelightError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Accepted connections inherit it.
    return listener


def get_listener_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(application: ASGIApp) -> uvicorn.Server:
    """There is no access log, because a request's URL can hold text."""
    config = uvicorn.Config(
        application,
        access_log=False,
        log_level="error",
        backlog=_BACKLOG,
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
    )
    return uvicorn.Server(config)
