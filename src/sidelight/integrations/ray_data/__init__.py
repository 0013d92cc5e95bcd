"""Ray Data stages that read, tag, index and write an archive. Paths must be the same on every node."""

from sidelight.extras import require_extra

require_extra("ray", "sidelight.integrations.ray_data", "ray", "pyarrow", "pandas")

from sidelight.integrations.ray_data.cluster import ActorPool  # noqa: E402
from sidelight.integrations.ray_data.indexing import index_dataset  # noqa: E402
from sidelight.integrations.ray_data.reading import read_archive  # noqa: E402
from sidelight.integrations.ray_data.tagging import tag_dataset  # noqa: E402
from sidelight.integrations.ray_data.writing import write_archive  # noqa: E402

__all__ = ["ActorPool", "index_dataset", "read_archive", "tag_dataset", "write_archive"]
