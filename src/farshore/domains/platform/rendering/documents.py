"""Reading YAML the way that kustomize and Kubernetes do."""

import re
from typing import Any

import yaml

from farshore.domains.platform.failures import BuildFailed
from farshore.formats.yaml import LimitedLoader, complaint

LARGEST_CONFIGURATION = 2**20


class _Careful(LimitedLoader):
    """For tenants' files. Deep nesting raises an error here, and would crash libyaml."""

    most_values = 200_000
    most_characters = 4 * LARGEST_CONFIGURATION


class _Quick(yaml.CSafeLoader):
    """For kustomize's output, which is large, has no aliases and is limited in depth."""


def _as_text(loader: Any, node: yaml.Node) -> object:
    return node.value


for _tag in ("timestamp", "value", "merge", "binary"):
    _Careful.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_text)
    _Quick.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_text)
# Go writes 0.00001 as 1e-05, which YAML 1.1 takes for text. Text that looks so is quoted.
_Quick.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^-?[0-9]e[-+][0-9]+$"), list("-0123456789")
)


def read_configuration(content: bytes, name: str) -> list[dict[str, Any]]:
    """The documents of a kustomization, or of a file that configures one."""
    if len(content) > LARGEST_CONFIGURATION:
        raise BuildFailed(f"{name} is larger than 1 MiB")
    try:
        documents = list(yaml.load_all(content, _Careful))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BuildFailed(f"{name} {complaint(error)}") from None
    if not all(isinstance(each, dict | None) for each in documents):
        raise BuildFailed(f"{name} must hold a mapping of fields")
    return [each for each in documents if each]


def read_output(content: bytes) -> list[dict[str, Any]]:
    try:
        return [each for each in yaml.load_all(content, _Quick) if each]
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BuildFailed("kustomize's output cannot be read as YAML") from None
