"""Where a local cluster lives, and what it must remember between commands."""

import secrets
from pathlib import Path
from typing import Self

import msgspec

from farshore.core.errors import FarshoreError
from farshore.core.folders import state_folder, write_private

FORMAT_VERSION = 2


def cluster_folder() -> Path:
    return state_folder() / "cluster"


def demo_folder() -> Path:
    """Return the folder of the demo's own cluster, which never disturbs the user's."""
    return state_folder() / "demo"


class State(msgspec.Struct):
    version: int = FORMAT_VERSION
    secret: str = msgspec.field(default_factory=lambda: secrets.token_hex(32))
    """Every broker password is derived from this."""
    ports: dict[str, int] = {}
    agents: int = 3
    devices: list[str] = []
    """Real devices that have been given a login."""
    salts: dict[str, str] = {}
    """For each device whose key was changed or revoked, what else its password is derived from."""
    listen: str = ""
    """HOST:PORT, where the broker takes those devices over TLS."""
    trainer: str = ""
    trainer_folder: str = ""
    data: str = ""
    node: bool = False
    machines: bool = False
    """Whether the operator may add nodes, one for each local Machine."""
    venvs: dict[str, str] = {}
    """The folders of the environments that the node has as images, by name."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "state.json"
        try:
            state = msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except msgspec.DecodeError as error:
            raise FarshoreError(f"{path} is damaged ({error}); `farshore down` clears it") from None
        if state.version > FORMAT_VERSION:
            raise FarshoreError(f"{path} was written by a newer Farshore (format {state.version})")
        return state

    def save(self, folder: Path) -> None:
        self.version = FORMAT_VERSION  # A release that knows no salts would admit revoked keys.
        write_private(folder / "state.json", msgspec.json.encode(self))
