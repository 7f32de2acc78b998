"""Reads a repo's files, and nothing outside it."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from farshore.domains.platform.failures import BuildFailed
from farshore.domains.platform.rendering.documents import read_configuration
from farshore.domains.platform.rendering.references import Document, respelt

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def joined(directory: str, reference: str) -> str:
    """Return a reference as a path from the repo's root."""
    path = posixpath.normpath(posixpath.join(directory, reference))
    if posixpath.isabs(path) or path.split("/")[0] == ".." or "\0" in path:
        raise BuildFailed(f"{reference!r}, named in {directory}, is outside the repo")
    return path


@dataclass(frozen=True, eq=False)
class Tree:
    root: Path
    edited: dict[str, bytes] = field(default_factory=dict)
    """Replacements for some files. The repo itself is shared, and is never written to."""

    def is_directory(self, path: str) -> bool:
        return os.path.isdir(self._real(path))  # noqa: PTH112 (Path's raises on a long name)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self._real(path))  # noqa: PTH113

    def read(self, path: str) -> bytes:
        if not self.is_file(path):
            raise BuildFailed(f"the repo has no file {path}")
        return self.edited[path] if path in self.edited else self._real(path).read_bytes()

    def kustomization_in(self, directory: str) -> str | None:
        paths = (joined(directory, name) for name in _KUSTOMIZATIONS)
        return next((path for path in paths if self.is_file(path)), None)

    def kustomization(self, directory: str) -> Document:
        path = self.kustomization_in(directory)
        if path is None:
            lacking = "kustomization.yaml in" if self.is_directory(directory) else "directory"
            raise BuildFailed(f"the repo has no {lacking} {directory}")
        documents = read_configuration(self.read(path), path)
        if len(documents) > 1:
            raise BuildFailed(f"{path} must hold one YAML document, and has {len(documents)}")
        return respelt(documents[0]) if documents else {}

    def _real(self, path: str) -> Path:
        """Resolve a path and keep it inside the repo, since a local directory may have links."""
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(os.path.realpath(self.root)):
            raise BuildFailed(f"{path} is a link that leaves the repo")
        return real
