"""Applies manifests: all of them, or none if any is refused."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec

from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import Metering, remote_store, unmetered
from farshore.client.catalog import INSTALL_CRDS, definition_of, view_of
from farshore.client.manifests import Document, with_references
from farshore.core.content import Content
from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.decoding import decode
from farshore.kube.errors import Invalid, NotFound, Unreachable
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import ASSIGNED, Key, Kind, Manifest, Object
from farshore.runtime.progress import Runnable, Upload

_COPIED = ("labels", "annotations", "ownerReferences")
_DELETION_SECONDS = 60
_MOST_PROBLEMS = 20


@dataclass
class Submission:
    source: str
    kind: Kind[Object]
    manifest: Manifest
    runnable: Runnable[Any] | None
    existing: Object | None = None
    continued: bool = False
    """Whether the manifest continues the existing run with another spec."""
    applied: Object | None = None
    uploads: dict[Ref, Content] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def key(self) -> Key:
        return Key.of(self.manifest)

    @property
    def view(self) -> Runnable[Any]:
        assert self.runnable
        return self.runnable

    @property
    def earlier_run(self) -> Object | None:
        """Return the existing object, if only replacing it would run it again."""
        return self.existing if self.runnable and not self.runnable.is_lasting else None

    @property
    def obj(self) -> Object:
        assert self.applied
        return self.applied

    def __str__(self) -> str:
        return f"{self.kind.name.lower()}/{self.key.name}"


async def check(
    client: Client,
    documents: Sequence[Document],
    namespace: str,
    *,
    replace: bool,
    metering: Metering = unmetered,
) -> list[Submission]:
    """Find out whether all can be applied, and upload what they name. No object is changed."""
    submissions = [await _resolve(client, each, namespace, replace) for each in documents]
    first_of: dict[tuple[Kind[Object], Key], Submission] = {}
    for each in submissions:
        if (first := first_of.setdefault((each.kind, each.key), each)) is not each:
            raise FarshoreError(f"{each.source}: {each} is already given at {first.source}")
    new_namespaces = {each.key.name for each in submissions if each.kind == NAMESPACE}
    for each, document in zip(submissions, documents, strict=True):
        with _pointing_into(document):
            await _dry_run(client, each, replace, each.key.namespace in new_namespaces)

    for each in submissions:
        if each.key.namespace not in new_namespaces:
            await _upload(client, each, metering)
    return submissions


async def prepare_replacement(client: Client, submissions: Sequence[Submission]) -> list[str]:
    """Keep the models that replacing runs would lose, and say what is deleted and what is kept."""
    notes = []
    for each in submissions:
        if each.earlier_run:
            keep = each.view.keep_model
            try:
                kept = await keep(each.existing, client) if keep else ""
            except FarshoreError as error:
                raise FarshoreError(
                    f"{each} is not replaced, because its model cannot be kept: {error}. "
                    f"`farshore delete {each}` deletes it all the same"
                ) from None
            notes.append(f"Replacing {each} deletes {_loss(each)}{f'. {kept}' if kept else ''}")
    return notes


def _loss(each: Submission) -> str:
    contents = each.view.contents(each.existing)
    return f"the earlier run, with {contents or 'its results'}"


async def submit(
    client: Client,
    submissions: Sequence[Submission],
    *,
    replace: bool,
    metering: Metering = unmetered,
) -> None:
    for each in submissions:
        if replace and each.earlier_run:
            with _naming(each.source):
                await _remove(client, each.kind, each.earlier_run)
            each.existing = None
    # Jobs and tasks go last, so that they find the devices and configuration that they name.
    for each in sorted(submissions, key=lambda each: (each.kind != NAMESPACE, bool(each.runnable))):
        await _upload(client, each, metering)
        with _naming(each.source):
            kind = each.kind.read_as(each.runnable.kind.model) if each.runnable else each.kind
            each.applied = await client.apply(kind, each.manifest)


async def recreate(client: Client, runnable: Runnable[Any], obj: Object) -> None:
    """Replace a run by a copy without its status. It is deleted only once the copy is accepted."""
    kind = runnable.kind
    stored = decode(await client.transport.request("GET", kind.path(*obj.key)), Manifest)
    metadata = {key: value for key, value in stored["metadata"].items() if key in _COPIED}
    manifest = kind.manifest(obj.key, metadata=metadata, spec=stored["spec"])
    copy = Submission(f"{kind.name.lower()}/{obj.name}", kind, manifest, runnable)
    copy.existing = obj
    await _dry_run(client, copy, replace=True, new_namespace=False)
    await submit(client, [copy], replace=True)


@contextmanager
def _pointing_into(document: Document) -> Iterator[None]:
    """Name the file in the server's error. For an invalid manifest, prefer lint's messages."""
    with _naming(document.source):
        try:
            yield
        except Invalid:
            from farshore.client.lint import schema_problems  # jsonschema is slow to import.

            if not (problems := schema_problems(document)):
                raise
        else:
            return
    raise FarshoreError("\n".join(problems[:_MOST_PROBLEMS]))


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except Unreachable:
        raise
    except FarshoreError as error:
        raise FarshoreError(f"{source}: {error}") from None


async def _resolve(client: Client, document: Document, namespace: str, replace: bool) -> Submission:
    manifest = document.manifest
    named = manifest["apiVersion"], manifest["kind"]
    view = view_of(document)
    runnable = view if isinstance(view, Runnable) else None
    with _naming(document.source):
        kind = await client.discover(*named)
        if kind is None:
            hint = f"; install it with {INSTALL_CRDS}"
            if (definition := definition_of(document)) and definition.optional:
                hint = "; it is an option of the installation, which docs/install.md describes"
            raise FarshoreError(
                f"the cluster has no kind {named[1]} in {named[0]}{hint if runnable else ''}"
            )
        if runnable:
            manifest = runnable.prepare(manifest, document.folder)
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in ASSIGNED}
    metadata["namespace"] = (metadata.get("namespace") or namespace) if kind.namespaced else ""
    with _naming(document.source):
        key = Key.of({"metadata": metadata})
        existing = await _existing(client, runnable.kind if runnable else kind, key)
    uploads: dict[Ref, Content] = {}
    kept = msgspec.json.encode(existing).decode() if existing and not replace else ""
    spec = manifest["spec"].values() if runnable and isinstance(manifest.get("spec"), dict) else ()
    notes = [each.note for each in spec if isinstance(each, Upload) and each.note]
    manifest = with_references(manifest | {"metadata": metadata}, uploads, kept)
    return Submission(
        document.source, kind, manifest, runnable, existing, uploads=uploads, notes=notes
    )


async def _existing(client: Client, kind: Kind[Object], key: Key) -> Object | None:
    try:
        return await client.get(kind, key)
    except msgspec.ValidationError as error:
        raise FarshoreError(f"the existing {key.name} cannot be read; delete it: {error}") from None


async def _upload(client: Client, each: Submission, metering: Metering) -> None:
    if each.uploads:
        with _naming(each.source):
            async with remote_store(client, each.key.namespace) as store:
                while each.uploads:
                    ref, content = each.uploads.popitem()
                    with metering(f"Uploading for {each}") as meter:
                        await store.put(ref, content, meter)


async def _dry_run(client: Client, each: Submission, replace: bool, new_namespace: bool) -> None:
    """Have the server check the manifest. Refuse a new spec that cannot continue the old run."""
    existing, manifest = each.earlier_run, each.manifest
    if existing and each.runnable and replace:
        # Check it under another name, since the old object may have immutable fields.
        other = each.key.name[:-1] + ("1" if each.key.name.endswith("0") else "0")
        if await client.get(each.kind, each.key._replace(name=other)) is None:
            manifest = manifest | {"metadata": manifest["metadata"] | {"name": other}}
    try:
        result = await client.apply(
            each.kind.read_as(each.view.kind.model) if each.runnable and existing else each.kind,
            manifest,
            dry_run=True,
        )
    except NotFound:
        if new_namespace:
            return
        raise
    changed = existing and result.metadata.generation != existing.metadata.generation
    if changed and each.runnable and not replace:
        each.continued = each.runnable.continues(existing, result)
        if not each.continued:
            kept = ", keeps its model" if each.runnable.keep_model else ""
            raise FarshoreError(
                f"{each} exists with another spec; --replace deletes {_loss(each)}{kept}, "
                "and runs it again; --name runs another beside it"
            )


async def _remove(client: Client, kind: Kind[Object], obj: Object) -> None:
    await client.delete(kind, obj)
    try:
        async with asyncio.timeout(_DELETION_SECONDS):
            while (left := await client.get(kind, obj.key)) and left.uid == obj.uid:
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise FarshoreError(f"the old {obj.name} is still being deleted; try again") from None
