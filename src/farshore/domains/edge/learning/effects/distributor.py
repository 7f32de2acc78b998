"""Delivers the global model to a training task, and receives a stock proplet's update.

Our agent fetches the model as safetensors, over MQTT. A stock proplet drops a training task unless
it is given a model registry and a coordinator, so the payload endpoint plays both.
"""

import asyncio
import base64
import hmac

from aiohttp import web

from farshore.artifacts.refs import LARGEST_PAYLOAD, Ref
from farshore.artifacts.store import Store, StoreError
from farshore.core.errors import require_learning
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.mqtt.messages import Blob, Result, Training
from farshore.runtime.endpoints import read_body

# As JSON, this stays under the 128 KiB that Linux allows one variable of a stock proplet's guest.
_LARGEST_MODEL_IN_ENV = 16 * 1024


class ModelDistributor:
    def __init__(self, store: Store, link: Link, url: str) -> None:
        self._store = store
        self._link = link
        self._url = url
        self._key = b""

    async def model_inputs(
        self, task: Task, for_our_agent: bool
    ) -> tuple[Training | None, dict[str, str]]:
        step = task.spec.training
        if step is None:
            return None, {}
        env, model = {}, None
        if ref := Ref.parse(step.model_ref):
            model = Blob(ref.digest, await self._store.size(task.namespace, ref))
            if task.spec.image_url and model.size <= _LARGEST_MODEL_IN_ENV:
                env["MODEL_DATA"] = text = await self._as_json(task.namespace, ref)
                if not for_our_agent and "FL_GLOBAL_VERSION" in task.spec.env:
                    env["FL_GLOBAL_UPDATE_B64"] = base64.b64encode(text.encode()).decode()
                    env["FL_GLOBAL_UPDATE_FORMAT"] = "json-f64" if text[0] == "[" else "json"
        return Training(model, step.evaluate), env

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
        update = (await read_body(request, LARGEST_PAYLOAD)).decode(errors="replace")
        self._link.inbox.take_result(Result(attempt.id, update))
        return web.json_response({"status": "accepted"})

    async def _attempt(self, request: web.Request) -> Attempt:
        attempt = self._link.ledger.get(request.match_info["attempt"])
        given = request.match_info["token"].encode(errors="replace")
        expected = await self._token(attempt.task) if attempt and attempt.task.spec.training else ""
        if attempt and expected and hmac.compare_digest(given, expected.encode()):
            return attempt
        raise web.HTTPForbidden(text="the token is wrong, or the task is no longer running")

    async def _token(self, task: Task) -> str:
        self._key = self._key or await self._store.signing_key()
        return hmac.new(
            self._key, f"{task.namespace}/{task.spec.job_id}".encode(), "sha256"
        ).hexdigest()

    async def _as_json(self, namespace: str, ref: Ref) -> str:
        require_learning()
        from farshore.ml.tensors import from_content, to_json

        content = await self._store.get(namespace, ref)
        return await asyncio.to_thread(lambda: to_json(from_content(content)))
