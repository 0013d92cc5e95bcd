"""The indexing stages: passages are partitioned by hash, so that each worker deduplicates and builds one shard."""

import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import ray.data

from sidelight.artifacts.job import check_job_directory
from sidelight.artifacts.manifest import write_manifest
from sidelight.document import Passage
from sidelight.errors import SidelightError
from sidelight.formats.raw.detection import JSON
from sidelight.formats.raw.passages import split_document
from sidelight.integrations.ray_data.cluster import (
    ActorPool,
    count_resource,
    create_staging_directory,
    unwrap_worker_errors,
)
from sidelight.integrations.ray_data.rows import decode_table
from sidelight.retrieval.corpus import Corpus, create_shard, open_shards
from sidelight.retrieval.deduplication import remove_known_passages
from sidelight.retrieval.hashing import encode_text, hash_text
from sidelight.retrieval.indexing import build_index, check_method, sample_sentences, select_token_encoder
from sidelight.retrieval.merging import merge_shards
from sidelight.retrieval.settings import VECTOR_METHODS

if TYPE_CHECKING:
    from sidelight.retrieval.token_vectors import TokenEncoder, VectorSource

_PARTITION_BYTES = 2**26
_PASSAGE_SCHEMA = pa.schema({"text": pa.binary(), "source": pa.string(), "line": pa.int64(), "hash": pa.uint64()})


def index_dataset(
    dataset: ray.data.Dataset,
    output_directory: str | os.PathLike[str],
    *,
    retrieval: str = "auto",
    retrieval_encoder: str | None = None,
    layer: int | None = None,
    actors: ActorPool | None = None,
    precision: str = "auto",
    overwrite: bool = False,
) -> Corpus:
    """Store the distinct passages of the `text` column as `build_index` does. `actors` encode vectors for BERTScore."""
    directory = Path(output_directory).resolve()
    check_method(retrieval)
    check_job_directory(directory, "index", resume=False, overwrite=overwrite)
    has_vectors = retrieval in VECTOR_METHODS or (retrieval == "auto" and bool(retrieval_encoder or layer))
    with create_staging_directory(directory) as staging_directory, unwrap_worker_errors():
        shards = open_shards(staging_directory, _build_shards(dataset, staging_directory))
        corpus = Corpus(shards if has_vectors else merge_shards(shards, staging_directory))
        names = [shard.name for shard in corpus.shards]
        content: dict[str, Any] = {"shards": names, "vectors": None}
        if has_vectors:
            from sidelight.encoder.hardware import select_hardware

            hardware = select_hardware("cpu", "fp32")
            encoder = select_token_encoder(retrieval_encoder, layer, [], sample_sentences(corpus), hardware)
            encoder.save(staging_directory)
            content["vectors"] = asdict(encoder.source)
            ray.data.from_items(names, override_num_blocks=len(names)).map(
                EncodingActor,
                fn_constructor_args=(staging_directory, encoder.source, precision),
                **(actors or ActorPool()).build_ray_options(),
            ).materialize()
        write_manifest(staging_directory, "index", content, [])
        # The shards and vectors of an input index are hard-linked, so nothing is computed again.
        return build_index(
            [staging_directory], directory, retrieval="bertscore" if has_vectors else "bm25", overwrite=overwrite
        )


def _build_shards(dataset: ray.data.Dataset, directory: Path) -> list[str]:
    cpu_count = int(count_resource("CPU"))
    passages = dataset.map_batches(_split_passages, batch_size=None, batch_format="pyarrow").materialize()
    if not passages.count():
        raise SidelightError("The dataset has no text. Give a dataset with one passage or document in each row.")
    partition_count = max(cpu_count, passages.size_bytes() // _PARTITION_BYTES + 1)
    partitions = passages.map_batches(
        _assign_partitions, fn_args=(partition_count,), batch_size=None, batch_format="pyarrow"
    ).groupby("partition")
    rows = partitions.map_groups(_build_shard, fn_args=(directory,), batch_format="pyarrow").take_all()
    return sorted(row["name"] for row in rows)


def _split_passages(table: pa.Table) -> pa.Table:
    rows = [
        {"text": encode_text(text), "source": document.source, "line": document.line or 1, "hash": hash_text(text)}
        for document in decode_table(table)
        for text in split_document(document, JSON, split_long=True)
    ]
    return pa.Table.from_pylist(rows, _PASSAGE_SCHEMA)


def _assign_partitions(table: pa.Table, partition_count: int) -> pa.Table:
    partitions = table["hash"].to_numpy() % np.uint64(partition_count)
    return table.append_column("partition", pa.array(partitions.astype(np.int64)))


def _build_shard(table: pa.Table, directory: Path) -> pa.Table:
    """Sorting makes the shard independent of the order in which blocks arrived."""
    table = table.sort_by([(name, "ascending") for name in ("source", "line", "hash")])
    texts = (text.decode("utf-8", "surrogatepass") for text in table["text"].to_pylist())
    passages = map(Passage, texts, table["source"].to_pylist(), table["line"].to_pylist())
    return pa.table({"name": [create_shard(list(remove_known_passages(passages, ())), directory).name]})


@dataclass
class EncodingActor:
    directory: Path
    source: "VectorSource"
    precision: str

    @cached_property
    def encoder(self) -> "TokenEncoder":
        from sidelight.encoder.hardware import select_hardware
        from sidelight.retrieval.token_vectors import TokenEncoder

        return TokenEncoder.load(self.directory, self.source, select_hardware("auto", self.precision))

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        self.encoder.encode_corpus(Corpus(open_shards(self.directory, [row["item"]])), self.directory)
        return row
