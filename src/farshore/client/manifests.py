"""Reads manifests from files, in the forms in which people save them."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.core.content import Content, digest_of
from farshore.core.errors import FarshoreError
from farshore.formats.yaml import Loader, complaint
from farshore.kube.objects import Manifest
from farshore.runtime.progress import Upload

LARGEST_FILE = 16 * 2**20
_SUFFIXES = (".yaml", ".yml", ".json")
_NUMERIC = ("hyperparams", "aggregator", "privacy", "gate", "runConfig")
"""Under these fields, 1e-5 is a number. Elsewhere, as in `env`, it stays text."""
_STRAY_SPACE = re.compile(r"^(?: *(?:-|[\w./-]+:)?)[\t\xa0]")

FieldPath = Sequence[str | int]
_Tree = Callable[[], yaml.Node | None]


@dataclass(frozen=True)
class Document:
    manifest: Manifest
    source: str
    """The file and line, for messages."""
    folder: Path
    """The folder that paths in the manifest are relative to."""
    locate: Callable[[FieldPath], str] | None = None

    def place(self, path: FieldPath) -> str:
        """Return the file and line of a field, or of its nearest parent that exists."""
        return self.locate(path) if self.locate else self.source


def read_manifests(
    names: Sequence[str], on_error: Callable[[FarshoreError], None] | None = None
) -> list[Document]:
    """Read manifests from files, from folders, and from standard input for `-`.

    With `on_error`, a broken file in a folder is reported to it, and the others are still read.
    """
    documents: list[Document] = []
    for name in names:
        path, has_broken_file = Path(name), False
        if name == "-":
            found = list(_parse(sys.stdin.buffer.read(LARGEST_FILE + 1), "standard input", Path()))
        elif path.is_dir():
            files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES)
            found = []
            for file in (each for each in files if not each.name.startswith(".")):
                try:
                    found += _read(file)
                except FarshoreError as error:
                    if on_error is None:
                        raise
                    on_error(error)
                    has_broken_file = True
        else:
            found = _read(path)
        if not (found or has_broken_file):
            raise FarshoreError(f"{name} holds no manifest")
        documents += found
    return documents


def given_manifest(value: object, source: str) -> list[Document]:
    """Wrap a manifest that a program built. Its paths are relative to the working folder."""
    return [Document(manifest, source, Path()) for _, manifest in _manifests(value, source)]


def read_value(text: str) -> Any:
    """Read one YAML value from a command line, where 1e-5 is a number."""
    try:
        documents = _loader(f"value:\n  is: {text}").documents(unique_keys=True, numeric=["value"])
        value = next(iter(documents))[1]["value"]["is"]
        json.dumps(value, allow_nan=False)
    except (yaml.YAMLError, RecursionError) as error:
        raise FarshoreError(f"the value {complaint(error).partition(' (line')[0]}") from None
    except (TypeError, ValueError):
        raise FarshoreError("the value is not a finite number, text, a list or a map") from None
    return value


def with_references(value: Any, uploads: dict[Ref, Content], existing: str = "") -> Any:
    """Return the manifest with a reference in place of each file, which joins `uploads`.

    `existing` is the JSON of the object that the manifest updates. If that refers to the same file
    as an earlier release uploaded it, the reference stays, so that the spec counts as unchanged.
    """
    match value:
        case Upload(content, earlier_content):
            if existing and earlier_content and digest_of(earlier := earlier_content()) in existing:
                content = earlier
            ref = Ref(UPLOADED, digest_of(content))
            uploads[ref] = content
            return str(ref)
        case dict():
            return {key: with_references(item, uploads, existing) for key, item in value.items()}
        case list():
            return [with_references(item, uploads, existing) for item in value]
    return value


def _read(path: Path) -> list[Document]:
    try:
        with path.open("rb") as file:
            return list(_parse(file.read(LARGEST_FILE + 1), str(path), path.parent))
    except OSError as error:
        raise FarshoreError(f"cannot read {path}: {error.strerror}") from None


def _parse(content: bytes, name: str, folder: Path) -> Iterator[Document]:
    if len(content) > LARGEST_FILE:
        raise FarshoreError(f"{name} is larger than {LARGEST_FILE // 2**20} MiB")
    text = _text(content, name)
    try:
        for line, value, tree in _values(text):
            for path, manifest in _manifests(value, f"{name}:{line}"):
                yield Document(
                    manifest, f"{name}:{line}", folder, partial(_place, name, tree, path)
                )
    except yaml.MarkedYAMLError as error:
        raise FarshoreError(f"{name}:{_syntax_fault(name, text, error)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise FarshoreError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise FarshoreError(f"{name} is nested too deeply") from None


def _syntax_fault(name: str, text: str, error: yaml.MarkedYAMLError) -> str:
    """Describe a syntax error without the parser's quote of the line, which may be a secret."""
    if name.lower().endswith(".json"):
        try:
            json.loads(text)
        except json.JSONDecodeError as fault:
            return f"{fault.lineno}: not valid JSON: {fault.msg}"
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    for number, each in enumerate(text.split("\n")[:line], 1):
        if number >= line - 1 and _STRAY_SPACE.search(each):
            return f"{number}: not valid YAML: a tab or a no-break space stands for a plain space"
    return f"{line}: not valid YAML: {', '.join(filter(None, [error.context, error.problem]))}"


