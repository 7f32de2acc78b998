"""Reading manifests as people save them."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from farshore.errors import FarshoreError
from farshore.kube.objects import Manifest

LARGEST_FILE = 16 * 2**20
_MOST_VALUES = 1_000_000
_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Document:
    manifest: Manifest
    source: str
    """The file and line, for messages."""
    folder: Path
    """What paths in the manifest are relative to."""


def read_manifests(names: Sequence[str]) -> list[Document]:
    """From files, folders, and `-` for standard input."""
    documents: list[Document] = []
    for name in names:
        path = Path(name)
        if name == "-":
            found = list(_parse(sys.stdin.buffer.read(LARGEST_FILE + 1), "standard input", Path()))
        elif path.is_dir():
            files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES)
            found = [doc for file in files if not file.name.startswith(".") for doc in _read(file)]
        else:
            found = _read(path)
        if not found:
            raise FarshoreError(f"{name} holds no manifest")
        documents += found
    return documents


def _read(path: Path) -> list[Document]:
    try:
        with path.open("rb") as file:
            return list(_parse(file.read(LARGEST_FILE + 1), str(path), path.parent))
    except OSError as error:
        raise FarshoreError(f"cannot read {path}: {error.strerror}") from None


def _parse(content: bytes, name: str, folder: Path) -> Iterator[Document]:
    if len(content) > LARGEST_FILE:
        raise FarshoreError(f"{name} is larger than {LARGEST_FILE // 2**20} MiB")
    try:
        for line, value in _values(_text(content, name)):
            for manifest in _manifests(value, f"{name}:{line}"):
                yield Document(manifest, f"{name}:{line}", folder)
    except yaml.MarkedYAMLError as error:
        # The parser's own message quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise FarshoreError(f"{name}:{line}: not valid YAML: {cause}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise FarshoreError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise FarshoreError(f"{name} is nested too deeply") from None


def _text(content: bytes, name: str) -> str:
    try:
        # The same signs tell the encoding of YAML as of JSON: a byte-order mark, or zero bytes.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FarshoreError(f"{name}:{line}: the text is not UTF-8; save it as UTF-8") from None


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each document with its line. JSON has a parser of its own, since YAML's refuses tabs."""
    if text.lstrip().startswith(("{", "[")):
        try:
            yield 1, json.loads(text, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError:
            pass  # It may yet be YAML in flow style.
        else:
            return
    loader = _Loader(text)
    while loader.check_node():
        if node := loader.get_node():
            _check(node)
            yield node.start_mark.line + 1, loader.construct_document(node)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key} is given twice")
        found[key] = value
    return found


class _Loader(yaml.SafeLoader):
    """YAML as Kubernetes reads it, in which a date or 12:30 is text."""

    def construct_text(self, node: yaml.ScalarNode) -> object:
        return node.value

    def construct_number(self, node: yaml.ScalarNode) -> object:
        if ":" in node.value:
            return node.value
        return yaml.SafeLoader.yaml_constructors[node.tag](self, node)


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_text)
for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_number)


def _check(root: yaml.Node) -> None:
    """Refuse a repeated key, which would lose a value, and aliases that multiply without end."""
    pending, values, characters = [root], 0, 0
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key, value in node.value:
                if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                    if key.value in keys:
                        raise _problem(f"the key {key.value} is given twice", key)
                    keys.add(key.value)
                    key.tag = "tag:yaml.org,2002:str"  # `on:` and `8080:` are names too.
                pending += [key, value]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            characters += len(node.value)
        values += 1
        if values + len(pending) > _MOST_VALUES or characters > LARGEST_FILE:
            raise _problem("its aliases expand to too much", root)


def _problem(text: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=text, problem_mark=node.start_mark)


def _manifests(value: object, source: str) -> Iterator[Manifest]:
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        value = value["items"] or []
    if isinstance(value, list):
        for item in value:
            yield from _manifests(item, source)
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
        yield value
    elif value is not None:
        raise FarshoreError(f"{source}: expected a Kubernetes object, with apiVersion and kind")
