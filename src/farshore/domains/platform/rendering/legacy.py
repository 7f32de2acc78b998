"""Legacy mode: one kustomization made of a base and several overlays, and values for params.env."""

import codecs
import hashlib
import posixpath
import re
from typing import Any

from farshore.core.errors import some_of
from farshore.domains.platform.api import KfDef, KustomizeConfig
from farshore.domains.platform.failures import BuildFailed
from farshore.domains.platform.rendering.references import (
    Document,
    ReferenceType,
    is_inline,
    rewritten,
)
from farshore.domains.platform.rendering.tree import Tree, joined
from farshore.domains.platform.sources.addresses import is_remote

_APPENDED = (
    *("resources", "components", "crds", "configurations", "configMapGenerator", "secretGenerator"),
    *("patchesStrategicMerge", "patchesJson6902", "patches", "replicas", "labels", "replacements"),
    *("generators", "transformers", "validators"),
)
_FIRST_WINS = ("namePrefix", "nameSuffix", "generatorOptions", "openapi")
_FIRST_WINS_BY_NAME = ("images", "vars")
_LAST_WINS_BY_KEY = ("commonLabels", "commonAnnotations")
_MEANINGLESS = ("apiVersion", "kind", "metadata")


def legacy_kustomization(
    kfdef: KfDef, config: KustomizeConfig, tree: Tree, directory: str
) -> tuple[Document, list[str]]:
    """Return the kustomization for `directory` and any warnings, and edit params.env in `tree`."""
    if not tree.kustomization_in(joined(directory, "base")):
        own = {"namespace": kfdef.namespace} | tree.kustomization(directory)
        own["namespace"] = own["namespace"] or kfdef.namespace
        return own, ignored_settings(config, f"{directory} has no base directory")

    top = _Top(tree, directory)
    top.visit("base")
    for overlay in config.overlays:
        if not tree.kustomization_in(joined(directory, f"overlays/{overlay}")):
            raise BuildFailed(f"{directory} has no overlay {overlay}")
        top.visit(f"overlays/{overlay}")

    given = {each.name: each.value for each in config.parameters}
    used = {"namespace"}
    for part in top.visited:
        if tree.is_file(path := joined(directory, f"{part}/params.env")):
            tree.edited[path], keys = with_parameters(tree.read(path), given, kfdef)
            used |= keys
    if unused := [name for name in given if name not in used]:
        top.warnings.append(f"no params.env has a line for the parameter {some_of(unused)}")
    return top.fields | {"namespace": given.get("namespace") or kfdef.namespace}, top.warnings


def ignored_settings(config: KustomizeConfig, because: str) -> list[str]:
    given = {"overlays": config.overlays, "parameters": config.parameters}
    return [f"{name} have no effect, because {because}" for name, value in given.items() if value]


def with_parameters(content: bytes, given: dict[str, str], kfdef: KfDef) -> tuple[bytes, set[str]]:
    """Return a params.env with its values replaced, and the keys that it has."""
    defaults = {"namespace": kfdef.namespace, "appName": kfdef.name, "project": _project(kfdef)}
    text = content.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")
    lines, keys = [], set()
    for line in re.split(r"\r\n?|\n", text):
        key, _, old = line.lstrip().partition("=")
        keys.add(key)
        if value := given.get(key):
            if key == "generateName" and not old:
                # Upstream uses a random value, which renames the objects on every pass.
                value += hashlib.sha256(str(kfdef.key).encode()).hexdigest()[:8]
            line = f"{key}={value}"
        elif key in defaults:
            line = f"{key}={defaults[key]}"
        lines.append(line)
    return "\n".join(lines).encode(errors="surrogateescape"), keys


def _project(kfdef: KfDef) -> str:
    specs = [each.get("spec") for each in kfdef.spec.plugins if each.get("kind") == "KfGcpPlugin"]
    return next((str(spec.get("project", "")) for spec in specs if isinstance(spec, dict)), "")


class _Top:
    """The merged fields of the overlays. Built separately, each would include the base again."""

    def __init__(self, tree: Tree, directory: str) -> None:
        self.fields: Document = {"resources": []}
        self.visited: list[str] = []
        self.warnings: list[str] = []
        self._tree = tree
        self._directory = directory

    def visit(self, part: str) -> None:
        if part in self.visited:
            return
        self.visited.append(part)

        def from_top(role: ReferenceType, reference: str) -> str:
            if is_inline(reference) or is_remote(reference):
                return reference
            return posixpath.normpath(posixpath.join(part, reference))

        fields = rewritten(self._tree.kustomization(joined(self._directory, part)), from_top)
        bases = fields.pop("bases", None)
        resources = [*(bases or ()), *fields.get("resources", ())]
        siblings = [each for each in resources if self._is_part(each)]
        if bases is None and not siblings:
            is_component = fields.get("kind") == "Component"
            self._merge(part, "components" if is_component else "resources", [part])
            return
        for sibling in siblings:
            self.visit(sibling)
        fields["resources"] = [each for each in resources if each not in siblings]
        for key, value in fields.items():
            self._merge(part, key, value)

    def _is_part(self, path: str) -> bool:
        named_so = path == "base" or posixpath.dirname(path) == "overlays"
        return named_so and self._tree.is_directory(joined(self._directory, path))

    def _merge(self, part: str, key: str, value: Any) -> None:
        is_list = key in _APPENDED or key in _FIRST_WINS_BY_NAME
        if (is_list and not isinstance(value, list)) or (
            key in _LAST_WINS_BY_KEY and not isinstance(value, dict)
        ):
            raise BuildFailed(f"{key} in {part} must be a {'list' if is_list else 'mapping'}")
        if is_list:
            identity = _name if key in _FIRST_WINS_BY_NAME else lambda entry: entry
            held = self.fields.setdefault(key, [])
            known = [identity(each) for each in held]
            held += [each for each in value if identity(each) not in known]
        elif key in _LAST_WINS_BY_KEY:
            self.fields[key] = self.fields.get(key, {}) | value
        elif key in _FIRST_WINS:
            if self.fields.setdefault(key, value) != value:
                self.warnings.append(f"{key} in {part} has no effect: an earlier overlay sets it")
        elif key not in _MEANINGLESS:
            self.warnings.append(f"{key} in {part} has no effect in Legacy mode")


def _name(entry: object) -> object:
    return entry.get("name") if isinstance(entry, dict) else entry
