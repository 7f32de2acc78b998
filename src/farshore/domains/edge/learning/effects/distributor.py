"""Delivers the global model to a training task, and receives a stock proplet's update.

Our agent fetches the model as safetensors. A stock proplet drops a training task unless
it is given a model registry and a coordinator, so the payload endpoint plays both.
"""

import asyncio
import base64
from collections.abc import Mapping

from aiohttp import web
from msgspec.structs import asdict

from farshore.artifacts.errors import StoreError
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store, is_signature
from farshore.core.content import format_size
from farshore.core.errors import FarshoreError, require_learning
from farshore.domains.edge.api.task import Int8, Task
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.plans.stock import check_update_fits
from farshore.ml.updates import LARGEST_IN_MEMORY
from farshore.mqtt.messages import (
    APPS,
    LARGEST_RESULT,
    LOGS,
    PRIVACY,
    Blob,
    Compression,
    Privacy,
    Result,
    Training,
)
from farshore.runtime.endpoints import read_body

# As JSON, this stays under the 128 KiB that Linux allows one variable of a stock proplet's guest.
_LARGEST_MODEL_IN_ENV = 16 * 1024
_LARGEST_WITHOUT_FRAMES = LARGEST_IN_MEMORY + 2**20
"""The limit is on the tensors, and a file has its header too."""


class ModelDistributor:
    def __init__(self, store: Store, link: Link, url: str) -> None:
        self._store = store
        self._link = link
        self._url = url
        self._used: tuple[Ref | None, Mapping[str, str]] = None, {}

    async def model_inputs(self, task: Task, device: str) -> tuple[Training | None, dict[str, str]]:
        step = task.spec.training
        if step is None:
            return None, {}
        if step.app and not self._link.presence.has_feature(device, APPS):
            raise FarshoreError(
                f"The device {device} cannot run spec.app. That needs an agent of this release, "
                "with topics of its own"
            )
        if (
            step.privacy
            and step.privacy.request
            and not self._link.presence.has_feature(device, PRIVACY)
        ):
            raise FarshoreError(
                f"The device {device} cannot aggregate securely. That needs an agent of this "
                "release, with the privacy extra and topics of its own"
            )
        env, model = {}, None
        if ref := Ref.parse(step.model_ref):
            model = Blob(ref.digest, await self._store.size(task.namespace, ref))
            is_ours = self._link.presence.described(device).runs_our_agent
            if not (is_ours or self._link.has_own_topics(device) or step.evaluate):
                check_update_fits(device, model.size)
            if model.size > _LARGEST_WITHOUT_FRAMES and not self._link.presence.takes_frames(
                device
            ):
                raise FarshoreError(
                    f"The model has {format_size(model.size)}, and the device {device} takes at "
                    f"most {format_size(LARGEST_IN_MEMORY)}. Larger models need an agent of this "
                    "release, with topics of its own"
                )
            if task.spec.image_url and not step.app and model.size <= _LARGEST_MODEL_IN_ENV:
                env["MODEL_DATA"] = text = await self._as_json(task.namespace, ref)
                if not self._link.has_own_topics(device) and "FL_GLOBAL_VERSION" in task.spec.env:
                    env["FL_GLOBAL_UPDATE_B64"] = base64.b64encode(text.encode()).decode()
                    env["FL_GLOBAL_UPDATE_FORMAT"] = "json-f64" if text[0] == "[" else "json"
        int8 = await self._compression(task, step.int8) if step.int8 else None
        privacy = Privacy(**asdict(step.privacy)) if step.privacy else None
        job = task.spec.job_id if step.app == "flower" else ""
        log = task.spec.job_id if self._link.presence.has_feature(device, LOGS) else ""
        return Training(model, step.evaluate, int8, bool(step.app), job, privacy, log), env

    async def secret_env(self, attempt: Attempt) -> dict[str, str]:
        if not self._url or self._link.has_own_topics(attempt.device):
            return {}
        base = f"{self._url}/rounds/{await self._token(attempt.task)}/{attempt.id}"
        return {"MODEL_REGISTRY_URL": base, "MANAGER_COORDINATOR_URL": base}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/rounds/{token}/{attempt}/models/{version}", self._get_model),
            web.post("/rounds/{token}/{attempt}/update", self._post_update),
        ]

    async def _get_model(self, request: web.Request) -> web.Response:
        """Serve the model. The path's version is only the proplet's guess, so it is ignored."""
        task = (await self._attempt(request)).task
        ref = Ref.parse(task.spec.training.model_ref) if task.spec.training else None
        if ref is None:
            raise web.HTTPNotFound(text="the round's modelRef is not in the payload store")
        try:
            text = await self._as_json(task.namespace, ref)
        except StoreError as error:
            raise web.HTTPBadGateway(text=str(error)) from None
        return web.Response(text=text, content_type="application/json")

    async def _post_update(self, request: web.Request) -> web.Response:
        """Receive an update. It also comes over MQTT, and the first to arrive is the result."""
        attempt = await self._attempt(request)
        update = (await read_body(request, LARGEST_RESULT)).decode(errors="replace")
        self._link.inbox.take_result(Result(attempt.id, update, attempt.device))
        return web.json_response({"status": "accepted"})

    async def _attempt(self, request: web.Request) -> Attempt:
        attempt = self._link.ledger.get(request.match_info["attempt"])
        expected = await self._token(attempt.task) if attempt and attempt.task.spec.training else ""
        if attempt and expected and is_signature(request.match_info["token"], expected):
            return attempt
        raise web.HTTPForbidden(text="the token is wrong, or the task is no longer running")

    async def _token(self, task: Task) -> str:
        return await self._store.sign(f"{task.namespace}/{task.spec.job_id}")

    async def _compression(self, task: Task, int8: Int8) -> Compression:
        require_learning()
        from farshore.ml.state import OptimizerState

        ref, used = self._used  # The tasks of a round ask one after the other.
        if (wanted := Ref.parse(int8.state_ref)) != ref:
            state = await self._store.open(task.namespace, wanted) if wanted else None
            used = (await asyncio.to_thread(OptimizerState.parse, state)).used if state else {}
            self._used = wanted, used
        last_used = used.get(task.spec.proplet_selector.proplet_id)
        return Compression(task.spec.job_id, last_used, int8.buffers)

    async def _as_json(self, namespace: str, ref: Ref) -> str:
        require_learning()
        from farshore.ml.tensors import from_content, to_json

        if await self._store.size(namespace, ref) > _LARGEST_WITHOUT_FRAMES:
            raise StoreError("the model is too large to be served as JSON")
        content = await self._store.get(namespace, ref)
        return await asyncio.to_thread(lambda: to_json(from_content(content)))