def _text(content: bytes, name: str) -> str:
    try:
        # YAML and JSON show their encoding alike, by a byte-order mark or by zero bytes.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FarshoreError(f"{name}:{line}: the text is not UTF-8; save it as UTF-8") from None


def _values(text: str) -> Iterator[tuple[int, Any, _Tree]]:
    """Parse each document, with its line. JSON is tried first, since YAML refuses tabs."""
    if text.lstrip().startswith(("{", "[")):
        try:
            value = json.loads(text, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError:
            pass  # It may yet be YAML in flow style.
        else:
            yield 1, value, cache(partial(_tree_of_json, text))
            return
    for node, value in _loader(text).documents(unique_keys=True, numeric=_NUMERIC):
        yield node.start_mark.line + 1, value, partial(_same, node)


def _loader(text: str) -> Loader:
    return Loader(text, most_values=1_000_000, most_characters=LARGEST_FILE)


def _same(node: yaml.Node) -> yaml.Node:
    return node


def _tree_of_json(text: str) -> yaml.Node | None:
    """Parse JSON as YAML, only to find line numbers for messages."""
    with suppress(yaml.YAMLError, RecursionError):
        return _loader(text.replace("\t", " ")).get_single_node()
    return None


def _place(name: str, tree: _Tree, start: FieldPath, path: FieldPath) -> str:
    if (node := tree()) is None:
        return name
    line = node.start_mark.line
    for step in (*start, *path):
        entries: dict[object, tuple[yaml.Node, yaml.Node]] = {}
        if isinstance(node, yaml.MappingNode):
            entries = {str(key.value): (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            entries = {index: (item, item) for index, item in enumerate(node.value)}
        if step not in entries:
            break
        head, node = entries[step]
        line = head.start_mark.line
    return f"{name}:{line + 1}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key} is given twice")
        found[key] = value
    return found


def _manifests(
    value: object, source: str, path: FieldPath = ()
) -> Iterator[tuple[FieldPath, Manifest]]:
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        value, path = value["items"] or [], (*path, "items")
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _manifests(item, source, (*path, index))
    elif isinstance(value, dict):
        metadata = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
        required = {
            "apiVersion": value.get("apiVersion"),
            "kind": value.get("kind"),
            "metadata.name": metadata.get("name"),
            "metadata.namespace": metadata.get("namespace") or "optional",
        }
        for field, given in required.items():
            if not given or not isinstance(given, str):
                raise FarshoreError(
                    f"{source}: {field} {'must be text' if given else 'is missing'}"
                )
        yield path, value
    elif value is not None:
        raise FarshoreError(f"{source}: expected a Kubernetes object, with apiVersion and kind")
