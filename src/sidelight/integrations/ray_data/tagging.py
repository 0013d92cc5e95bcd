"""The tagging stage."""

import os
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import ray.data

from sidelight.errors import SidelightError
from sidelight.integrations.ray_data.cluster import ActorPool
from sidelight.integrations.ray_data.rows import ENTITY_TYPE, decode_table, replace_surrogates, set_column

if TYPE_CHECKING:
    from sidelight.inference import Tagger


@dataclass
class TaggingActor:
    load_options: dict[str, Any]
    labels: Collection[str] | None
    threshold: float | None

    @cached_property
    def tagger(self) -> "Tagger":
        """The model loads with the first block, so that its errors are those of a task and reach the caller."""
        from sidelight.inference import load_tagger

        try:
            return load_tagger(**self.load_options)
        except SidelightError as error:
            raise SidelightError(str(error)) from None

    def __call__(self, table: pa.Table) -> pa.Table:
        entities = [
            [asdict(entity) | {"text": replace_surrogates(entity.text)} for entity in document.entities]
            for document in self.tagger.tag_documents(decode_table(table), self.labels, self.threshold)
        ]
        return set_column(table, "entities", pa.array(entities, pa.list_(ENTITY_TYPE)))


def tag_dataset(
    dataset: ray.data.Dataset,
    model: str | os.PathLike[str],
    *,
    actors: ActorPool | None = None,
    labels: Collection[str] | None = None,
    threshold: float | None = None,
    **load_options: Any,
) -> ray.data.Dataset:
    """Return `dataset`, which has a `text` column, with an `entities` column. Ray repeats the blocks of a lost actor.

    Args:
        labels: Keep only the entities with one of these labels.
        threshold: Keep only the entities with at least this probability.
        load_options: Keyword arguments of `load_tagger`, such as `gazetteer` and `precision`.
    """
    load_options["model"] = Path(model).absolute() if Path(model).exists() else model
    for name in load_options.keys() & {"corpus", "gazetteer"}:
        load_options[name] = _make_absolute(load_options[name])
    return dataset.map_batches(
        TaggingActor,
        fn_constructor_args=(load_options, labels, threshold),
        batch_size=None,
        batch_format="pyarrow",
        **(actors or ActorPool()).build_ray_options(),
    )


def _make_absolute(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Workers have their own working directories."""
    return [Path(path).absolute() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
