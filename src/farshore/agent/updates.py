"""Writes a round's update to the file from which it is sent. This runs in a worker process."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from farshore.agent.calls import Call
from farshore.core.content import Content, InMemory, OnDisk, digest_of, write_file
from farshore.core.folders import private_folder
from farshore.core.partial import check_room
from farshore.ml import deltas, serialization
from farshore.ml.buffers import find_buffers
from farshore.ml.serialization import Model
from farshore.ml.updates import BadUpdate, described

_MOST_JOBS = 4
"""For how many jobs a device keeps its rounding errors."""


def save_update(call: Call, update: Model, metadata: Mapping[str, str]) -> None:
    """Leave out what did not change, and compress the rest if the job asks for that."""
    path, base, base_digest = Path(call.update_path), {}, ""
    if call.model_path:
        base = serialization.parse(OnDisk(Path(call.model_path))).tensors
        base_digest = f"sha256:{Path(call.model_path).name}"
    quantizer, folder = None, None
    if call.int8 and base:
        folder = _job_folder(Path(call.feedback_folder), call.int8.job)
        earlier = _residuals(folder, call.int8.last_used)
        quantizer = deltas.Quantizer(set(find_buffers(base, call.int8.buffers)), earlier)
    tied = described(metadata).tied
    # Model files usually hold tied weights under one name, while a state_dict has all the names.
    held = {tied.get(name, name) for name in base}
    update = {k: v for k, v in update.items() if k in base or tied.get(k, k) not in held}
    _write(path, deltas.encode(update, metadata, base, base_digest, tied, quantizer))
    if quantizer and folder:
        # They are named after the update, so that they count only if that is used.
        _write(folder / "draft", serialization.encode(quantizer.residuals, {}))
        (folder / "draft").replace(folder / _name(digest_of(OnDisk(path))))


def save_guest_update(call: Call, output: bytes) -> None:
    try:
        file = serialization.parse(InMemory(output))
        save_update(call, file.tensors, file.metadata)
    except BadUpdate:
        _write(Path(call.update_path), InMemory(output))  # The operator will name its fault.


def _write(path: Path, content: Content) -> None:
    check_room(path.parent, content.size, "the update")
    write_file(path, content)


def _name(digest: str) -> str:
    return digest.removeprefix("sha256:")


def _job_folder(parent: Path, job: str) -> Path:
    folder = private_folder(parent / _name(digest_of(job.encode())))
    others = sorted(set(parent.iterdir()) - {folder}, key=lambda each: -each.stat().st_mtime)
    for old in others[_MOST_JOBS - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def _residuals(folder: Path, last_used: str | None) -> Model:
    """Return the rounding errors of the last update that was used, and delete those of others."""
    kept = folder / _name(last_used or "none")
    for path in set(folder.iterdir()) - {kept}:
        path.unlink(missing_ok=True)
    with suppress(FileNotFoundError, BadUpdate):
        return serialization.parse(OnDisk(kept)).tensors
    return {}
