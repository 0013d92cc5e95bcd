"""An artifact is a directory of immutable files and a `manifest.json` that lists them and is replaced atomically."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import xxhash

from sidelight.artifacts.atomic_file import replace_atomically, sync_file
from sidelight.artifacts.checksums import compute_file_checksum, get_file_stamp
from sidelight.errors import SidelightError

FORMAT_VERSION = 3
MANIFEST_NAME = "manifest.json"
# A search reads a small part of these files. Above this total size, an unchanged stamp replaces their checksum.
_CORPUS_FILE_NAME = re.compile(r"(shard|vectors)-.*\.safetensors")
_MAX_VERIFIED_CORPUS_BYTES = 256_000_000


def compute_json_checksum(value: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def list_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield each path that is not a directory, and the files below each directory in sorted order."""
    for path in paths:
        yield from sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def write_json(path: Path, value: Any) -> None:
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps(value, indent=1), encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise SidelightError(f"{path} is damaged ({error}). Restore it from a copy, or create it again.") from error


def link_files(source: Path, destination: Path) -> None:
    """Hard-link the file or directory tree `source` to `destination`; copy where the file system cannot link."""
    for source_file in list_files([source]):
        destination_file = destination / source_file.relative_to(source)
        destination_file.parent.mkdir(parents=True, exist_ok=True)
        if destination_file.exists():
            continue
        with replace_atomically(destination_file) as temporary_path:
            try:
                os.link(source_file.resolve(), temporary_path)  # The Hub cache holds relative symbolic links.
            except OSError:
                shutil.copyfile(source_file, temporary_path)


def get_artifact_kind(directory: Path) -> str | None:
    """Return "model", "index" or "checkpoint", or None if `directory` has no readable manifest of this package."""
    try:
        return json.loads((directory / MANIFEST_NAME).read_bytes())["sidelight_artifact"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write_manifest(directory: Path, kind: str, content: dict[str, Any], paths: Iterable[Path]) -> None:
    """Publish the files at or below `paths`, and `content`, as the artifact in `directory`."""
    files = {file.relative_to(directory).as_posix(): file for file in list_files(paths)}
    previous_manifest = _read_intact_manifest(directory)
    checksums = {}
    for name, file in files.items():
        sync_file(file)
        checksums[name] = _get_checksum(directory, name, previous_manifest)
    manifest = {"sidelight_artifact": kind, "format_version": FORMAT_VERSION, "content": content, "files": checksums}
    stamps = {name: get_file_stamp(file) for name, file in files.items() if _CORPUS_FILE_NAME.fullmatch(file.name)}
    if sum(size for size, _ in stamps.values()) > _MAX_VERIFIED_CORPUS_BYTES:
        manifest["stamps"] = stamps
    write_json(directory / MANIFEST_NAME, {**manifest, "checksum": compute_json_checksum([content, checksums])})


def read_manifest(directory: Path, kind: str) -> dict[str, Any]:
    """Return the manifest's content, after checking its kind, its format version and each file's checksum."""
    if not (directory / MANIFEST_NAME).is_file():
        raise SidelightError(
            f"{directory} is not a finished {kind}: it has no {MANIFEST_NAME}. "
            "Check the path, or finish the command that wrote it with --resume."
        )
    manifest = read_json(directory / MANIFEST_NAME)
    if (actual_kind := get_artifact_kind(directory)) != kind:
        raise SidelightError(f"{directory} is not a Sidelight {kind} (its kind is {actual_kind}). Check the path.")
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise SidelightError(
            f"{directory} has the newer format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Sidelight."
        )
    if damage := _find_damage(directory, manifest):
        raise SidelightError(
            f"The {kind} {directory} is damaged: {damage}. Restore it from a copy, or create it again."
        )
    return manifest["content"]


def _matches_own_checksum(manifest: dict[str, Any]) -> bool:
    return manifest.get("checksum") == compute_json_checksum([manifest.get("content"), manifest.get("files")])


def _read_intact_manifest(directory: Path) -> dict[str, Any]:
    """Return the manifest of `directory`, or an empty dictionary if it is missing or damaged."""
    manifest = read_json(directory / MANIFEST_NAME) if get_artifact_kind(directory) else {}
    return manifest if _matches_own_checksum(manifest) else {}


def _get_checksum(directory: Path, name: str, manifest: dict[str, Any]) -> str:
    """Return the checksum in `manifest` if the file has the stamp that it records, and otherwise compute it."""
    if name in manifest.get("files", {}) and manifest.get("stamps", {}).get(name) == get_file_stamp(directory / name):
        return manifest["files"][name]
    return compute_file_checksum(directory / name)


def _find_damage(directory: Path, manifest: dict[str, Any]) -> str | None:
    if not _matches_own_checksum(manifest):
        return f"{MANIFEST_NAME} does not match its checksum"
    for name, checksum in manifest["files"].items():
        if not (directory / name).is_file():
            return f"{name} is missing"
        if _get_checksum(directory, name, manifest) != checksum:
            return f"{name} does not match its checksum"
    return None
