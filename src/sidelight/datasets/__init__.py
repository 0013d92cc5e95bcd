"""Public datasets by name."""

from sidelight.datasets.catalog import DATASETS, parse_dataset_name
from sidelight.datasets.resolution import resolve_dataset_path, resolve_dev_path, set_data_directory

__all__ = ["DATASETS", "parse_dataset_name", "resolve_dataset_path", "resolve_dev_path", "set_data_directory"]
