"""Runs kustomize so that it can read nothing but the repo.

Old manifests need kustomize's load restrictor off, and it would then read any file of the
operator's, or any URL. So kustomize never sees the repo. We follow the references ourselves, and
copy what they name into an empty folder, each file below the kustomization that names it. There the
restrictor can stay on, and catches whatever we may have overlooked.
"""

import asyncio
import itertools
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from farshore.core.content import format_size
from farshore.core.errors import shorten
from farshore.domains.platform.failures import BuildFailed, SourceRefused
from farshore.domains.platform.programs import (
    LimitExceeded,
    Limits,
    ProgramFailed,
    run_program,
)
from farshore.domains.platform.rendering.compatibility import (
    repaired_configuration,
    repaired_kustomization,
    sparing_namespaces,
)
from farshore.domains.platform.rendering.documents import read_configuration, read_output
from farshore.domains.platform.rendering.old_yaml import as_kustomize_3_read
from farshore.domains.platform.rendering.redaction import Redactor
from farshore.domains.platform.rendering.references import (
    Document,
    ReferenceType,
    is_inline,
    references,
    rewritten,
)
from farshore.domains.platform.rendering.tree import Tree, joined
from farshore.domains.platform.sources.addresses import is_remote, parse_git, parse_url
from farshore.domains.platform.sources.store import Store
from farshore.host.tools import Tool

KUSTOMIZE = Tool("kustomize", "kustomize", "5.8.1")
"""The version is pinned, because Kubeflow uses fields that kustomize plans to remove."""

LIMITS = Limits(disk=64 * 2**20)
_DEEPEST = 50
_NAMESPACE_OBJECT = re.compile(rb"""kind["']?: *["']?Namespace\b""")


@dataclass(frozen=True)
class _Place:
    """A directory of a tree, and the folder that the tree is staged in."""

    tree: Tree
    folder: Path
    directory: str

    @property
    def staged(self) -> Path:
        return self.folder / self.directory


