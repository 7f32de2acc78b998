"""Reading YAML the way that kustomize and Kubernetes do."""

import re
from typing import Any

import yaml

from farshore.platform.failures import BuildFailed

LARGEST_CONFIGURATION = 2**20
_MOST_VALUES = 200_000


class _Careful(yaml.SafeLoader):
    """For tenants' files. Deep nesting raises an error here, and would crash libyaml."""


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
        nodes = list(yaml.compose_all(content, _Careful))
        _check_size(nodes, name)
        documents = [_Careful("").construct_document(node) for node in nodes]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1})" if mark else ""
        if isinstance(error, yaml.reader.ReaderError):
            where = ": save it as UTF-8, with no control characters"
        raise BuildFailed(f"{name} is not valid YAML{where}") from None
    if not all(isinstance(each, dict | None) for each in documents):
        raise BuildFailed(f"{name} must hold a mapping of fields")
    return [each for each in documents if each]


def read_output(content: bytes) -> list[dict[str, Any]]:
    try:
        return [each for each in yaml.load_all(content, _Quick) if each]
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BuildFailed("kustomize's output cannot be read as YAML") from None


def _check_size(pending: list[yaml.Node], name: str) -> None:
    """Count an alias as often as it is used, which is what writing the document out will do."""
    pending, values, characters = list(pending), 0, 0
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            pending += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            characters += len(node.value)
        values += 1
        if values + len(pending) > _MOST_VALUES or characters > 4 * LARGEST_CONFIGURATION:
            raise BuildFailed(f"the aliases of {name} expand to too much")
