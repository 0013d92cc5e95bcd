"""The page, which is one document with its script and style inline."""

import base64
import hashlib

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from sidelight.integrations.server.settings import ServerSettings


def _format_hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def render_page(settings: ServerSettings, has_corpus: bool) -> HTMLResponse:
    """The content security policy permits that script and style, requests to this server, and nothing else."""
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    script, style = (environment.get_template(f"page.{suffix}.jinja").render() for suffix in ("js", "css"))
    html = environment.get_template("page.html.jinja").render(
        script=script,
        style=style,
        has_corpus=has_corpus,
        include_contexts=settings.include_contexts,
        needs_token=settings.token is not None,
    )
    policy = (
        f"default-src 'none'; script-src {_format_hash_source(script)}; style-src {_format_hash_source(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff"})
