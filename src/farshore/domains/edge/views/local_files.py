"""Finds the modules that a manifest names by a path on the user's machine."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from farshore.artifacts.refs import LARGEST_MODULE
from farshore.core.content import InMemory, OnDisk, format_size
from farshore.core.errors import FarshoreError
from farshore.domains.edge.plans.effects import LARGEST_INLINE_MODULE
from farshore.kube.objects import Manifest
from farshore.runtime.progress import Upload


def attach_modules(manifest: Manifest, folder: Path) -> Manifest:
    """Load the modules that `file` names by path. No base64 text ends in .wasm.

    Modules are put into the object while they fit, which needs no payload endpoint.
    """
    spec = manifest.get("spec")
    if not isinstance(spec, dict):
        return manifest  # The API server will say what is wrong with it.
    is_job = isinstance(spec.get("tasks"), list)
    tasks = spec["tasks"] if is_job else [spec]
    paths = [local_path(each, "file", ".wasm") for each in tasks]
    modules = {path: read_module(folder / path) for path in paths if path}
    fits = sum(len(modules[path]) for path in paths if path) <= LARGEST_INLINE_MODULE

    def attached(task: Any, path: str | None) -> Any:
        if path is None:
            return task
        if fits:
            return task | {"file": base64.b64encode(modules[path]).decode()}
        rest = {key: value for key, value in task.items() if key != "file"}
        return rest | {"imageUrl": Upload(InMemory(modules[path]))}

    found = list(map(attached, tasks, paths))
    return manifest | {"spec": spec | {"tasks": found} if is_job else found[0]}


def local_path(spec: object, field: str, *suffixes: str) -> str | None:
    text = spec.get(field) if isinstance(spec, dict) else None
    if not isinstance(text, str) or not text.lower().endswith(suffixes) or ":" in text:
        return None
    # In an image's place, `docker.io/team/add.wasm` is a repository and `guests/add.wasm` a path.
    first, slash, _ = text.partition("/")
    is_host = field == "taskWasmImage" and slash and "." in first.strip(".")
    return None if is_host else text


def read_module(path: Path) -> bytes:
    with local_file("module", path, LARGEST_MODULE):
        return path.read_bytes()


@contextmanager
def local_file(what: str, path: Path, limit: int) -> Iterator[OnDisk]:
    """Refuse a file that is too large before any of it is read, and explain errors in reading."""
    try:
        if (content := OnDisk(path)).size > limit:
            raise FarshoreError(f"the {what} {path} is over {format_size(limit)}")
        yield content
    except OSError as error:
        raise FarshoreError(f"cannot read the {what} {path}: {error.strerror or error}") from None
