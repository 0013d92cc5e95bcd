import datetime
import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import pytest

from sidelight import ReadOptions, SidelightError, load_tagger
from sidelight.formats.raw import read_text_documents
from sidelight.formats.records import build_record
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.indexing import build_index

# Ray reads these when it is imported. With the first, a node's address is 127.0.0.1 and its servers bind only to that.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
ray = pytest.importorskip("ray")
pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
stages = pytest.importorskip("sidelight.integrations.ray_data")

NAMES = [("Omar", "Cork"), ("Maria Lopez", "La Paz"), ("Lena", "Oslo")]
TEXTS = [f"{person} lives in {city} . It rained {number} ." for number in range(40) for person, city in NAMES]


def find_loopback_port(node, allocated_ports=None):
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def cluster():
    """Two nodes on loopback."""
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before this module configured it"
    directory = tempfile.mkdtemp()  # pytest's directories are too long for the path of a Unix socket.
    # A count of 0 disables TPU detection, which can query a cloud metadata server.
    node_options = {"node_ip_address": "127.0.0.1", "resources": {"TPU": 0}, "include_log_monitor": False}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", directory)
        patch.setenv("RAY_enable_worker_prestart", "0")
        patch.setenv("RAY_worker_niceness", "0")  # At the default of 15, workers time out on a busy machine.
        patch.setattr(Node, "_get_unused_port", find_loopback_port)  # Ray's own function binds to every interface.
        # Even without a dashboard, that process reports to Ray's makers that usage statistics are disabled.
        patch.setattr(Node, "start_api_server", lambda node, **options: setattr(node, "_webui_url", None))
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=2, no_monitor=True, include_dashboard=False, **node_options)
            cluster.add_node(num_cpus=1, **node_options)
            ray.init(cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
            ray.data.DataContext.get_current().enable_progress_bars = False
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
            shutil.rmtree(directory, ignore_errors=True)


@pytest.fixture
def archive_directory(tmp_path):
    directory = tmp_path / "archive"
    directory.mkdir()
    records = [{"id": f"r{index}", "text": text, "tags": [index, "x"]} for index, text in enumerate(TEXTS)]
    records += [{"text": ""}, {"text": "2024-01-01", "size": 2**70}, {"text": "\ud800 😀 Omar swam ."}]
    (directory / "a.jsonl").write_text("".join(json.dumps(record) + "\r\n" for record in records), encoding="utf-8-sig")
    (directory / "b.jsonl").write_text('{"tokens": ["Ines", "left", "San", "Remo", "."]}\n')
    return directory


def read_records(directory):
    return [json.loads(line) for path in directory.iterdir() for line in path.read_text("utf-8").splitlines()]


def remove_scores(record):
    return record | {"entities": [item | {"score": None} for item in record["entities"]]}


def test_killed_actor_loses_and_repeats_no_document(
    cluster, monkeypatch, archive_directory, trained_model_directory, tmp_path
):
    marker_path = tmp_path / "killed"

    class FailingActor(stages.tagging.TaggingActor):
        block_count = 0

        def __call__(self, table):
            result = super().__call__(table)
            self.block_count += 1
            (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            if self.block_count == 2 and not marker_path.exists():
                marker_path.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return result

    monkeypatch.setattr(stages.tagging, "TaggingActor", FailingActor)
    dataset = stages.tag_dataset(stages.read_archive(archive_directory), trained_model_directory, precision="fp32")
    stages.write_archive(dataset, tmp_path / "output")
    assert marker_path.exists() and len(list(tmp_path.glob("node-*"))) == 2
    tagger = load_tagger(trained_model_directory, precision="fp32")
    expected = [build_record(item) for item in tagger.tag_documents(read_text_documents([archive_directory]))]
    assert sum(len(record["entities"]) for record in expected) >= 2 * len(TEXTS)
    actual, expected = (
        sorted(map(remove_scores, records), key=lambda record: record["id"])
        for records in (read_records(tmp_path / "output"), expected)
    )
    assert actual == expected


def test_parquet_columns_pass_through(cluster, trained_model_directory, tmp_path):
    day = datetime.date(2024, 5, 6)
    columns = {"id": [7, 8], "Body": ["Omar left Cork .", None], "day": [day, None], "entities": ["old", None]}
    pq.write_table(pa.table(columns), tmp_path / "input.parquet")
    dataset = stages.read_archive(tmp_path / "input.parquet")
    dataset = stages.tag_dataset(dataset, trained_model_directory, actors=stages.ActorPool(1), labels=["LOC"])
    dataset = dataset.materialize()
    stages.write_archive(dataset, tmp_path / "parquet", "parquet")
    stages.write_archive(dataset, tmp_path / "jsonl")
    entity = {"start": 10, "end": 14, "text": "Cork", "label": "LOC", "score": None}
    common = {"text": "Omar left Cork .", "input_entities": "old"}
    first, second = pq.read_table(tmp_path / "parquet").sort_by("id").to_pylist()
    assert remove_scores(first) == {"id": 7, "day": day, "entities": [entity | {"kb_id": None}], **common}
    assert second["entities"] == []
    records = list(map(remove_scores, read_records(tmp_path / "jsonl")))
    assert {"id": "7", "day": "2024-05-06", "entities": [entity], **common} in records


def list_passages(directory):
    shards = read_corpus([directory], ReadOptions()).shards
    passages = (shard.get_passage(index) for shard in shards for index in range(len(shard)))
    return sorted((passage.text, Path(passage.source).name, passage.line) for passage in passages)


@pytest.mark.parametrize("retrieval", ["bm25", "bertscore"])
def test_index_equals_a_local_index(
    cluster, run_command, archive_directory, tiny_encoder_directory, tmp_path, retrieval
):
    (archive_directory / "c.jsonl").write_text(
        json.dumps({"text": TEXTS[0]}) + "\n" + json.dumps({"text": "No. " * 400})
    )
    options = {"retrieval": retrieval, "retrieval_encoder": str(tiny_encoder_directory), "precision": "fp32"}
    build_index([archive_directory], tmp_path / "local", **options)
    stages.index_dataset(
        stages.read_archive(archive_directory), tmp_path / "ray", actors=stages.ActorPool(1), **options
    )
    assert list_passages(tmp_path / "ray") == list_passages(tmp_path / "local")
    actual, expected = (
        json.loads(run_command("search", tmp_path / name, "--text", "Ines left", "--retrieval", retrieval).stdout)
        for name in ("ray", "local")
    )
    assert actual["hits"][0]["text"] == expected["hits"][0]["text"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["archive", "local", "ray"]


def test_malformed_line_is_named_and_nothing_is_written(cluster, tmp_path):
    (tmp_path / "input.jsonl").write_text('{"text": "a"}\n{"text": \n')
    with pytest.raises(SidelightError, match=r"^\S+input.jsonl, line \d"):
        stages.write_archive(stages.read_archive(tmp_path / "input.jsonl"), tmp_path / "output")
    assert [path.name for path in tmp_path.iterdir()] == ["input.jsonl"]


def test_existing_output_is_refused(cluster, archive_directory):
    with pytest.raises(SidelightError, match="not empty"):
        stages.write_archive(stages.read_archive(archive_directory), archive_directory)
