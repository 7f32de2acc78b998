"""Reads a model's file as numpy arrays. It reads no format that can hold code."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from farshore.core.errors import FarshoreError
from farshore.ml.serialization import load


def read_arrays(content: bytes, name: str) -> dict[str, NDArray[Any]]:
    cause = "it is neither .safetensors nor .npz"
    try:
        if name.lower().endswith(".safetensors"):
            return load(content)
        if name.lower().endswith(".npz"):
            return {key: np.asarray(each) for key, each in NpzFile(io.BytesIO(content)).items()}
    except (FarshoreError, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        cause = str(error)
    raise FarshoreError(f"{name} can't be read as arrays: {cause}. `farshore model get` saves it")
