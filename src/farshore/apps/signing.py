"""The key with which this user signs apps. It never leaves this machine."""

import os
import secrets
from contextlib import suppress

from farshore.apps.bundle import public_key
from farshore.core.errors import FarshoreError, require_apps
from farshore.core.folders import private_folder, state_folder, write_private


def private_key() -> bytes:
    """Return the key, which is made on first use."""
    require_apps()
    path = state_folder() / "signing-key"
    if not path.exists():
        draft = private_folder(path.parent) / f".signing-key-{os.getpid()}"
        write_private(draft, secrets.token_hex(32) + "\n")
        with suppress(FileExistsError):  # Another command was quicker.
            path.hardlink_to(draft)
        draft.unlink()
    with suppress(ValueError):
        if len(key := bytes.fromhex(path.read_text())) == 32:
            return key
    raise FarshoreError(f"{path} does not hold a key of 64 hexadecimal digits")


def own_public_key() -> str:
    return public_key(private_key())
