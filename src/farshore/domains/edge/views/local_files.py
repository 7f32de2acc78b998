"""Finds the modules, apps and models that a manifest names by a path on the user's machine."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from farshore.apps.packing import pack
from farshore.artifacts.refs import LARGEST_MODULE, LARGEST_PAYLOAD, SCHEME
from farshore.core.content import InMemory, OnDisk, format_size
from farshore.core.errors import FarshoreError, require_learning
from farshore.domains.edge.plans.effects import LARGEST_INLINE_MODULE
from farshore.kube.objects import Manifest
from farshore.ml.updates import PICKLE_SUFFIXES, PICKLED, BadUpdate
from farshore.models.references import FILE_SUFFIXES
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


def attach_code(manifest: Manifest, folder: Path, *, flower: bool = False) -> Manifest:
    """Pack the `app`, or load the `taskWasmImage`. With `flower`, the app may be Flower's."""
    spec = manifest.get("spec")
    attached: dict[str, object] = {}
    app = spec.get("app") if isinstance(spec, dict) else None
    if isinstance(spec, dict) and isinstance(app, str) and app and not app.startswith(SCHEME):
        try:
            packed = pack(folder / app.replace("\0", ""))
        except FarshoreError as error:
            raise FarshoreError(f"spec.app: {error}") from None
        attached["app"] = Upload(InMemory(packed.content), note=packed.summary(20))
        if packed.description.flower and not flower:
            raise FarshoreError("spec.app must define evaluate, and cannot be a Flower app")
        if packed.description.flower:
            attached["flower"] = spec.get("flower") or {}
    if path := local_path(spec, "taskWasmImage", ".wasm"):
        attached["taskWasmImage"] = Upload(InMemory(read_module(folder / path)))
    return manifest | {"spec": manifest["spec"] | attached} if attached else manifest


def model_upload(path: Path) -> Upload:
    require_learning()
    from farshore.ml import files, serialization, tensors

    if path.name.lower().endswith(".index.json"):
        raise FarshoreError(
            f"the model {path} lists shards. Save it as one file, with a larger max_shard_size"
        )
    if (suffix := path.suffix.lower()) in PICKLE_SUFFIXES:
        raise FarshoreError(f"the model {path}: {PICKLED}")
    if suffix not in FILE_SUFFIXES:
        raise FarshoreError(f"the model {path} must be {' or '.join(FILE_SUFFIXES)}")
    with local_file("model", path, LARGEST_PAYLOAD) as content:
        try:
            model = files.read_model(content, suffix)
        except BadUpdate as error:
            raise FarshoreError(f"the model {path}: {error}") from None
    return Upload(
        serialization.encode(model, tensors.FORMAT),
        lambda: serialization.encode(serialization.in_library_order(model), tensors.FORMAT),
    )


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
