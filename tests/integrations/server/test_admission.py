import socket
import threading

import pytest

from sidelight import Tagger

BODY = {"texts": ["Omar swam."]}


def send_partial_request(client, content_length, body=b""):
    """Return an open connection to the test's own server, on which the headers and `body` have been sent."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    connection.sendall(
        b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (content_length, body)
    )
    return connection


def test_without_a_token_only_local_origins_are_permitted(start_server):
    client = start_server()
    cases = [
        ({"Origin": str(client.base_url).rstrip("/")}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Origin": "https://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.invalid", "Origin": "http://other.invalid"}, 403),
        ({"Host": "127.0.0.1.other.invalid"}, 403),
    ]
    for headers, expected_status in cases:
        assert client.post("/tag", json=BODY, headers=headers).status_code == expected_status, headers


@pytest.mark.parametrize("path", ["/tag", "/redact"])
def test_a_token_guards_the_model(start_server, path):
    client = start_server(token="test-token")
    for value, expected_status in [(b"", 401), (b"Bearer x", 401), (b"Bearer \xe9", 401), (b"Bearer test-token", 200)]:
        assert client.post(path, json=BODY, headers={"Authorization": value}).status_code == expected_status
    assert client.get("/health").status_code == 200
    assert "test-token" not in client.get("/").text + client.get("/openapi.json").text


def test_an_oversized_body_is_refused_before_it_is_sent(start_server):
    client = start_server()
    with send_partial_request(client, 10_000_001) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert client.post("/tag", content=iter([b" " * 1_000_000] * 11)).status_code == 413


def test_a_stalled_body_times_out(start_server):
    with send_partial_request(start_server(body_timeout_seconds=0.05), 10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize("limit", [{"max_queued_requests": 1}, {"max_queued_bytes": 100}])
def test_a_full_queue_gives_503_until_a_client_leaves(start_server, wait_until, monkeypatch, limit):
    def block_worker(self, documents, *options):
        is_started.set()
        is_released.wait(30)
        return documents

    client, is_started, is_released = start_server(**limit), threading.Event(), threading.Event()
    monkeypatch.setattr(Tagger, "tag_documents", block_worker)
    with send_partial_request(client, 100, b'{"texts": ["a"]}'.ljust(100)):
        assert is_started.wait(30)
        reply = client.post("/tag", json=BODY)
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
        assert client.get("/health").status_code == 200
    wait_until(lambda: client.post("/tag", json={"texts": []}).status_code == 200)
    is_released.set()
    # A request leaves the count just after its reply is sent, so the next one can still meet the limit.
    replies = (client.post("/tag", json=BODY) for _ in range(100))
    assert next(reply for reply in replies if reply.status_code != 503).json()["documents"][0]["text"] == "Omar swam."
