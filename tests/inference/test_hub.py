"""Loading by name, from a mock of the Hugging Face Hub on loopback."""

import hashlib
import json
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from huggingface_hub import ModelCard, _snapshot_download, constants, file_download, hf_api
from huggingface_hub.utils import reset_sessions

from sidelight import SidelightError, export_model, load_tagger
from sidelight.inference.model_card import write_model_card

COMMIT = "a" * 40
TEXTS = ["Omar lives in Cork ."]


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        directory, path = self.server.directory, unquote(self.path)
        self.server.requests.append(path)
        if path.startswith("/api/models/owner/model"):
            names = [file.relative_to(directory).as_posix() for file in directory.rglob("*") if file.is_file()]
            info = {"id": "owner/model", "sha": COMMIT, "private": False, "downloads": 0, "likes": 0, "tags": []}
            body = json.dumps({**info, "siblings": [{"rfilename": name} for name in names]}).encode()
        elif path.startswith("/owner/model/"):
            body = (directory / path.removeprefix(f"/owner/model/resolve/{COMMIT}/")).read_bytes()
        else:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path, trained_model_directory):
    """A server whose repository owner/model is `hub.directory`, with an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.directory, server.requests = shutil.copytree(trained_model_directory, tmp_path / "repository"), []
        endpoint = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_TOKEN", "mock")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(hf_api, "ENDPOINT", endpoint)
        url_template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
        monkeypatch.setattr(_snapshot_download, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        reset_sessions()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
        reset_sessions()


def find_entities(model):
    return load_tagger(model, device="cpu", precision="fp32").tag_texts(TEXTS)[0].entities


def edit_json(path, edit):
    value = json.loads(path.read_text())
    edit(value)
    path.write_text(json.dumps(value))


def test_only_the_model_is_downloaded_and_only_once(hub, trained_model_directory):
    for name in ("pytorch_model.bin", "code.py", "notes.json"):
        (hub.directory / name).write_text("{}")
    expected = find_entities(trained_model_directory)
    assert expected and find_entities("owner/model") == expected
    downloaded_names = {path.partition(f"/resolve/{COMMIT}/")[2] for path in hub.requests} - {""}
    assert downloaded_names == {"manifest.json", *json.loads((hub.directory / "manifest.json").read_text())["files"]}
    hub.requests.clear()
    assert find_entities("owner/model") == expected
    assert hub.requests == []


def test_export_of_a_revision_is_independent_of_the_cache(hub, tmp_path, trained_model_directory):
    export_model("owner/model@v1", tmp_path / "copy")
    assert hub.requests[0].endswith("/revision/v1")
    shutil.rmtree(tmp_path / "cache")
    assert find_entities(tmp_path / "copy") == find_entities(trained_model_directory)


@pytest.mark.parametrize("name", ["../a.json", "/a.json", "a/../../b.json", "C:\\a.json", "*.json", "a.py", "a.bin"])
def test_unsafe_file_name_stops_the_download(hub, name):
    edit_json(hub.directory / "manifest.json", lambda manifest: manifest["files"].update({name: "0"}))
    with pytest.raises(SidelightError, match="not a data file inside it"):
        load_tagger("owner/model")
    assert not any("safetensors" in path for path in hub.requests)


@pytest.mark.parametrize(
    ("pattern", "edit"),
    [
        ("manifest.json", lambda value: value["content"].update(parts="..")),
        ("*/retrieval/retriever.json", lambda value: value.update(shards=["../../../shard"])),
        ("*/retrieval/retriever.json", lambda value: value.update(vectors={"fingerprint": "a/../../.."})),
    ],
)
def test_reference_outside_the_snapshot_is_refused_from_the_cache_too(hub, pattern, edit):
    edit_json(next(hub.directory.glob(pattern)), edit)
    for _ in range(2):
        with pytest.raises(SidelightError, match="not a data file inside it"):
            load_tagger("owner/model")


def test_unknown_name_is_a_short_error(hub):
    with pytest.raises(SidelightError, match="owner/absent is not a local directory"):
        load_tagger("owner/absent")


@pytest.mark.parametrize(("encoder", "expected"), [("owner/encoder@v1", "owner/encoder"), ("local: [x", None)])
def test_model_card_has_valid_front_matter(tmp_path, trained_model_directory, encoder, expected):
    model = load_tagger(trained_model_directory).model
    write_model_card(replace(model, summary=model.summary | {"encoder": encoder}), tmp_path)
    data = ModelCard.load(tmp_path / "README.md").data
    assert (data.library_name, data.pipeline_tag, data.base_model) == ("sidelight", "token-classification", expected)
