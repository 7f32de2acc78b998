"""Every place in which a kustomization can name a file or a directory."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from farshore.domains.platform.failures import BuildFailed

Document = dict[str, Any]


class ReferenceType(Enum):
    RESOURCE = auto()
    """A file of objects, or a directory with a kustomization."""
    FILE = auto()
    PATCH = auto()
    SECRET = auto()
    """A file whose content goes into a Secret."""
    CONFIGURATION = auto()
    PLUGIN = auto()
    """A file, a directory or inline YAML that configures a transformer or generator."""


Rewrite = Callable[[ReferenceType, str], str]

_LISTS = {
    **dict.fromkeys(["resources", "bases", "components"], ReferenceType.RESOURCE),
    **dict.fromkeys(["patchesStrategicMerge", "paths"], ReferenceType.PATCH),
    "crds": ReferenceType.FILE,
    **dict.fromkeys(["generators", "transformers", "validators"], ReferenceType.PLUGIN),
    "configurations": ReferenceType.CONFIGURATION,
}
_SINGLE = ("path", "targetFilePath")
_NESTED = ("patches", "patchesJson6902", "replacements", "openapi")
_GENERATORS = {"configMapGenerator": ReferenceType.FILE, "secretGenerator": ReferenceType.SECRET}
_OTHERS = (
    *("apiVersion", "kind", "namespace", "namePrefix", "nameSuffix", "generatorOptions"),
    *("images", "vars", "commonLabels", "commonAnnotations", "env", "envs", "files", "literals"),
)
_SPELLING = {
    name.casefold(): name for name in (*_LISTS, *_SINGLE, *_NESTED, *_GENERATORS, *_OTHERS)
}


def respelt(document: Document) -> Document:
    """Normalize the case of field names, since kustomize accepts them in any case."""
    fields = {_SPELLING.get(str(key).casefold(), str(key)): each for key, each in document.items()}
    if len(fields) < len(document):
        raise BuildFailed("a kustomization gives one field twice, in two spellings")
    return {key: value for key, value in fields.items() if value is not None}


def is_inline(entry: str) -> bool:
    return "\n" in entry or entry.lstrip().startswith("{")


def rewritten(
    document: Document, rewrite: Rewrite, contents: ReferenceType = ReferenceType.FILE
) -> Document:
    """Return a kustomization or a plugin's configuration with each reference replaced."""
    document = respelt(document)
    if document.get("kind") == "SecretGenerator":
        contents = ReferenceType.SECRET

    def field(key: str, value: Any) -> Any:
        if key in _LISTS:
            patches = key in ("patchesStrategicMerge", "paths")
            return [
                each if patches and is_inline(each) else rewrite(_LISTS[key], each)
                for each in _texts(key, value)
            ]
        if key in (*_SINGLE, "env") and value:
            return rewrite(contents, _texts(key, [value])[0])
        if key == "envs":
            return [rewrite(contents, each) for each in _texts(key, value)]
        if key == "files":  # Each is PATH or KEY=PATH.
            parts = [each.rpartition("=") for each in _texts(key, value)]
            return [name + sign + rewrite(contents, path) for name, sign, path in parts]
        if key in _NESTED or key in _GENERATORS:
            return nested(key, value)
        return value

    def nested(key: str, value: Any) -> Any:
        if isinstance(value, list):
            # Old kustomizations list the files of strategic-merge patches under `patches`.
            bare = key == "patches"
            entries = [{"path": each} if bare and isinstance(each, str) else each for each in value]
            return [nested(key, each) for each in entries]
        other = ReferenceType.PATCH if key.startswith("patches") else ReferenceType.FILE
        role = _GENERATORS.get(key, other)
        return rewritten(value, rewrite, role) if isinstance(value, dict) else value

    return {key: field(key, value) for key, value in document.items()}


def references(document: Document) -> list[tuple[ReferenceType, str]]:
    found: list[tuple[ReferenceType, str]] = []

    def note(role: ReferenceType, reference: str) -> str:
        found.append((role, reference))
        return reference

    rewritten(document, note)
    return list(dict.fromkeys(found))


def _texts(key: str, value: object) -> list[str]:
    entries = [each for each in value if each is not None] if isinstance(value, list) else [None]
    if not all(isinstance(each, str) for each in entries):
        raise BuildFailed(f"a kustomization's {key} must name files, in the form kustomize expects")
    return [str(each) for each in entries]
