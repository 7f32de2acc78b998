"""Modules and models that a manifest names by a path on the user's machine."""

import base64
import os
from pathlib import Path
from typing import Any

from farshore.edge.supplier import LARGEST_INLINE_MODULE
from farshore.errors import FarshoreError, require_extra
from farshore.kube.objects import Manifest
from farshore.payloads.refs import LARGEST_PAYLOAD
from farshore.runtime.progress import Upload

MODEL_SUFFIXES = (".safetensors", ".npz", ".json")


def attach_modules(manifest: Manifest, folder: Path) -> Manifest:
    """A `file` that ends in .wasm is a path, since no base64 does.

    Modules go into the object while they fit, which needs no payload endpoint.
    """
    spec = manifest.get("spec")
    if not isinstance(spec, dict):
        return manifest  # The API server will say what is wrong with it.
    is_job = isinstance(spec.get("tasks"), list)
    tasks = spec["tasks"] if is_job else [spec]
    paths = [_path(each, "file", ".wasm") for each in tasks]
    modules = {path: _read("module", folder / path) for path in paths if path}
    fits = sum(len(modules[path]) for path in paths if path) <= LARGEST_INLINE_MODULE

    def attached(task: Any, path: str | None) -> Any:
        if path is None:
            return task
        if fits:
            return task | {"file": base64.b64encode(modules[path]).decode()}
        rest = {key: value for key, value in task.items() if key != "file"}
        return rest | {"imageUrl": Upload(modules[path])}

    found = list(map(attached, tasks, paths))
    return manifest | {"spec": spec | {"tasks": found} if is_job else found[0]}


def attach_model_and_guest(manifest: Manifest, folder: Path) -> Manifest:
    spec = manifest.get("spec")
    attached: dict[str, Upload] = {}
    if path := _path(spec, "taskWasmImage", ".wasm"):
        attached["taskWasmImage"] = Upload(_read("module", folder / path))
    if path := _path(spec, "modelRef", *MODEL_SUFFIXES):
        require_extra("learning", "numpy", "safetensors")
        from farshore.edge.rounds import tensors

        content = _read("model", folder / path)
        try:
            weights = tensors.from_file(content, Path(path).suffix.lower())
        except FarshoreError as error:
            raise FarshoreError(f"the model {folder / path}: {error}") from None
        attached["modelRef"] = Upload(tensors.to_bytes(weights))
    elif (path := _path(spec, "modelRef", "")) and os.path.isfile(folder / path):  # noqa: PTH113
        raise FarshoreError(f"the model {folder / path} must be {' or '.join(MODEL_SUFFIXES)}")
    return manifest | {"spec": manifest["spec"] | attached} if attached else manifest


def _path(spec: object, field: str, *suffixes: str) -> str | None:
    text = spec.get(field) if isinstance(spec, dict) else None
    if not isinstance(text, str) or not text.lower().endswith(suffixes) or ":" in text:
        return None
    # In an image's place, `docker.io/team/add.wasm` is a repository and `guests/add.wasm` a path.
    first, slash, _ = text.partition("/")
    is_host = field == "taskWasmImage" and slash and "." in first.strip(".")
    return None if is_host else text


def _read(what: str, path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_PAYLOAD:
            raise FarshoreError(f"the {what} {path} is over {LARGEST_PAYLOAD // 2**20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise FarshoreError(f"cannot read the {what} {path}: {error.strerror}") from None
