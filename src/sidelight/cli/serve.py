"""The `serve` command."""

from typing import Annotated, Optional

import typer

from sidelight.cli import model_options, read_options
from sidelight.cli.console import print_message
from sidelight.extras import require_extra
from sidelight.integrations.server.settings import TOKEN_VARIABLE, ServerSettings

PortOption = Annotated[int, typer.Option("--port", min=0, max=65535, help="The port. 0 selects a free one.")]
HostOption = Annotated[str, typer.Option("--host", help="The address to listen on. Any but loopback needs a token.")]
TokenOption = Annotated[
    Optional[str],
    typer.Option(
        "--token",
        envvar=TOKEN_VARIABLE,
        show_default=False,
        help="The bearer token that clients must send. Prefer the variable: other users can read a command line.",
    ),
]
IncludeContextsOption = Annotated[
    bool, typer.Option("--include-contexts", help="Let clients read the retrieved passages, and their file names.")
]
QueueSizeOption = Annotated[
    int, typer.Option("--queue-size", min=1, help="The number of unanswered requests above which the reply is 503.")
]


def run_serve(
    model: model_options.ModelArgument,
    port: PortOption = ServerSettings.port,
    host: HostOption = ServerSettings.host,
    token: TokenOption = None,
    include_contexts: IncludeContextsOption = False,
    queue_size: QueueSizeOption = ServerSettings.max_queued_requests,
    corpus: model_options.CorpusOption = None,
    gazetteer: model_options.GazetteerOption = None,
    text_column: read_options.TextColumnOption = None,
    tag_column: read_options.TagColumnOption = None,
    encoding: read_options.EncodingOption = "utf-8",
    data_directory: read_options.DataDirectoryOption = None,
    device: model_options.DeviceOption = "auto",
    precision: model_options.PrecisionOption = "auto",
    allow_pickle: model_options.AllowPickleOption = False,
) -> None:
    """Serve tagging and redaction over HTTP, with a page to try them."""
    require_extra("serve", "serve", "fastapi", "uvicorn")
    from sidelight.integrations.server.listener import create_server, get_listener_url, open_listener

    settings = ServerSettings(host, port, token, include_contexts, queue_size)
    options = read_options.build_read_options(None, tag_column, text_column, encoding, None)
    with open_listener(settings) as listener:
        from sidelight.inference import load_tagger
        from sidelight.integrations.server.application import create_application
        from sidelight.integrations.server.reloading import TaggerSource
        from sidelight.integrations.server.service import TaggingService

        tagger = load_tagger(model, device=device, precision=precision, allow_pickle=allow_pickle)
        service = TaggingService(TaggerSource(tagger, corpus or [], gazetteer or [], options))
        server = create_server(create_application(service, settings))
        print_message(f"Serving on {get_listener_url(listener)}. Press Ctrl+C to stop.")
        server.run([listener])
