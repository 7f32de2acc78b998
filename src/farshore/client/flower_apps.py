"""Writes the FederatedJob for a Flower app that the user runs without a manifest."""

import re
from collections.abc import Sequence
from pathlib import Path

from farshore.apps.packing import flower_project
from farshore.client.manifests import Document
from farshore.core.errors import FarshoreError, some_of
from farshore.domains.edge.api.group import CURRENT
from farshore.formats.settings import flattened, parse_settings

_ROUND_SETTINGS = ("num-server-rounds", "num-rounds", "rounds")


def flower_document(folder: Path, name: str, run_config: Sequence[str]) -> Document | None:
    """Return None if the folder is not a Flower app."""
    if (project := flower_project(folder)) is None:
        return None
    try:
        defaults = flattened(project["tool"]["flwr"]["app"].get("config", {}))
        title = str(project.get("project", {}).get("name") or folder.resolve().name)
    except AttributeError:
        raise FarshoreError(f"{folder}: pyproject.toml has a value in place of a table") from None
    overrides = parse_settings(run_config)
    if unknown := sorted(overrides.keys() - defaults.keys()):
        raise FarshoreError(
            f"--run-config sets {some_of(unknown)}, which the app lacks. "
            f"It has {some_of(sorted(defaults), 30) or 'no settings'}"
        )
    counts = ((defaults | overrides).get(each) for each in _ROUND_SETTINGS)
    spec = {
        "experimentId": title,
        "app": str(folder.resolve()),
        "flower": {},
        "modelRef": "flower:app",
        "participantSelector": {},
        "rounds": {"total": next((n for n in counts if type(n) is int and n > 0), 1)},
    } | ({"hyperparams": overrides} if overrides else {})
    name = name or re.sub("[^a-z0-9]+", "-", title.lower())[:40].strip("-") or "flower"
    head = {"apiVersion": CURRENT.task.api_version, "kind": "FederatedJob"}
    return Document(head | {"metadata": {"name": name}, "spec": spec}, str(folder), folder)
