"""Chooses the files of an app on the user's machine, and makes a bundle of them."""

import ast
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import msgspec

from farshore.apps.bundle import LARGEST_APP, MOST_FILES, Description, Flower, archive_of, signed
from farshore.apps.signing import private_key
from farshore.core.content import format_size
from farshore.core.errors import FarshoreError, counted, require_apps, some_of
from farshore.formats.settings import flattened

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SUFFIXES = (".py", ".toml", ".md", ".yaml", ".yml", ".json")
_DATA_FOLDERS = ("data", "dataset", "datasets")
_TOOL_FOLDERS = ("__pycache__", "node_modules", "site-packages")
_JOB_MANIFEST = re.compile(rb"""\bkind["']?\s*:\s*["']?FederatedJob\b""")

_Rules = Sequence[tuple[Path, "GitIgnoreSpec"]]


@dataclass(frozen=True)
class Packed:
    content: bytes
    description: Description
    files: Mapping[str, bytes]

    def summary(self, most: int) -> str:
        size = format_size(sum(map(len, self.files.values())))
        count = counted(len(self.files), "file")
        return f"Packed {count} of {size}: {some_of(sorted(self.files), most)}"


def pack(path: Path) -> Packed:
    """Pack and sign a .py file or a folder."""
    require_apps()
    try:
        path.stat()  # A path that does not exist fails here, with that cause.
        if not (path.is_dir() or path.suffix == ".py"):
            raise FarshoreError("it must be a .py file or a folder")
        folder = path.resolve() if path.is_dir() else path.parent
        found = _walk(folder, folder, _inherited_rules(folder)) if path.is_dir() else iter([path])
        files = _read(folder, found)
        description = _describe(files)
    except OSError as error:
        raise FarshoreError(f"cannot read {error.filename or path}: {error.strerror}") from None
    except FarshoreError as error:
        raise FarshoreError(f"the app {path}: {error}") from None
    return Packed(signed(archive_of(files, description), private_key()), description, files)


def flower_project(folder: Path) -> dict[str, Any] | None:
    """Return a folder's pyproject.toml, if that describes a Flower app."""
    try:
        project = _project((folder / "pyproject.toml").read_bytes())
    except OSError:
        return None
    except FarshoreError as error:
        raise FarshoreError(f"{folder}: {error}") from None
    return project if "app" in _table(project, "tool", "flwr") else None


def _inherited_rules(folder: Path) -> _Rules:
    """Return the rules of the folders above, up to the root of the git repository."""
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    above = [each for each in reversed(folder.parents) if each.is_relative_to(root)]
    rules = [rule for each in above for rule in _rules_in(each)]
    return [] if _is_ignored(folder, rules) else rules  # The user has named it all the same.


def _rules_in(folder: Path) -> _Rules:
    from pathspec import GitIgnoreSpec

    if not (file := folder / ".gitignore").is_file():
        return []
    try:
        lines = file.read_text("utf-8-sig").splitlines()
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise FarshoreError(f"{file} cannot be read: {error}") from None


