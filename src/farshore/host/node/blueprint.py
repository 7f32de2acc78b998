"""What another process needs to add a node to a running cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from farshore.core.errors import FarshoreError
from farshore.core.folders import write_private
from farshore.host.certificates import Identity
from farshore.host.node.images import Image

_FILE = "blueprint.json"
_VERSION = 1


@dataclass(frozen=True)
class NodeConfig:
    authority: Identity
    api_port: int
    images: Sequence[Image]
    version: int = _VERSION

    def save(self, folder: Path) -> None:
        write_private(folder / _FILE, msgspec.json.encode(self, enc_hook=str))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            content = (folder / _FILE).read_bytes()
            found = msgspec.json.decode(content, type=cls, dec_hook=lambda _, text: Path(text))
        except (OSError, msgspec.DecodeError) as error:
            raise FarshoreError(
                f"{folder} holds no cluster with nodes; `farshore up --node` starts one: {error}"
            ) from None
        if found.version > _VERSION:
            raise FarshoreError(f"{folder / _FILE} was written by a newer Farshore")
        return found
