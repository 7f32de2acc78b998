"""Makes kustomize 5 build what was written for kustomize 3."""

import json
from collections.abc import Sequence
from typing import Any

from farshore.domains.platform.rendering.references import Document

# This is kustomize's own list without the Namespace's name. Bindings' subjects need no entry.
_NAMESPACE_FIELDS = (
    {"path": "metadata/namespace", "create": True},
    {"path": "spec/service/namespace", "kind": "APIService", "create": True},
    {
        "path": "spec/conversion/webhook/clientConfig/service/namespace",
        "kind": "CustomResourceDefinition",
    },
)


def repaired_configuration(document: Document) -> Document:
    """Drop what kustomize 3 ignored and 5 refuses: unknown keys, and list indexes in paths."""

    def repaired(value: Any, section: str) -> Any:
        if isinstance(value, list):
            return [repaired(each, section) for each in value]
        if not isinstance(value, dict):
            return value
        kept = {k: repaired(v, section) for k, v in value.items() if k not in _STRAY}
        if section == "varReference" and isinstance(path := kept.get("path"), str):
            kept["path"] = "/".join(part for part in path.split("/") if not part.isdecimal())
        return kept

    return {key: repaired(value, key) for key, value in document.items() if key not in _STRAY}


_STRAY = ("apiGroup", "apiVersion")


def sparing_namespaces(kustomization: Document, more_fields: Sequence[Document]) -> Document:
    """Move objects into `namespace` without renaming Namespace objects, as kustomize 3 did."""
    rest = dict(kustomization)
    transformer = {
        "apiVersion": "builtin",
        "kind": "NamespaceTransformer",
        "metadata": {"name": "farshore", "namespace": rest.pop("namespace")},
        "fieldSpecs": [*_NAMESPACE_FIELDS, *more_fields],
    }
    return rest | {"transformers": [json.dumps(transformer), *rest.get("transformers", [])]}
