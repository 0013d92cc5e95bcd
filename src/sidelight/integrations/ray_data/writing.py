"""A tagged dataset as a directory of JSON Lines or Parquet files, which appears whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import ray.data
from pydantic_core import to_jsonable_python
from ray.data._internal.execution.interfaces import TaskContext
from ray.data.block import Block, BlockAccessor

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.document import Document, Entity
from sidelight.errors import SidelightError
from sidelight.formats.writers import write_documents
from sidelight.integrations.ray_data.cluster import create_staging_directory, unwrap_worker_errors
from sidelight.integrations.ray_data.rows import ORIGIN_COLUMN, decode_table


def write_archive(dataset: ray.data.Dataset, output_directory: str | os.PathLike[str], format: str = "jsonl") -> None:
    """Execute `dataset`, a result of `tag_dataset`, and write it as "jsonl" or "parquet" to a new directory."""
    directory = Path(output_directory).resolve()
    if format not in ("jsonl", "parquet"):
        raise SidelightError(f"format={format!r} is unknown. Use 'jsonl' or 'parquet'.")
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise SidelightError(f"output_directory {directory} exists and is not empty. Choose a new directory.")
    with create_staging_directory(directory) as staging_directory, unwrap_worker_errors():
        dataset.write_datasink(ArchiveDatasink(staging_directory, format))
        for path in staging_directory.glob(".*.tmp"):  # The partial files of lost workers.
            path.unlink()
        if directory.exists():
            directory.rmdir()
        staging_directory.rename(directory)


@dataclass
class ArchiveDatasink(ray.data.Datasink):
    """A file is named after its task, so a repeated task replaces its file and no row is written twice."""

    directory: Path
    format: str

    def write(self, blocks: Iterable[Block], ctx: TaskContext) -> None:
        if not self.directory.is_dir():
            raise SidelightError(f"A node cannot see {self.directory.parent}. Write to a shared file system.")
        for index, block in enumerate(blocks):
            table = BlockAccessor.for_block(block).to_arrow()
            path = self.directory / f"part-{ctx.task_idx:06}-{index:03}.{self.format}"
            if len(table) and self.format == "jsonl":
                write_documents(_decode_tagged_table(table), path, "jsonl")
            elif len(table):
                with replace_atomically(path) as temporary_path:
                    pq.write_table(table.drop_columns(list({ORIGIN_COLUMN} & {*table.column_names})), temporary_path)


def _decode_tagged_table(table: pa.Table) -> Iterator[Document]:
    if "entities" not in table.column_names:
        raise SidelightError("The dataset has no `entities` column. Pass the result of tag_dataset.")
    for document in decode_table(table):
        fields = {
            name: to_jsonable_python(value, bytes_mode="base64") if name in table.column_names else value
            for name, value in document.fields.items()
        }
        entities = (Entity(**item) for item in fields.pop("entities"))
        yield replace(
            document,
            entities=tuple(replace(entity, text=document.text[entity.start : entity.end]) for entity in entities),
            sentences=tuple(replace(sentence, contexts=()) for sentence in document.sentences),
            fields=fields,
        )
