"""Getting what an `imageUrl` names into the payload store, without holding up a worker."""

import asyncio
import logging
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from farshore.artifacts.refs import LARGEST_PAYLOAD, PULLED, Ref, digest_of
from farshore.artifacts.store import Missing, Store
from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.effects.oci import Reference, Registry, login_for
from farshore.domains.edge.effects.web import PullError, TransientError, Web
from farshore.domains.edge.plans.causes import Failure, Wait
from farshore.domains.edge.plans.effects import Module
from farshore.domains.edge.settings import EdgeSettings
from farshore.fetch.urls import read_url
from farshore.kube.errors import ConfigError, Forbidden, KubeError
from farshore.kube.objects import Key
from farshore.kube.secrets import read_secret
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

_TRIES = 3
_AT_ONCE = 4
_WORTH_WAITING_SECONDS = 1
"""A pull that is over this soon costs its task no status write."""
_FRESH_SECONDS = 1
"""Tasks that start together share a pull. Later ones look again at what a tag names."""


@dataclass
class _Pull:
    began: float
    done: asyncio.Event = field(default_factory=asyncio.Event)
    outcome: Module | Failure | None = None
    waiting: set[Key] = field(default_factory=set)


class Puller:
    def __init__(self, cluster: Cluster, store: Store, settings: EdgeSettings) -> None:
        self.finished: Signal[Key] = Signal()
        """A task whose pull is over."""
        self._cluster = cluster
        self._store = store
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._shared: dict[Hashable, _Pull] = {}
        self._joined: dict[str, tuple[Hashable, _Pull]] = {}
        """By task UID, so that a task gets the outcome of the pull that it waited for."""

    async def resolve(self, task: Task) -> Module | Wait | Failure:
        spec = task.spec
        key = task.namespace, spec.image_url, spec.module_digest, spec.image_pull_secrets
        if task.uid not in self._joined or self._joined[task.uid][0] != key:
            if key not in self._shared:
                self._shared[key] = _Pull(self._loop.time())
                self._cluster.spawn(self._run(key, task))
            self._joined[task.uid] = key, self._shared[key]
        _, pull = self._joined[task.uid]
        with suppress(TimeoutError):
            async with asyncio.timeout_at(pull.began + _WORTH_WAITING_SECONDS):
                await pull.done.wait()
        if pull.outcome is None:
            pull.waiting.add(task.key)
        return pull.outcome or Wait("Pulling", f"Pulling {_shown(spec.image_url)}")

    def follow(self, change: Change[Task]) -> None:
        def stage(task: Task | None) -> object:
            return task and (task.status.phase, task.status.retries)

        if change.old and stage(change.old) != stage(change.new):
            self._joined.pop(change.old.uid, None)

    def in_use(self) -> set[Ref]:
        """What is pulled, but not yet named in a status."""
        outcomes = (pull.outcome for _, pull in self._joined.values())
        return {outcome.ref for outcome in outcomes if isinstance(outcome, Module)}

    async def _run(self, key: Hashable, task: Task) -> None:
        pull = self._shared[key]
        try:
            async with self._slots:
                pull.outcome = await self._pull_patiently(task)
            self._loop.call_later(_FRESH_SECONDS, self._shared.pop, key)
        except Exception as error:  # Whatever a server sends must fail these tasks alone.
            if not isinstance(error, FarshoreError):
                log.exception("pull failed", extra={"object": str(task.key)})
            message = f"Cannot pull {_shown(task.spec.image_url)}: {error}"
            pull.outcome = Failure("PullFailed", message)
            del self._shared[key]
        pull.done.set()
        for waiting in pull.waiting:
            self.finished.emit(waiting)

    async def _pull_patiently(self, task: Task) -> Module:
        web = Web(self._settings.module_source)
        try:
            for tries in range(1, _TRIES):
                with suppress(TransientError):
                    return await self._pull(web, task)
                await asyncio.sleep(backoff(tries, first=1, limit=10))
            return await self._pull(web, task)
        finally:
            await web.close()

    async def _pull(self, web: Web, task: Task) -> Module:
        url, expected = task.spec.image_url, task.spec.module_digest
        if url.startswith(("http://", "https://")):
            if expected and (cached := await self._cached(task, expected)):
                return cached
            reply = await web.get(read_url(url), LARGEST_PAYLOAD)
            if reply.status == 401:
                raise PullError("the server wants a login")
            return await self._keep(task, reply.body, expected)

        reference = Reference.parse(url)
        login = await self._login(task, reference.host)
        registry = Registry(web, reference, login, self._settings.insecure_registry)
        # The manifest is asked for even if the module is cached: that is what checks the login.
        layer = await registry.module_layer()
        if expected and layer.digest != expected:
            raise PullError(f"its module has the digest {layer.digest}, not {expected}")
        cached = await self._cached(task, layer.digest)
        return cached or await self._keep(task, await registry.content(layer), layer.digest)

    async def _login(self, task: Task, host: str) -> str:
        failures = 0
        for named in task.spec.image_pull_secrets:
            while True:
                try:
                    secret = await read_secret(
                        self._cluster.client, Key(task.namespace, named.name)
                    )
                    break
                except (ConfigError, Forbidden):
                    raise
                except KubeError:  # No task fails because the API server did.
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
            raise PullError(f"what came has the digest {found}, not {expected}")
        if not content.startswith(b"\0asm"):
            raise PullError("what came is not a WebAssembly binary")
        return Module(await self._store.put(task.namespace, PULLED, content), len(content))


def _shown(url: str) -> str:
    """Without a password or a signature."""
    scheme, separator, rest = url.partition("?")[0].partition("://")
    return scheme + separator + (rest.rpartition("@")[2] if scheme.startswith("http") else rest)
