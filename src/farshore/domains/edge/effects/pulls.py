"""Pulls what an `imageUrl` names into the payload store. It runs as a background task."""

import asyncio
from contextlib import suppress
from fnmatch import fnmatchcase

from yarl import URL

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import LARGEST_MODULE, PULLED, Ref
from farshore.artifacts.store import Store
from farshore.core.backoff import backoff
from farshore.core.content import digest_of
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.effects.oci import Reference, Registry, login_for
from farshore.domains.edge.plans.effects import Module, Pull
from farshore.domains.edge.settings import EdgeSettings
from farshore.fetch.http import Fetcher, FetchError, TransientError
from farshore.fetch.urls import read_url
from farshore.kube.client import Client
from farshore.kube.errors import ConfigError, Forbidden, KubeError
from farshore.kube.objects import Key
from farshore.kube.secrets import read_secret

_TRIES = 3


class Puller:
    def __init__(self, client: Client, store: Store, settings: EdgeSettings) -> None:
        self._client = client
        self._store = store
        self._settings = settings

    async def pull(self, effect: Pull) -> Module:
        async with Fetcher(self._check_host) as web:
            for tries in range(1, _TRIES):
                with suppress(TransientError):
                    return await self._pull(web, effect.task)
                await asyncio.sleep(backoff(tries, first=1, limit=10))
            return await self._pull(web, effect.task)

    def _check_host(self, url: URL) -> None:
        names, allowed = (url.host or "", f"{url.host}:{url.port}"), self._settings.module_source
        if allowed and not any(fnmatchcase(name, each) for name in names for each in allowed):
            raise FetchError(f"{names[1]} is not among the operator's --module-source hosts")

    async def _pull(self, web: Fetcher, task: Task) -> Module:
        url, expected = task.spec.image_url, task.spec.module_digest
        if url.startswith(("http://", "https://")):
            if expected and (cached := await self._cached(task, expected)):
                return cached
            reply = await web.get(read_url(url), LARGEST_MODULE)
            if reply.status == 401:
                raise FetchError("the server wants a login")
            return await self._keep(task, reply.body, expected)

        reference = Reference.parse(url)
        login = await self._login(task, reference.host)
        registry = Registry(web, reference, login, self._settings.insecure_registry)
        # The manifest is asked for even if the module is cached: that is what checks the login.
        layer = await registry.module_layer()
        if expected and layer.digest != expected:
            raise FetchError(f"its module has the digest {layer.digest}, not {expected}")
        cached = await self._cached(task, layer.digest)
        return cached or await self._keep(task, await registry.content(layer), layer.digest)

    async def _login(self, task: Task, host: str) -> str:
        failures = 0
        for named in task.spec.image_pull_secrets:
            while True:
                try:
                    secret = await read_secret(self._client, Key(task.namespace, named.name))
                    break
                except (ConfigError, Forbidden):
                    raise
                except KubeError:  # An API server error is retried.
                    failures += 1
                    await asyncio.sleep(backoff(failures, first=0.5, limit=10))
            if login := login_for(host, secret):
                return login
        return ""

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
