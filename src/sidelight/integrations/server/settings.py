"""The operator's settings and the limits of the service."""

import ipaddress
import re
from dataclasses import dataclass, field

from sidelight.errors import SidelightError

MAX_REQUEST_BYTES = 10_000_000
MAX_REQUEST_TEXTS = 1000
TOKEN_VARIABLE = "SIDELIGHT_TOKEN"


def is_loopback(host: str) -> bool:
    """Return whether `host` is `localhost` or a loopback address. No name is resolved."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class ServerSettings:
    """The address, access rules and limits.

    Attributes:
        token: The bearer token that POST requests must have. It is required unless `host` is loopback.
        include_contexts: Whether a request may ask for the retrieved passages.
        max_queued_requests: The largest number of POST requests that are being received, queued or processed.
        max_queued_bytes: The largest total size of their bodies.
        body_timeout_seconds: The time within which a request's body must arrive.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    include_contexts: bool = False
    max_queued_requests: int = 256
    max_queued_bytes: int = 5 * MAX_REQUEST_BYTES
    body_timeout_seconds: float = 60

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise SidelightError("The token is empty or has spaces or non-ASCII characters. Use printable ASCII.")
        if self.token is None and not is_loopback(self.host):
            raise SidelightError(
                f"--host {self.host} is not a loopback address, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a long random string."
            )
