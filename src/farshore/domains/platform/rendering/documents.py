"""Reads a kustomization's files and kustomize's output, and reports faults as build failures."""

from typing import Any

import yaml

from farshore.domains.platform.failures import BuildFailed
from farshore.formats.yaml import Loader, complaint, load_go_output

LARGEST_CONFIGURATION = 2**20


def read_configuration(content: bytes, name: str) -> list[dict[str, Any]]:
    """Parse the documents of a kustomization, or of a file that configures one."""
    if len(content) > LARGEST_CONFIGURATION:
        raise BuildFailed(f"{name} is larger than 1 MiB")
    try:
        loader = Loader(content, most_characters=4 * LARGEST_CONFIGURATION)
        documents = [value for _, value in loader.documents()]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BuildFailed(f"{name} {complaint(error)}") from None
    if not all(isinstance(each, dict | None) for each in documents):
        raise BuildFailed(f"{name} must hold a mapping of fields")
    return [each for each in documents if each]


def read_output(content: bytes) -> list[dict[str, Any]]:
    try:
        return [each for each in load_go_output(content) if each]
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BuildFailed("kustomize's output cannot be read as YAML") from None
