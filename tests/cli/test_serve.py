import re
import socket
import subprocess
import sys

import httpx
import pytest

from sidelight import extras
from sidelight.integrations.server.settings import is_loopback


def test_the_command_serves_on_loopback_and_logs_no_text(trained_model_directory, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_TOKEN", "test-token")
    command = [sys.executable, "-m", "sidelight", "serve", trained_model_directory, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.post("/tag", json={"texts": ["Omar swam."]}).status_code == 401
                reply = client.post(
                    "/tag", json={"texts": ["Omar swam."]}, headers={"Authorization": "Bearer test-token"}
                )
        finally:
            process.terminate()
        assert process.stdout.read() == ""
    assert reply.json()["documents"][0]["entities"][0]["text"] == "Omar"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "other.invalid", "localhost.other.invalid"])
def test_another_address_needs_a_token(run_command, monkeypatch, host):
    monkeypatch.delenv("SIDELIGHT_TOKEN", raising=False)
    monkeypatch.delattr(socket, "create_server")  # Nothing is bound, even if the check fails.
    result = run_command("serve", "model", "--host", host)
    assert not is_loopback(host) and result.returncode == 2 and "needs a token" in result.stderr


def test_a_port_in_use_is_reported_before_the_model_loads(run_command):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run_command("serve", "missing-model", "--port", listener.getsockname()[1])
    assert result.returncode == 2 and "another --port" in result.stderr


def test_a_missing_extra_is_explained_in_one_line(run_command, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = run_command("serve", "model")
    assert result.returncode == 2 and "[serve]" in result.stderr and result.stderr.count("\n") == 1
