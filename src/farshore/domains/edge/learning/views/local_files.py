"""Finds the model, guest and app that a FederatedJob names by a path on the user's machine."""

import os
from difflib import get_close_matches
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.domains.edge.views.local_files import attach_code, model_upload
from farshore.kube.objects import Manifest
from farshore.models.references import FILE_SUFFIXES


def attach_model_and_guest(manifest: Manifest, folder: Path) -> Manifest:
    manifest = attach_code(manifest, folder, flower=True)
    if model := _model_path(manifest.get("spec"), folder):
        return manifest | {"spec": manifest["spec"] | {"modelRef": model_upload(model)}}
    return manifest


def _model_path(spec: object, folder: Path) -> Path | None:
    """Return the file that `modelRef` names, or None if it is text for the devices to interpret.

    Text that looks like a misspelt file name is refused, or the job would train from nothing.
    """
    text = spec.get("modelRef") if isinstance(spec, dict) else None
    if not isinstance(text, str) or not text or "\0" in text:
        return None
    path, has_model_suffix = folder / text, text.lower().endswith(FILE_SUFFIXES)
    if os.path.isfile(path):  # noqa: PTH113
        return path
    if ":" in text:
        return None
    if similar := _similar_model(path):
        meant = os.path.relpath(similar, folder)
        raise FarshoreError(f"spec.modelRef: there is no file {path}; did you mean {meant}?")
    if not has_model_suffix and get_close_matches(path.suffix.lower(), FILE_SUFFIXES[:1], 1, 0.8):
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
    suffixes = FILE_SUFFIXES if path.suffix.lower().startswith(".j") else FILE_SUFFIXES[:2]
    models = {each.name.lower(): each for each in files if each.suffix.lower() in suffixes}
    name, stem = path.name.lower().strip(), path.stem.lower().strip()
    close = get_close_matches(name, models, 1, 0.85)
    close += [key for key, each in models.items() if is_folder or each.stem.lower() in (name, stem)]
    return models[close[0]] if close else None