def _is_ignored(path: Path, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        name = path.relative_to(folder).as_posix() + "/" * path.is_dir()
        if (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False


def _walk(root: Path, folder: Path, rules: _Rules) -> Iterator[Path]:
    rules = [*rules, *_rules_in(folder)]
    is_data = any(part.lower() in _DATA_FOLDERS for part in folder.relative_to(root).parts)
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _TOOL_FOLDERS or _is_ignored(path, rules):
            continue
        if path.is_symlink() and path.is_dir():
            if path.name.lower() not in _DATA_FOLDERS and any(path.glob("*.py")):
                raise FarshoreError(f"{path.relative_to(root)} is a link to a folder of code")
        elif path.is_dir():
            yield from () if (path / "pyvenv.cfg").exists() else _walk(root, path, rules)
        elif path.suffix.lower() in (_SUFFIXES[:1] if is_data else _SUFFIXES):
            if not Path(os.path.realpath(path)).is_relative_to(root):
                raise FarshoreError(f"{path.relative_to(root)} is a link that leads outside it")
            yield from [path] if path.is_file() else ()


def _read(folder: Path, paths: Iterator[Path]) -> dict[str, bytes]:
    sizes: dict[str, int] = {}
    for path in paths:
        sizes[path.relative_to(folder).as_posix()] = path.stat().st_size
        if len(sizes) > MOST_FILES or sum(sizes.values()) > LARGEST_APP:
            raise FarshoreError(
                f"it has over {MOST_FILES} files or {format_size(LARGEST_APP)}; the largest is "
                f"{max(sizes, key=sizes.__getitem__)}. List what is not code in .gitignore"
            )
    if unprintable := [ascii(name) for name in sizes if not name.isprintable()]:
        raise FarshoreError(f"the name of {unprintable[0]} is not printable UTF-8")
    files = {name: (folder / name).read_bytes() for name in sizes}
    # The job's own manifest is left out, so that an edit of it does not change the app.
    return {
        name: content
        for name, content in files.items()
        if name.endswith((".py", ".md")) or not _JOB_MANIFEST.search(content)
    }


def _describe(files: Mapping[str, bytes]) -> Description:
    project = _project(files.get("pyproject.toml", b""))
    dependencies = _dependencies(_table(project, "project").get("dependencies", []))
    if "app" not in _table(project, "tool", "flwr"):
        trainer = _table(project, "tool", "farshore").get("trainer") or _find_trainer(files)
        return Description(_entry(files, "tool.farshore.trainer", trainer), None, dependencies)
    components = _table(project, "tool", "flwr", "app", "components")
    server, client = (
        _entry(files, f"tool.flwr.app.components.{name}", components.get(name))
        for name in ("serverapp", "clientapp")
    )
    config = flattened(_table(project, "tool", "flwr", "app", "config"))
    return Description("", Flower(server, client, config), dependencies)


def _project(content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise FarshoreError(f"pyproject.toml is not valid TOML in UTF-8: {error}") from None


def _table(table: dict[str, Any], *path: str) -> dict[str, Any]:
    for depth, name in enumerate(path, start=1):
        if not isinstance(table := table.get(name, {}), dict):
            raise FarshoreError(f"{'.'.join(path[:depth])} in pyproject.toml must be a table")
    return table


def _dependencies(given: object) -> tuple[str, ...]:
    from packaging.requirements import Requirement

    try:
        return tuple(sorted(str(Requirement(each)) for each in msgspec.convert(given, list[str])))
    except ValueError as error:
        cause = str(error).splitlines()[:2]
        raise FarshoreError(f"project.dependencies in pyproject.toml: {' '.join(cause)}") from None


def _entry(files: Mapping[str, bytes], setting: str, given: object) -> str:
    module, _, attribute = given.partition(":") if isinstance(given, str) else ("", "", "")
    if not (module and attribute):
        raise FarshoreError(f"{setting} in pyproject.toml must be MODULE:NAME")
    stem = module.replace(".", "/")
    if not {f"{stem}.py", f"{stem}/__init__.py"} & files.keys():
        raise FarshoreError(f"{setting} names {stem}.py, which is missing or ignored")
    return f"{module}:{attribute}"


def _find_trainer(files: Mapping[str, bytes]) -> str:
    top = [name for name in files if name.endswith(".py") and "/" not in name]
    found = [name for name in top if _defines_train(name, files[name])]
    found = [name for name in found if name == "trainer.py"] or found
    if len(found) != 1:
        which = f"{some_of(found)} each define" if found else "no top-level .py file defines"
        raise FarshoreError(
            f"{which} train. Name the trainer in pyproject.toml, under [tool.farshore]: "
            'trainer = "MODULE:train"'
        )
    if "." in (stem := PurePosixPath(found[0]).stem):
        raise FarshoreError(f"Python cannot import {found[0]}, since its name has a second dot")
    return f"{stem}:train"


def _defines_train(name: str, content: bytes) -> bool:
    try:
        statements = ast.parse(content, name).body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise FarshoreError(f"{name} is not valid Python: {error}") from None
    return any(
        (isinstance(each, ast.FunctionDef) and each.name == "train")
        or (isinstance(each, ast.Assign) and "train" in map(ast.unparse, each.targets))
        for each in statements
    )
