"""Pulls what an `imageUrl` names into the payload store. It runs as a background task."""

import asyncio
import itertools
import time
from collections.abc import Hashable
from contextlib import suppress

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import LARGEST_MODULE, PULLED, Ref
from farshore.artifacts.store import Store
from farshore.core.backoff import backoff
from farshore.core.content import digest_of
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.effects.logins import logins_for
from farshore.domains.edge.effects.oci import KnownModules, LoginRefused, Reference, Registry
from farshore.domains.edge.plans.effects import Module, Pull
from farshore.domains.edge.settings import EdgeSettings
from farshore.fetch.http import Fetcher, FetchError, Throttled, TransientError
from farshore.fetch.urls import read_url
from farshore.kube.client import Client
from farshore.kube.errors import ConfigError, Forbidden, KubeError
from farshore.kube.objects import Key
from farshore.kube.secrets import read_secret

_TRIES = 3
_PATIENCE = 300
"""How many seconds in all a pull waits for a server that throttles it."""


class Puller:
    def __init__(self, client: Client, store: Store, settings: EdgeSettings) -> None:
        self._client = client
        self._store = store
        self._settings = settings
        self._known = KnownModules()
        self._paused: dict[Hashable, tuple[float, str]] = {}
        """For each server and login, until when we were asked to wait, and with what words."""

    async def pull(self, effect: Pull) -> Module:
        task, url = effect.task, effect.task.spec.image_url
        host = read_url(url).host if _is_web_address(url) else Reference.parse(url).host
        caller = task.namespace, host, task.spec.image_pull_secrets
        deadline, tries, failures = time.monotonic() + _PATIENCE, itertools.count(1), 0
        async with Fetcher(self._settings.check_source, use_proxy=True) as web:
            while True:
                await self._wait_out_pause(caller, deadline)
                try:
                    return await self._pull(web, task)
                except Throttled as error:
                    guess = backoff(next(tries), first=2, limit=60)
                    seconds = guess if error.seconds is None else max(error.seconds, 1)
                    self._paused[caller] = time.monotonic() + seconds, str(error)
                except TransientError:
                    if (failures := failures + 1) == _TRIES:
                        raise
                    await asyncio.sleep(backoff(failures, first=1, limit=10))

    async def _wait_out_pause(self, caller: Hashable, deadline: float) -> None:
        now = time.monotonic()
        self._paused = {key: pause for key, pause in self._paused.items() if pause[0] > now}
        if pause := self._paused.get(caller):
            until, answer = pause
            if until > deadline:
                raise FetchError(f"{answer}, and may be asked again only in {until - now:.0f} s")
            await asyncio.sleep(until - now)

    async def _pull(self, web: Fetcher, task: Task) -> Module:
        url, expected = task.spec.image_url, task.spec.module_digest
        if _is_web_address(url):
            if expected and (cached := await self._cached(task, expected)):
                return cached
            reply = await web.get(read_url(url), LARGEST_MODULE)
            if reply.status == 401:
                raise FetchError("the server wants a login")
            return await self._keep(task, reply.body, expected)

        reference = Reference.parse(url)
        *others, last = logins_for(reference, await self._secrets(task, reference)) or [""]
        for login in others:
            with suppress(LoginRefused):
                return await self._pull_as(login, web, task, reference)
        return await self._pull_as(last, web, task, reference)

    async def _pull_as(self, login: str, web: Fetcher, task: Task, reference: Reference) -> Module:
        registry = Registry(web, reference, login, self._settings.insecure_registry)
        layer, expected = await registry.module_layer(self._known), task.spec.module_digest
        if expected and layer.digest != expected:
            raise FetchError(f"its module has the digest {layer.digest}, not {expected}")
        cached = await self._cached(task, layer.digest)
        return cached or await self._keep(task, await registry.content(layer), layer.digest)

    async def _secrets(self, task: Task, reference: Reference) -> list[dict[str, bytes]]:
        secrets: list[dict[str, bytes]] = []
        failures = 0
        for named in task.spec.image_pull_secrets:
            while True:
                try:
                    secrets.append(await read_secret(self._client, Key(task.namespace, named.name)))
                    break
                except (ConfigError, Forbidden):
                    if not logins_for(reference, secrets):
                        raise
                    break  # An earlier Secret has a login, so this one may not be needed.
                except KubeError:  # An API server error is retried.
                    failures += 1
                    await asyncio.sleep(backoff(failures, first=0.5, limit=10))
        return secrets

    async def _cached(self, task: Task, digest: str) -> Module | None:
        ref = Ref(PULLED, digest)
        with suppress(Missing):
            return Module(ref, await self._store.size(task.namespace, ref))
        return None

    async def _keep(self, task: Task, content: bytes, expected: str) -> Module:
        if expected and (found := await asyncio.to_thread(digest_of, content)) != expected:
            raise FetchError(f"the downloaded file has the digest {found}, not {expected}")
        if not content.startswith(b"\0asm"):
            raise FetchError("the downloaded file is not WebAssembly")
        return Module(await self._store.put(task.namespace, PULLED, content), len(content))


def _is_web_address(image_url: str) -> bool:
    return image_url.startswith(("http://", "https://"))
