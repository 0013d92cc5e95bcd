import os

import pytest

from sidelight import SidelightError
from sidelight.artifacts import checksums, manifest
from sidelight.artifacts.manifest import read_manifest
from sidelight.retrieval.indexing import build_index


@pytest.fixture
def hashed_names(monkeypatch):
    hash_file, names = checksums._hash_file, []
    monkeypatch.setattr(checksums, "_hash_file", lambda path: names.append(path.name) or hash_file(path))
    return names


def corrupt_file(path):
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"singer", b"dancer"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 10**9))


def test_unchanged_file_is_read_once_and_a_changed_one_again(tmp_path, data_directory, hashed_names):
    (shard,) = build_index([data_directory / "corpus.txt"], tmp_path / "index").shards
    assert hashed_names.count(shard.path.name) == 1
    os.utime(shard.path, (0, 0))
    read_manifest(tmp_path / "index", "index")
    read_manifest(tmp_path / "index", "index")
    assert hashed_names.count(shard.path.name) == 2
    corrupt_file(shard.path)
    with pytest.raises(SidelightError, match="does not match its checksum"):
        read_manifest(tmp_path / "index", "index")


def test_large_index_is_read_only_if_its_stamp_changed(tmp_path, monkeypatch, data_directory, hashed_names):
    monkeypatch.setattr(manifest, "_MAX_VERIFIED_CORPUS_BYTES", 100)
    (shard,) = build_index([data_directory / "corpus.txt"], tmp_path / "index").shards
    hashed_names.clear()
    build_index([data_directory / "dev.conll"], tmp_path / "index", append=True)
    read_manifest(tmp_path / "index", "index")
    assert shard.path.name not in hashed_names
    os.utime(shard.path, (0, 0))
    read_manifest(tmp_path / "index", "index")
    assert shard.path.name in hashed_names
    corrupt_file(shard.path)
    with pytest.raises(SidelightError, match="does not match its checksum"):
        read_manifest(tmp_path / "index", "index")


def test_overwrite_replaces_a_damaged_shard(tmp_path, data_directory):
    paths = [data_directory / "corpus.txt"]
    corrupt_file(build_index(paths, tmp_path / "index").shards[0].path)
    corpus = build_index(paths, tmp_path / "index", overwrite=True)
    assert list(corpus.iterate_texts()) == paths[0].read_text().splitlines()