@dataclass
class Stage:
    """The staging folder for the build of one application."""

    program: Path
    store: Store
    scratch: Path
    as_version_3: bool
    warnings: list[str] = field(default_factory=list)
    """What was dropped or changed so that kustomize 5 builds it."""
    _has_namespaces: dict[Path, bool] = field(default_factory=dict)
    """For each staged directory, whether a Namespace is among its objects."""
    _entered: list[Path] = field(default_factory=list)
    _remote: dict[str, _Place] = field(default_factory=dict)
    _namespace_fields: list[Document] = field(default_factory=list)
    _redactor: Redactor = field(default_factory=Redactor)
    _staged_bytes: int = 0
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    async def build(self, tree: Tree, directory: str, top: Document | None) -> list[Document]:
        """Build a directory, with `top` in place of its kustomization if that is given."""
        place = _Place(tree, self.scratch / "repo", directory)
        await self._directory(place, top)
        return await self._run(place.staged)

    async def _directory(self, place: _Place, kustomization: Document | None = None) -> None:
        if place.staged in self._entered or len(self._entered) > _DEEPEST:
            raise BuildFailed(f"{place.directory} includes itself, or lies over {_DEEPEST} deep")
        if place.staged in self._has_namespaces:
            return
        self._entered.append(place.staged)
        self._has_namespaces[place.staged] = False
        if kustomization is None:
            kustomization = await asyncio.to_thread(place.tree.kustomization, place.directory)
        if self.as_version_3:
            kustomization, warnings = repaired_kustomization(kustomization)
            self._warn(place.directory, warnings)
        kustomization = await self._followed(place, kustomization)
        renames = kustomization.get("namespace") and self._has_namespaces[place.staged]
        if self.as_version_3 and renames:
            kustomization = sparing_namespaces(kustomization, self._namespace_fields)
        await self._write(place.staged / "kustomization.yaml", _encoded([kustomization]))
        self._entered.pop()

    async def _followed(self, place: _Place, document: Document) -> Document:
        """Stage all that a document names, and return it with the staged copies named instead."""
        staged = {each: await self._follow(place, *each) for each in references(document)}
        return rewritten(document, lambda role, reference: staged[role, reference])

    async def _follow(self, place: _Place, role: ReferenceType, reference: str) -> str:
        found = await self._find(place, role, reference)
        if isinstance(found, _Place):
            await self._directory(found)
            if role is ReferenceType.RESOURCE:
                self._has_namespaces[place.staged] |= self._has_namespaces[found.staged]
                # The dot keeps kustomize from taking a directory's name for a URL.
                return f"./{posixpath.relpath(found.staged, place.staged)}"
            # Build these now, because only then can we see which files the plugins name.
            found = "plugins.yaml", _encoded(await self._run(found.staged))

        name, content = found
        if self.as_version_3 and role in (ReferenceType.RESOURCE, ReferenceType.PATCH):
            content, warnings = await asyncio.to_thread(as_kustomize_3_read, content)
            self._warn(name, warnings)
        if role is ReferenceType.RESOURCE and _NAMESPACE_OBJECT.search(content):
            self._has_namespaces[place.staged] = True
        elif role is ReferenceType.SECRET:
            self._redactor.hide(content)
        elif role in (ReferenceType.PLUGIN, ReferenceType.CONFIGURATION):
            documents = await asyncio.to_thread(read_configuration, content, name)
            content = _encoded([await self._adapted(place, role, each) for each in documents])
        # Each file gets its own folder, since a generator takes its key from the file's name.
        copy = f"./.{next(self._numbers)}/{name}"
        await self._write(place.staged / copy, content)
        return copy

    async def _find(
        self, place: _Place, role: ReferenceType, reference: str
    ) -> _Place | tuple[str, bytes]:
        """Resolve a reference to a directory, or to a file's name and content."""
        may_be_directory = role in (ReferenceType.RESOURCE, ReferenceType.PLUGIN)
        if role is ReferenceType.PLUGIN and is_inline(reference):
            return "inline.yaml", reference.encode()
        if is_remote(reference):
            return await self._fetch(place, reference, may_be_directory)
        path = joined(place.directory, reference)
        if may_be_directory and place.tree.is_directory(path):
            return _Place(place.tree, place.folder, path)
        return path, await asyncio.to_thread(place.tree.read, path)

    async def _fetch(
        self, place: _Place, reference: str, may_be_directory: bool
    ) -> _Place | tuple[str, bytes]:
        if not self.store.settings.allow_remote_bases:
            raise SourceRefused(
                f"the kustomization in {place.directory} names a URL, "
                "which needs --allow-remote-bases"
            )
        folder = self.scratch / f"remote-{next(self._numbers)}"
        if not may_be_directory or re.search(r"\.(ya?ml|json)$", reference.partition("?")[0]):
            url = parse_url(reference)
            await self.store.fetch_file(url, folder)
            return joined("remote", url.name or "file"), await asyncio.to_thread(folder.read_bytes)
        if reference not in self._remote:
            address = parse_git(reference)
            source = await self.store.fetch(address)
            directory = joined(".", address.directory)
            self._remote[reference] = _Place(Tree(source.root), folder, directory)
        return self._remote[reference]

    async def _adapted(self, place: _Place, role: ReferenceType, document: Document) -> Document:
        if role is ReferenceType.PLUGIN:
            if "items" in document:  # kustomize would unwrap it, and find plugins that we haven't.
                raise BuildFailed(f"a plugin named in {place.directory} is wrapped in a List")
            return await self._followed(place, document)
        document, warnings = repaired_configuration(document)
        self._warn(f"a configuration of {place.directory}", warnings)
        if isinstance(fields := document.get("namespace"), list):
            self._namespace_fields += fields
        return document

    def _warn(self, where: str, warnings: list[str]) -> None:
        self.warnings += [shorten(f"in {where}, {each}", 400) for each in warnings]

    async def _write(self, path: Path, content: bytes) -> None:
        def write() -> None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

        self._staged_bytes += len(content)
        if self._staged_bytes > (limit := self.store.settings.max_source_size):
            raise BuildFailed(
                f"its files come to more than {format_size(limit)} (--max-source-size)"
            )
        self._redactor.search(content)
        await asyncio.to_thread(write)

    async def _run(self, directory: Path) -> list[Document]:
        output = self.scratch / f"output-{next(self._numbers)}"
        output.mkdir()
        command = [str(self.program), "build", str(directory), "--output=objects.yaml"]
        try:
            # With no PATH it finds no git, and with no other variables an env file can read none.
            await run_program(command, {"PATH": "", "HOME": str(output)}, output, LIMITS)
        except LimitExceeded as error:
            raise BuildFailed(str(error)) from None
        except ProgramFailed as error:
            raise BuildFailed(await asyncio.to_thread(self._complaint, str(error))) from None
        return await asyncio.to_thread(lambda: read_output((output / "objects.yaml").read_bytes()))

    def _complaint(self, stderr: str) -> str:
        """Return kustomize's error without its warnings, and with paths as they are in the repo."""
        error = re.split(r"(?m)^Error: ", stderr, maxsplit=1)[-1]
        error = re.sub(r"""[^\s'"]*/\.\d+/""", "", error).replace(f"{self.scratch}/repo/", "")
        error = re.sub(r"errors:\n\s*", "errors: ", error.replace(str(self.scratch), ""))
        return f"kustomize: {self._redactor.redact(error)}"


def _encoded(documents: list[Document]) -> bytes:
    """Encode a document as JSON, so that kustomize cannot read it differently than we did."""
    try:
        return b"\n---\n".join(msgspec.json.encode(each) for each in documents)
    except (TypeError, ValueError):
        raise BuildFailed("a kustomization has a key that is not text; put it in quotes") from None
