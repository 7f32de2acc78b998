"""Packs the app in the image for submission."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli
import tomli_w

from .orders import ROUNDS_KEY

TAG_KEY = "farshore-run"

_LARGEST_FILE = 10 << 20
"""This is Flower's size limit for a whole app."""


class BadApp(Exception):
    pass


def pack(app: Path, overrides: Mapping[str, object]) -> bytes:
    """Pack a copy of the app that declares the run's tag, as only declared keys can be set."""
    project = _read_project(app)
    config = project["tool"]["flwr"]["app"].setdefault("config", {})
    for key in overrides.keys() - _flat_keys(config):
        field = "spec.server.rounds" if key == ROUNDS_KEY else "spec.flower.runConfig"
        raise BadApp(
            f"{field} sets {key}, which {app}/pyproject.toml lacks in [tool.flwr.app.config]"
        )
    config[TAG_KEY] = ""
    project["tool"]["flwr"].pop("federations", None)

    with tempfile.TemporaryDirectory() as work:
        copy = Path(work, "app")
        shutil.copytree(app, copy, ignore=_excluded, copy_function=shutil.copyfile)
        copy.chmod(0o700)
        (copy / "pyproject.toml").write_text(tomli_w.dumps(project), encoding="utf-8")
        built = subprocess.run(
            ["flwr", "build", f"--app={copy}"], cwd=work, capture_output=True, text=True
        )
        for bundle in Path(work).glob("*.fab"):
            return bundle.read_bytes()
    words = (built.stdout + built.stderr).translate(dict.fromkeys(map(ord, "╭╮╰╯─│"))).split()
    raise BadApp(f"Flower cannot build the app in {app}: {' '.join(words)[-400:]}")


def _read_project(app: Path) -> dict[str, Any]:
    path = app / "pyproject.toml"
    try:
        project: dict[str, Any] = tomli.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BadApp(f"spec.flower.app: cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise BadApp(f"{path} is not valid TOML: {error}") from None
    if "app" not in project.get("tool", {}).get("flwr", {}):
        raise BadApp(f"{path} has no [tool.flwr.app]")
    return project


def _flat_keys(table: Mapping[str, Any]) -> set[str]:
    keys = set()
    for key, value in table.items():
        keys |= (
            {f"{key}.{each}" for each in _flat_keys(value)} if isinstance(value, dict) else {key}
        )
    return keys


def _excluded(folder: str, names: list[str]) -> list[str]:
    """List what to leave out: data, environments, and the second copy in a ConfigMap's volume."""

    def is_excluded(path: Path) -> bool:
        if path.name.startswith(".") and path.name != ".gitignore":
            return True
        if path.is_dir():
            return (path / "pyvenv.cfg").exists()
        return not path.is_file() or path.stat().st_size > _LARGEST_FILE

    return [name for name in names if is_excluded(Path(folder, name))]
