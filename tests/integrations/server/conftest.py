import threading
import time
from contextlib import ExitStack

import httpx
import pytest

from sidelight import load_tagger
from sidelight.integrations.server import service
from sidelight.integrations.server.application import create_application
from sidelight.integrations.server.listener import create_server, get_listener_url, open_listener
from sidelight.integrations.server.reloading import TaggerSource
from sidelight.integrations.server.settings import ServerSettings


@pytest.fixture(scope="session")
def base_tagger(trained_model_directory):
    return load_tagger(trained_model_directory, precision="fp32")


@pytest.fixture
def wait_until():
    def wait_for_condition(condition, timeout=30):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, "timeout"
            time.sleep(0.01)

    return wait_for_condition


@pytest.fixture
def start_server(base_tagger, monkeypatch):
    """Return a function that runs uvicorn on a free loopback port in a thread, and returns a client for it."""
    monkeypatch.setattr(service, "POLL_INTERVAL_SECONDS", 0.02)
    with ExitStack() as stack:

        def start(corpus=(), gazetteer=(), **values):
            settings = ServerSettings(port=0, **values)
            listener = stack.enter_context(open_listener(settings))
            url = get_listener_url(listener)
            tagging_service = service.TaggingService(TaggerSource(base_tagger, corpus, gazetteer))
            server = create_server(create_application(tagging_service, settings))
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False))

        yield start
