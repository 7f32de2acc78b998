"""Reads a model from a file of any format that we take. Nothing is ever unpickled."""

import io
import zipfile
from contextlib import suppress

from farshore.core.content import Content
from farshore.ml import serialization, tensors
from farshore.ml.serialization import Model
from farshore.ml.updates import LARGEST_IN_MEMORY, PICKLED, BadUpdate, is_safetensors


def read_model(content: Content, suffix: str = "") -> Model:
    """Read a model, and check every value. Without a suffix, the first bytes tell the format."""
    suffix = suffix or _suffix_of(content)
    if suffix == ".safetensors":
        model = serialization.parse(content).tensors
        tensors.scan(tensors.checked(model))
        return model
    if content.size > 2 * LARGEST_IN_MEMORY:
        raise tensors.too_large_for_memory()
    whole = content.read(0, content.size)
    with suppress(zipfile.BadZipFile):
        names = zipfile.ZipFile(io.BytesIO(whole)).namelist() if suffix == ".npz" else []
        if any(name.endswith(".pkl") for name in names):
            raise BadUpdate(PICKLED)
    return serialization.lazy(tensors.from_file(whole, suffix))


def _suffix_of(content: Content) -> str:
    head = content.read(0, min(content.size, 1024))
    if is_safetensors(head):
        return ".safetensors"
    is_zip = head.startswith(b"PK")
    if head.startswith(b"\x80") or (is_zip and b"data.pkl" in head):
        raise BadUpdate(PICKLED)
    if not (is_zip or head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")):
        raise BadUpdate("it is not safetensors, npz or JSON")
    return ".npz" if is_zip else ".json"
