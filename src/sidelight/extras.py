"""The check for optional dependencies."""

from importlib.util import find_spec

from sidelight.errors import SidelightError


def require_extra(extra: str, feature: str, *module_names: str) -> None:
    """Raise a one-line error unless the top-level modules `module_names`, which `extra` provides, are installed."""
    if missing_names := [name for name in module_names if find_spec(name) is None]:
        raise SidelightError(f"{feature} needs {missing_names[0]}. Install it with: pip install '.[{extra}]'")
