"""An archive as a Ray dataset: Parquet files, and JSON Lines or any other format that `tag` reads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import ray.data
from ray.data.block import BlockMetadata

from sidelight.chunking import split_into_chunks
from sidelight.errors import InputError, SidelightError
from sidelight.formats.json_records.fields import find_field
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw import list_input_files, read_file_documents
from sidelight.formats.raw.field_names import TEXT_NAMES
from sidelight.formats.raw.input_files import InputFile
from sidelight.integrations.ray_data.cluster import count_resource
from sidelight.integrations.ray_data.rows import ORIGIN_COLUMN, ORIGIN_TYPE, encode_table, set_column

# A block is the unit of parallelism, and of the work that is repeated after a failure.
_BLOCK_BYTES = 2**21
_MIN_BLOCKS_PER_CPU = 4
_BATCH_ROWS = 4096
_MARKER_NAMES = ("_SUCCESS", "_metadata", "_common_metadata")


def read_archive(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], options: ReadOptions | None = None
) -> ray.data.Dataset:
    """Return a dataset with the columns `id` and `text`, and one row for each document of the files and directories."""
    given_paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [file for path in given_paths for file in _list_archive_files(Path(path))]
    if not files:
        raise SidelightError(f"The archive {paths} has no files. Check the path.")
    source = ArchiveDatasource(files, options or ReadOptions())
    min_block_count = _MIN_BLOCKS_PER_CPU * int(count_resource("CPU"))
    block_count = max(1, min_block_count, source.estimate_inmemory_data_size() // _BLOCK_BYTES)
    return ray.data.read_datasource(source, override_num_blocks=block_count)


def _list_archive_files(path: Path) -> Iterator[InputFile]:
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name not in _MARKER_NAMES:
                yield from _list_archive_files(child)
    elif not path.is_file():
        raise InputError(str(path), None, "the file does not exist, or is a pipe. Give a file that all nodes can read.")
    elif path.suffix.lower() == ".parquet":
        yield InputFile(path.absolute(), path.as_posix())
    else:
        yield from (replace(file, path=file.path.absolute()) for file in list_input_files([path]))


@dataclass
class ArchiveDatasource(ray.data.Datasource):
    files: list[InputFile]
    options: ReadOptions

    def estimate_inmemory_data_size(self) -> int:
        return sum(file.path.stat().st_size for file in self.files)

    def get_read_tasks(self, parallelism: int) -> list[ray.data.ReadTask]:
        return [self._create_task(file, self.options) for file in self.files]

    @staticmethod
    def _create_task(file: InputFile, options: ReadOptions) -> ray.data.ReadTask:
        metadata = BlockMetadata(None, file.path.stat().st_size, None, [file.name], None)
        return ray.data.ReadTask(lambda: _read_tables(file, options), metadata)


def _read_tables(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    try:
        if file.path.suffix.lower() == ".parquet":
            yield from _read_parquet_tables(file, options)
        else:
            documents = read_file_documents(file, options)
            yield from map(encode_table, split_into_chunks(documents, lambda item: len(item.text), _BLOCK_BYTES))
    except InputError as error:  # Ray cannot deserialise this class, whose constructor takes three arguments.
        raise SidelightError(str(error)) from None
    except pa.ArrowInvalid as error:
        raise SidelightError(f"{file.path} is not valid Parquet ({error}). Write it again.") from None


def _read_parquet_tables(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    with pq.ParquetFile(file.path) as parquet_file:
        columns = dict.fromkeys(parquet_file.schema_arrow.names)
        text_name = find_field(columns, [options.text_column] if options.text_column else TEXT_NAMES)
        if text_name is None:
            message = f"no column holds the text; the columns are {list(columns)}. Set ReadOptions(text_column=...)."
            raise InputError(str(file.path), None, message)
        id_name, row_count = find_field(columns, ["id"]), 0
        for batch in parquet_file.iter_batches(_BATCH_ROWS):
            numbers = range(row_count + 1, row_count + len(batch) + 1)
            ids = batch[id_name] if id_name else pa.array([f"{file.name}:{number}" for number in numbers])
            origins = pa.array([{"source": str(file.path), "line": number} for number in numbers], ORIGIN_TYPE)
            table = pa.table(batch).replace_schema_metadata().drop_columns(list({text_name, id_name or text_name}))
            for name, values in (("id", ids), ("text", batch[text_name]), (ORIGIN_COLUMN, origins)):
                table = set_column(table, name, values)
            yield table
            row_count += len(batch)
