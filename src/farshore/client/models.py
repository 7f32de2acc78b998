"""Pushes, reads and deletes the versions of Models."""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.artifacts.remote import Metering, remote_store, unmetered
from farshore.client.catalog import require_served
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError
from farshore.domains.edge.models.api import ROLLOUT, UNDO
from farshore.domains.edge.models.plans.model import HUB_ADDRESS, SOURCE
from farshore.domains.edge.plans.steering import annotating
from farshore.domains.edge.views.local_files import model_upload
from farshore.kube.client import Client
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key
from farshore.models.api import DELETE_VERSIONS, MODEL, PUSH, NamedModel, Version
from farshore.models.references import Reference, check_name
from farshore.runtime.blocker import Subject

_POLL_SECONDS = 0.1
_DELETION_SECONDS = 3


async def read_model(client: Client, name: str) -> NamedModel:
    await require_served(client, MODEL.plural)
    if model := await client.get(MODEL, key := Key(client.rest_config.namespace, name)):
        return model
    raise FarshoreError(f"there is no Model {name} in the namespace {key.namespace}")


async def read_version(client: Client, text: str) -> tuple[NamedModel, Version]:
    name, number = Reference.require(text, "the name")
    if version := (model := await read_model(client, name)).find(number):
        return model, version
    numbers = ", ".join(str(each.version) for each in model.status.versions) or "none"
    raise FarshoreError(f"model/{name} has no version {number or 'yet'}; it has {numbers}")


async def list_models(client: Client) -> list[NamedModel]:
    await require_served(client, MODEL.plural)
    return await client.find(MODEL, client.rest_config.namespace, limit=10_000)


async def push(client: Client, name: str, source: str, metering: Metering = unmetered) -> Version:
    """Add a file or an hf:// address as a version, and wait until the operator has checked it."""
    check_name(name, "the name")
    await require_served(client, MODEL.plural)
    key = Key(client.rest_config.namespace, name)
    if source.startswith("hf:") and not HUB_ADDRESS.fullmatch(source):
        raise FarshoreError(f"{source} is not of the form hf://OWNER/REPO[@REVISION]")
    if not source.startswith("hf:"):
        content = model_upload(Path(source)).content
        ref = Ref(UPLOADED, digest_of(content))
        async with remote_store(client, key.namespace) as store:
            with metering(f"Uploading {source}") as meter:
                await store.put(ref, content, meter)
        source = str(ref)
    request = f"{source} {secrets.token_hex(8)}"
    while not await _ask(client, key, request):
        await asyncio.sleep(_POLL_SECONDS)

    def number(model: NamedModel) -> int | None:
        return next((e.version for e in model.status.publications if e.id == request), None)

    model = await _until(client, name, lambda it: bool(number(it) or _failure(it, source)))
    if number(model) and (version := model.find(number(model))):
        return version
    await _withdraw(client, model, request)
    raise FarshoreError(_failure(model, source) or "the version was deleted as soon as it came")


async def delete(client: Client, text: str) -> None:
    """Delete a Model with all its versions, or one version that nothing uses."""
    name, number = Reference.require(text, "the name")
    if number is None:
        await client.delete(MODEL, await read_model(client, name))
        return
    model, _ = await read_version(client, text)
    await client.patch(MODEL, model, annotating({DELETE_VERSIONS: str(number)}))
    try:
        async with asyncio.timeout(_DELETION_SECONDS):
            await _until(client, name, lambda it: it.find(number) is None)
    except TimeoutError:
        await client.patch(
            MODEL, await read_model(client, name), annotating({DELETE_VERSIONS: None})
        )
        raise FarshoreError(
            f"model/{name}@{number} is kept: a run or a rollout names it, or no operator runs"
        ) from None


async def undo(client: Client, name: str) -> None:
    await require_served(client, ROLLOUT.plural)
    key = Key(client.rest_config.namespace, name.rpartition("/")[2])
    while rollout := await client.get(ROLLOUT, key):
        if not rollout.can_undo:
            raise FarshoreError(
                f"the rollout {key.name} has no version to go back to. "
                "Its spec.model can name any version, as NAME@3"
            )
        try:
            await client.patch(ROLLOUT, rollout, annotating({UNDO: secrets.token_hex(4)}))
            return
        except Conflict:
            continue
    raise FarshoreError(f"there is no ModelRollout {key.name} in the namespace {key.namespace}")


async def _ask(client: Client, key: Key, request: str) -> bool:
    """Make the request, unless another import is under way, which it would replace."""
    model = await client.get(MODEL, key)
    blocked = model.status.condition("Blocked") if model else None
    try:
        if model is None:
            await client.create(MODEL, MODEL.manifest(key, spec={}, **annotating({PUSH: request})))
        elif blocked and model.spec.source not in ("", model.status.source):
            raise FarshoreError(f"model/{key.name} has a spec.source that fails. {blocked.message}")
        elif model.pending_import and not blocked:
            return False
        else:
            await client.patch(MODEL, model, annotating({PUSH: request}))
    except Conflict:
        return False
    return True


def _failure(model: NamedModel, source: str) -> str:
    blocked = model.status.condition("Blocked")
    return blocked.message if blocked and blocked.subject == Subject(SOURCE, source) else ""


async def _withdraw(client: Client, model: NamedModel, request: str) -> None:
    """Take a failed request back, or runs would wait for it."""
    if model.metadata.annotations.get(PUSH) == request:
        await client.patch(MODEL, model, annotating({PUSH: None}))


async def _until(client: Client, name: str, holds: Callable[[NamedModel], bool]) -> NamedModel:
    key = Key(client.rest_config.namespace, name)
    while model := await client.get(MODEL, key):
        if holds(model):
            return model
        await asyncio.sleep(_POLL_SECONDS)
    raise FarshoreError(f"model/{name} has been deleted")
