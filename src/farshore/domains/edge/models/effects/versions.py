"""Adds versions to Models. Whatever publishes one comes through here."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import LARGEST_PAYLOAD, MODELS, Ref
from farshore.artifacts.store import Store
from farshore.core.content import Content, format_size, write_file
from farshore.core.errors import require_learning
from farshore.core.partial import check_room
from farshore.domains.edge.models.effects.hub import hub_model
from farshore.domains.edge.models.plans.model import HUB_ADDRESS, Unpublishable
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key
from farshore.ml.updates import BadUpdate, is_safetensors
from farshore.models.api import MODEL, NamedModel, Publication, Version
from farshore.models.publishing import Publish
from farshore.models.references import Pin
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import Create, Patch

_MOST_PUBLICATIONS = 100


class Publisher:
    def __init__(self, cluster: Cluster, store: Store, settings: EdgeSettings) -> None:
        self._cluster, self._store, self._settings = cluster, store, settings

    async def publish(self, effect: Publish) -> Pin:
        """The version and its id are written together, and only over the status that was read."""
        key, ref = Key(effect.namespace, effect.name), None
        while True:
            model = await self._cluster.client.get(MODEL, key)
            if model and (done := _earlier(model, effect.id)):
                return done
            if ref is None:
                ref = await self._stored(effect)
                continue
            self._store.claim(effect.namespace, ref)
            with suppress(Conflict):
                if model is None:
                    await self._cluster.create(Create(MODEL, MODEL.manifest(key, spec={})))
                else:
                    await self._append(model, effect, ref)

    async def _append(self, model: NamedModel, effect: Publish, ref: Ref) -> None:
        status, size = model.status, await self._store.size(effect.namespace, ref)
        number = 1 + max([0, status.latest or 0, *(each.version for each in status.publications)])
        now = datetime.now(UTC).replace(microsecond=0)
        version = Version(number, ref.digest, size, now, dict(effect.metrics), effect.origin)
        publications = (*status.publications, Publication(effect.id, number))
        patch = {
            "latest": number,
            "versions": (*status.versions, version),
            "publications": publications[-_MOST_PUBLICATIONS:],
        }
        write = Patch(MODEL, model, {"status": msgspec.to_builtins(patch)}, "status")
        await self._cluster.patch(write)

    async def _stored(self, effect: Publish) -> Ref:
        """Put the model among those that only Models keep, as checked safetensors."""
        require_learning()
        from farshore.ml import files, serialization, tensors

        store, namespace = self._store, effect.namespace
        scratch = await store.scratch()
        try:
            if address := HUB_ADDRESS.fullmatch(effect.source):
                async with hub_model(address, self._settings, store, scratch) as model:
                    content = serialization.encode(model, tensors.FORMAT)
                    return await self._written(namespace, content, scratch)
            if (source := Ref.parse(effect.source)) is None:
                raise Unpublishable("that is not a reference into the payload store")
            payload = await store.open(namespace, source)
            if not effect.is_checked:
                await store.verify(payload)
                model = await asyncio.to_thread(files.read_model, payload)
                if not is_safetensors(
                    await asyncio.to_thread(payload.read, 0, min(payload.size, 9))
                ):
                    content = serialization.encode(model, tensors.FORMAT)
                    return await self._written(namespace, content, scratch)
            store.claim(namespace, Ref(MODELS, source.digest))
            return await store.retain(namespace, source, MODELS)
        except (BadUpdate, Missing) as error:
            raise Unpublishable(str(error)) from None

    async def _written(self, namespace: str, content: Content, scratch: Path) -> Ref:
        if content.size > LARGEST_PAYLOAD:
            raise Unpublishable(f"it is over {format_size(LARGEST_PAYLOAD)}")
        check_room(scratch, content.size, "the model")
        with self._store.draft(scratch) as draft:
            await asyncio.to_thread(write_file, draft, content)
            return await self._store.put_file(namespace, MODELS, draft)


def _earlier(model: NamedModel, id: str) -> Pin | None:
    number = next((each.version for each in model.status.publications if each.id == id), None)
    if number is None:
        return None
    version = model.find(number)
    return model.pin(version) if version else Pin(model.name, number, "")
