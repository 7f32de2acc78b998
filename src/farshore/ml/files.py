"""Reads a model from a file of any format that we take. Nothing is ever unpickled."""

import io
import zipfile
from contextlib import suppress

from farshore.core.content import Content
from farshore.ml import serialization, tensors
from farshore.ml.serialization import Model
from farshore.ml.updates import LARGEST_IN_MEMORY, PICKLED, BadUpdate, is_safetensors


def read_model(content: Content) -> Model:
    """Tell the format from the first bytes, and check every value."""
    head = content.read(0, min(content.size, 1024))
    if is_safetensors(head):
        model = serialization.parse(content).tensors
        tensors.scan(tensors.checked(model))
        return model
    is_zip = head.startswith(b"PK")
    if head.startswith(b"\x80") or (is_zip and b"data.pkl" in head):
        raise BadUpdate(PICKLED)
    if not (is_zip or head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")):
        raise BadUpdate("it is not safetensors, npz or JSON")
    if content.size > 2 * LARGEST_IN_MEMORY:
        raise tensors.too_large_for_memory()
    whole = content.read(0, content.size)
    with suppress(zipfile.BadZipFile):
        if is_zip and any(
            n.endswith(".pkl") for n in zipfile.ZipFile(io.BytesIO(whole)).namelist()
        ):
            raise BadUpdate(PICKLED)
    return serialization.lazy(tensors.from_file(whole, ".npz" if is_zip else ".json"))
