"""Makes kustomize 5 build what was written for kustomize 3."""

import json
import re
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
_SECTIONS = (
    *("nameprefix", "namesuffix", "namespace", "commonlabels", "labels", "templatelabels"),
    *("commonannotations", "namereference", "varreference", "images", "replicas"),
)
_FIELD_SPEC_KEYS = ("group", "version", "kind", "path", "create", "fieldspecs")
# kustomize 3 looked for a key of such a name and found none. kustomize 5 fails on them.
_DEAD_STEP = re.compile(r"\*|-|\[.*\]|")


def repaired_configuration(document: Document) -> tuple[Document, list[str]]:
    """Drop what kustomize 3 ignored and 5 refuses: unknown keys, and indexes or wildcards in paths.

    Also return a warning for each section and path that is dropped.
    """
    warnings = []

    def repaired(specs: Any, section: str) -> Any:
        if not isinstance(specs, list) or not all(isinstance(each, dict) for each in specs):
            return specs
        kept = []
        for given in specs:
            spec = {
                key: repaired(value, section)
                for key, value in given.items()
                if key.casefold() in _FIELD_SPEC_KEYS
            }
            if isinstance(path := spec.get("path"), str):
                steps = path.removeprefix("/").split("/")
                if any(map(_DEAD_STEP.fullmatch, steps)):
                    warnings.append(f"the path {path} under {section} matches no field")
                    continue
                if section.casefold() == "varreference":
                    spec["path"] = "/".join(step for step in steps if not step.isdecimal())
            kept.append(spec)
        return kept

    known = {key: value for key, value in document.items() if key.casefold() in _SECTIONS}
    unknown = sorted(document.keys() - {*known, "apiGroup", "apiVersion", "kind"})
    warnings += [f"{key} has no effect" for key in unknown]
    return {key: repaired(value, key) for key, value in known.items()}, warnings


def repaired_kustomization(kustomization: Document) -> tuple[Document, list[str]]:
    """Drop the field that kustomize has removed, and allow a kustomization that holds nothing."""
    rest = {key: value for key, value in kustomization.items() if key != "inventory"}
    warnings = ["inventory has no effect"] if "inventory" in kustomization else []
    return {"resources": []} | rest, warnings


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
