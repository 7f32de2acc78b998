"""The routes of the payload endpoint that a job's ServerApp calls.

Its token reaches only that job's payloads and steps. A request changes nothing by itself: it waits
here for the job's next plan, and is answered from the job's status.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec
from aiohttp import web

from farshore.apps.flower import protocol
from farshore.artifacts.refs import SCHEME, Ref
from farshore.artifacts.store import is_signature
from farshore.artifacts.streams import announced_size, http_errors, receive, serve
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.flower import run_id
from farshore.domains.edge.learning.plans.server_pod import attempt_of
from farshore.kube.objects import Key
from farshore.runtime.cache import Cache, Change
from farshore.runtime.endpoints import read_body

_LARGEST_REQUEST = 16 * 2**20
_Request = protocol.Step | protocol.Ending
T = TypeVar("T", protocol.Step, protocol.Ending)


class ServerEndpoint:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        self._jobs: dict[str, Cache[FederatedJob]] = {}
        self._requests: dict[tuple[str, int], _Request | None] = {}
        """What each ServerApp that we have heard waits for, by its job's UID and attempt."""
        self._waiters: set[asyncio.Event] = set()

    def follow(self, group: Group, jobs: Cache[FederatedJob]) -> None:
        self._jobs[group.name] = jobs
        jobs.changes.subscribe(self._on_change)

    def routes(self) -> list[web.RouteDef]:
        base = "/apps/{group}/{namespace}/{name}"
        return [
            web.get(base + "/run", self._get_run),
            web.get(base + "/payloads/{digest}", self._get_payload),
            web.put(base + "/payloads/{digest}", self._put_payload),
            web.get(base + r"/steps/{number:[1-9]\d{0,8}}", self._get_step),
            web.put(base + "/steps", self._put_step),
            web.put(base + "/end", self._put_end),
        ]

    def request_of(self, job: FederatedJob) -> _Request | None:
        return self._requests.get(_attempt(job))

    def has_heard(self, job: FederatedJob) -> bool:
        return _attempt(job) in self._requests

    async def variables(self, group: Group, job: FederatedJob, url: str) -> dict[str, str]:
        certificate = self._services.certificate
        return {
            protocol.URL: f"{url}/apps/{group.name}/{job.namespace}/{job.name}",
            protocol.TOKEN: await self._signed(f"token/{job.uid}/{attempt_of(job)}"),
            protocol.CERTIFICATE: certificate.pem if certificate else "",
        }

    def _on_change(self, change: Change[FederatedJob]) -> None:
        if (old := change.old) and old.spec.flower:
            if change.new is None or change.new.status.phase.ended:
                self._requests.pop(_attempt(old), None)
            for each in self._waiters:
                each.set()

    async def _signed(self, text: str) -> str:
        return await self._store.sign(text, purpose="apps")

    async def _job(self, request: web.Request) -> FederatedJob:
        """Whoever lacks the token of a running job is told that it is over."""
        jobs, path = self._jobs.get(request.match_info["group"]), request.match_info
        if jobs is None or not jobs.filled.is_set():
            raise web.HTTPServiceUnavailable(text="the operator is starting")
        with http_errors():
            await self._store.signing_key()  # It is read once, so the job below cannot go stale.
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if (job := jobs.get(Key(path["namespace"], path["name"]))) and job.status.flower:
            token = await self._signed(f"token/{job.uid}/{attempt_of(job)}")
            if is_signature(given, token) and not job.status.phase.ended:
                self._requests.setdefault(_attempt(job), None)
                return job
        raise web.HTTPGone(text="the token is not that of a running job")

    async def _get_run(self, request: web.Request) -> web.Response:
        job = await self._job(request)
        assert job.status.flower
        seed = int((await self._signed(f"seed/{job.uid}"))[:15], 16)
        about = run_id(job), job.status.app_ref or "", len(job.status.flower.nodes)
        return web.Response(
            body=msgspec.json.encode(protocol.Run(*about, job.spec.hyperparams or {}, seed))
        )

    async def _get_payload(self, request: web.Request) -> web.StreamResponse:
        job = await self._job(request)
        ref, app = _own(job, request), Ref.parse(job.status.app_ref)
        with http_errors():
            payload = await self._store.open(
                job.namespace, app if app and app.digest == ref.digest else ref
            )
            return await serve(request, payload)

    async def _put_payload(self, request: web.Request) -> web.Response:
        job, uploads = await self._job(request), self._services.uploads
        with http_errors():
            return await receive(
                request, uploads, job.namespace, _own(job, request), announced_size(request)
            )

    async def _get_step(self, request: web.Request) -> web.Response:
        entry = await self._entry(await self._job(request), int(request.match_info["number"]))
        return entry or web.Response(body=b"null")

    async def _put_step(self, request: web.Request) -> web.Response:
        job = await self._job(request)
        step = await _read(request, protocol.Step)
        assert job.status.flower
        partitions = [each.partition for each in step.messages]
        if len(set(partitions)) < len(partitions) or max(partitions) >= len(
            job.status.flower.nodes
        ):
            raise web.HTTPBadRequest(text="a step has at most one message for each node")
        job = await self._wait(request, step, lambda job: len(_journal(job)) >= step.number)
        return await self._entry(job, step.number) or web.Response(status=202)

    async def _put_end(self, request: web.Request) -> web.Response:
        await self._job(request)
        await self._wait(request, await _read(request, protocol.Ending), lambda job: False)
        return web.Response(status=202)

    async def _wait(
        self, request: web.Request, wanted: _Request, is_done: Callable[[FederatedJob], bool]
    ) -> FederatedJob:
        job, changed = await self._job(request), asyncio.Event()
        self._requests[_attempt(job)] = wanted
        self._services.cluster.requeued.emit(job)
        self._waiters.add(changed)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(protocol.LONGEST_WAIT_SECONDS):
                    while not is_done(job := await self._job(request)):
                        await changed.wait()
                        changed.clear()
        finally:
            self._waiters.remove(changed)
        return job

    async def _entry(self, job: FederatedJob, number: int) -> web.Response | None:
        if number > len(_journal(job)):
            return None
        with http_errors():
            ref = Ref(job.uid, _journal(job)[number - 1])
            return web.Response(body=await self._store.get(job.namespace, ref))


def _attempt(job: FederatedJob) -> tuple[str, int]:
    return job.uid, attempt_of(job)


def _journal(job: FederatedJob) -> tuple[str, ...]:
    return job.status.flower.journal if job.status.flower else ()


def _own(job: FederatedJob, request: web.Request) -> Ref:
    if (ref := Ref.parse(f"{SCHEME}{job.uid}/{request.match_info['digest']}")) is None:
        raise web.HTTPNotFound(text="that is not a digest")
    return ref


async def _read(request: web.Request, model: type[T]) -> T:
    try:
        return msgspec.json.decode(await read_body(request, _LARGEST_REQUEST), type=model)
    except (msgspec.DecodeError, RecursionError) as error:
        raise web.HTTPBadRequest(
            text=f"the operator cannot take the app's request: {error}"
        ) from None
