"""Finds the model, guest and app that a FederatedJob names by a path on the user's machine."""

import os
from difflib import get_close_matches
from pathlib import Path

from farshore.apps.packing import pack
from farshore.artifacts.refs import LARGEST_PAYLOAD, SCHEME
from farshore.core.content import InMemory
from farshore.core.errors import FarshoreError, require_learning
from farshore.domains.edge.learning.api import MODEL_SUFFIXES
from farshore.domains.edge.views.local_files import local_file, local_path, read_module
from farshore.kube.objects import Manifest
from farshore.ml.updates import LARGEST_IN_MEMORY, BadUpdate
from farshore.runtime.progress import Upload


def attach_model_and_guest(manifest: Manifest, folder: Path) -> Manifest:
    spec = manifest.get("spec")
    attached: dict[str, object] = {}
    app = spec.get("app") if isinstance(spec, dict) else None
    if isinstance(spec, dict) and isinstance(app, str) and app and not app.startswith(SCHEME):
        try:
            packed = pack(folder / app.replace("\0", ""))
        except FarshoreError as error:
            raise FarshoreError(f"spec.app: {error}") from None
        attached["app"] = Upload(InMemory(packed.content), note=packed.summary(20))
        if packed.description.flower:
            attached["flower"] = spec.get("flower") or {}
    if path := local_path(spec, "taskWasmImage", ".wasm"):
        attached["taskWasmImage"] = Upload(InMemory(read_module(folder / path)))
    if model := _model_path(spec, folder):
        attached["modelRef"] = _model_upload(model)
    return manifest | {"spec": manifest["spec"] | attached} if attached else manifest


def _model_path(spec: object, folder: Path) -> Path | None:
    """Return the file that `modelRef` names, or None if it is text for the devices to interpret.

    Text that looks like a misspelt file name is refused, or the job would train from nothing.
    """
    text = spec.get("modelRef") if isinstance(spec, dict) else None
    if not isinstance(text, str) or not text or "\0" in text:
        return None
    path, has_model_suffix = folder / text, text.lower().endswith(MODEL_SUFFIXES)
    if os.path.isfile(path):  # noqa: PTH113
        if not has_model_suffix:
            raise FarshoreError(f"spec.modelRef: {path} must be {' or '.join(MODEL_SUFFIXES)}")
        return path
    if ":" in text:
        return None
    if similar := _similar_model(path):
        meant = os.path.relpath(similar, folder)
        raise FarshoreError(f"spec.modelRef: there is no file {path}; did you mean {meant}?")
    if not has_model_suffix and get_close_matches(path.suffix.lower(), MODEL_SUFFIXES[:1], 1, 0.8):
        raise FarshoreError(f"spec.modelRef: there is no file {path}; did you mean .safetensors?")
    return path if has_model_suffix else None


def _similar_model(path: Path) -> Path | None:
    """Find the model file that a path nearly names, or that lies in the folder which it names."""
    is_folder = os.path.isdir(path)  # noqa: PTH112
    try:
        files = sorted((path if is_folder else path.parent).iterdir())
    except OSError:
        return None
    # A JSON file may well be a manifest, so it counts only if the path has a suffix like its own.
    suffixes = MODEL_SUFFIXES if path.suffix.lower().startswith(".j") else MODEL_SUFFIXES[:2]
    models = {each.name.lower(): each for each in files if each.suffix.lower() in suffixes}
    name, stem = path.name.lower().strip(), path.stem.lower().strip()
    close = get_close_matches(name, models, 1, 0.85)
    close += [key for key, each in models.items() if is_folder or each.stem.lower() in (name, stem)]
    return models[close[0]] if close else None


def _model_upload(path: Path) -> Upload:
    require_learning()
    from farshore.ml import serialization, tensors

    if path.name.lower().endswith(".index.json"):
        raise FarshoreError(
            f"the model {path} lists shards. Save it as one file, with a larger max_shard_size"
        )
    suffix = path.suffix.lower()
    with local_file("model", path, LARGEST_PAYLOAD) as content:
        try:
            if suffix == ".safetensors":
                model = serialization.parse(content).tensors
                tensors.scan(tensors.checked(model))
            elif content.size > 2 * LARGEST_IN_MEMORY:
                raise tensors.too_large_for_memory()
            else:
                model = serialization.lazy(tensors.from_file(path.read_bytes(), suffix))
        except BadUpdate as error:
            raise FarshoreError(f"the model {path}: {error}") from None
    return Upload(
        serialization.encode(model, tensors.FORMAT),
        lambda: serialization.encode(serialization.in_library_order(model), tensors.FORMAT),
    )
