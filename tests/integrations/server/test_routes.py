import json

import hypothesis
import pytest
import schemathesis

from sidelight import Tagger

TEXTS = ["Maria Lopez left Cork.", "", "😀 \x00 東京 Omar swam."]


def test_tag_gives_the_records_of_the_command(start_server, run_command, trained_model_directory):
    options = [item for text in TEXTS for item in ("--text", text)]
    output = run_command("tag", trained_model_directory, "--precision", "fp32", "--include-contexts", *options).stdout
    reply = start_server(include_contexts=True).post("/tag", json={"texts": TEXTS, "include_contexts": True})
    assert reply.json() == {"documents": [json.loads(line) for line in output.splitlines()]}


def test_request_options(start_server):
    client = start_server(include_contexts=True)

    def post_text(path, **options):
        return client.post(path, json={"texts": TEXTS[:1], **options}).json()["documents"][0]

    assert [entity["text"] for entity in post_text("/tag", labels=["LOC"])["entities"]] == ["Cork"]
    assert post_text("/tag", threshold=1)["entities"] == []
    assert "contexts" not in post_text("/tag")
    assert post_text("/tag", include_contexts=True)["contexts"]
    assert post_text("/tag", include_contexts=True, retrieval=False)["contexts"] == []
    assert post_text("/redact", threshold=0.5)["text"] == "[PER_1] left [LOC_1]."
    assert post_text("/redact", threshold=0.5, style="label", labels=["PER"])["text"] == "[PER] left Cork."
    assert "Lopez" not in json.dumps(post_text("/redact"))
    assert client.post("/tag", json={"texts": []}).json() == {"documents": []}
    assert client.post("/tag", content='{"texts": ["Omar \\ud800"]}').json()["documents"][0]["text"] == "Omar \ud800"


def test_contexts_are_private_by_default(start_server):
    reply = start_server().post("/tag", json={"texts": TEXTS, "include_contexts": True})
    assert reply.status_code == 403 and "--include-contexts" in reply.text


def test_invalid_bodies_are_neither_repeated_nor_logged(start_server, capfd, caplog):
    client = start_server()
    bodies = {
        b"": 422,
        b'{"texts": "Secret"}': 422,
        b'{"texts": [["Secret"]]}': 422,
        b'{"text": "Secret"}': 422,
        b'{"texts": ["Secret"': 422,
        b'{"texts": ["Secret"], "\\ud800": 1}': 422,
        b'{"texts": ["Secret"], "threshold": NaN}': 422,
        b'{"texts": ["Secret"], "labels": ["\\ud800"]}': 422,
        b'{"texts": ["Secret\xff"]}': 400,
        b"[" * 100_000: 400,
        json.dumps({"texts": ["Secret"] * 1001}).encode(): 413,
    }
    for path in ("/tag", "/redact"):
        for body, expected_status in bodies.items():
            reply = client.post(path, content=body)
            assert reply.status_code == expected_status, body[:50]
            assert "Secret" not in reply.json()["detail"]
    assert client.get("/health?Secret").status_code == 200
    server_messages = [record.getMessage() for record in caplog.records if record.name != "httpx"]
    assert "Secret" not in "".join([*capfd.readouterr(), *server_messages])


def test_an_internal_error_is_logged_without_the_text(start_server, monkeypatch, caplog):
    def raise_error(self, documents, *options):
        raise KeyError(documents[0].text)

    client = start_server()
    monkeypatch.setattr(Tagger, "tag_documents", raise_error)
    reply = client.post("/tag", json={"texts": ["Secret"]})
    assert reply.status_code == 500 and "KeyError" in caplog.text and "Secret" not in caplog.text + reply.text


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("path", "method"), [("/tag", "POST"), ("/redact", "POST"), ("/health", "GET")])
def test_replies_conform_to_the_openapi_document(start_server, path, method):
    client = start_server(include_contexts=True)
    schemathesis.experimental.OPEN_API_3_1.enable()
    schema = schemathesis.from_dict(client.get("/openapi.json").json(), base_url=str(client.base_url))

    @hypothesis.settings(max_examples=25, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(schema[path][method].as_strategy())
    def check_case(case):
        case.call_and_validate(checks=schemathesis.checks.ALL_CHECKS)

    check_case()
