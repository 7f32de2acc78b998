"""What the agent makes of a device that was set up for the stock proplet."""

import dataclasses
import tomllib
from collections.abc import Mapping
from pathlib import Path

from farshore.agent.settings import AgentSettings
from farshore.core.errors import FarshoreError
from farshore.core.flags import Flag

_FILE, _SECTION = "PROPLET_CONFIG_FILE", "PROPLET_CONFIG_SECTION"
# Each setting's keys in the file: today's, and that of Propeller's earlier releases.
_KEYS = {
    "tenant_id": ("tenant_id", "domain_id"),
    "channel_id": ("channel_id",),
    "entity_id": ("entity_id", "client_id"),
    "api_key": ("api_key", "client_key"),
}
_UNPREFIXED = ("MODEL_REGISTRY_URL", "DATA_STORE_URL", "MANAGER_COORDINATOR_URL")


def identity_in_file(env: Mapping[str, str]) -> dict[str, str]:
    """Read the identity from the stock proplet's `config.toml`, if there is one."""
    path, name = Path(env.get(_FILE) or "config.toml"), env.get(_SECTION) or "proplet"
    try:
        section = tomllib.loads(path.read_text("utf-8-sig")).get(name)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not env.get(_FILE):
            return {}
        raise FarshoreError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        # Only the place is passed on, since the parser may quote a part of the key.
        place = "".join(str(error).partition(" (at ")[1:])
        raise FarshoreError(f"{path} is not valid TOML in UTF-8{place}") from None
    if not isinstance(section, dict):
        raise FarshoreError(f"{path} has no section [{name}]")
    return {
        setting: str(section[key])
        for setting, keys in _KEYS.items()
        for key in reversed(keys)
        if section.get(key)
    }


def ignored_variables(env: Mapping[str, str]) -> list[str]:
    flags: list[Flag] = [each.metadata[Flag] for each in dataclasses.fields(AgentSettings)]
    known = {_FILE, _SECTION, *(name for flag in flags for name in flag.env)}
    stock = (name for name in env if name.startswith("PROPLET_") or name in _UNPREFIXED)
    return sorted(name for name in stock if name not in known and env[name])
