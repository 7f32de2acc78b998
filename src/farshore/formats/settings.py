"""Settings in the form that Flower's commands take: `rounds=3 name="first try"`."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from farshore.core.errors import FarshoreError, shorten

Settings = dict[str, bool | int | float | str]

_PAIR = re.compile(r"""[^\s=]+=(?:"(?:\\.|[^"\\])*"|'[^']*'|\S+)|\S+""")


def parse_settings(texts: Iterable[str]) -> Settings:
    """Read pairs of a name and a TOML value, or the TOML file that a text names."""
    settings: Settings = {}
    for text in texts:
        is_file = text.endswith(".toml") and "=" not in text
        for part in [text] if is_file else _PAIR.findall(text):
            try:
                source = Path(part).read_text("utf-8-sig") if is_file else part
                settings |= flattened(tomllib.loads(source))
            except (OSError, ValueError) as error:
                form = error if is_file else 'it must be NAME=VALUE, with text in quotes: a="b"'
                raise FarshoreError(f"cannot read {shorten(part, 80)}: {form}") from None
    return settings


def flattened(table: Mapping[str, object], prefix: str = "") -> Settings:
    """Join the names of nested tables with dots."""
    settings: Settings = {}
    for name, value in table.items():
        if isinstance(value, dict):
            settings |= flattened(value, f"{prefix}{name}.")
        elif isinstance(value, bool | int | str) or (
            isinstance(value, float) and math.isfinite(value)
        ):
            settings[prefix + name] = value
        else:
            raise FarshoreError(f"{prefix}{name} must be a finite number, text, true or false")
    return settings
