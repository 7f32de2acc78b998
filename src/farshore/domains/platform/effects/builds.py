"""Builds that run in the background, and the revisions that they have left."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import KfDef
from farshore.domains.platform.failures import BuildFailed, SourceRefused
from farshore.domains.platform.plans.builds import Build, Failure
from farshore.domains.platform.plans.effects import StartBuild
from farshore.domains.platform.plans.revision import PART, Revision, secret_key
from farshore.domains.platform.plans.spec import build_inputs_digest
from farshore.domains.platform.rendering.render import render
from farshore.domains.platform.settings import PlatformSettings
from farshore.fetch.guard import LinkLocal
from farshore.kube.errors import ConfigError
from farshore.kube.objects import Key, Object
from farshore.kube.secrets import read_secret
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

_CONCURRENT_BUILDS = 4
_LONGEST_BUILD_SECONDS = 1800


class Builder:
    def __init__(self, cluster: Cluster, settings: PlatformSettings, wake: Signal[Key]) -> None:
        self._cluster = cluster
        self._settings = settings
        self._wake = wake
        self._slots = asyncio.Semaphore(_CONCURRENT_BUILDS)
        self._builds: dict[str, Build] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._revisions: dict[str, Revision] = {}

    def build_of(self, kfdef: KfDef) -> Build | None:
        return self._builds.get(kfdef.uid)

    async def revision_of(self, kfdef: KfDef, stored: Sequence[Object]) -> Revision | None:
        """The revision that status names: from memory, or after a restart from its Secrets."""
        digest, build = kfdef.status.last_attempted_revision, self.build_of(kfdef)
        known = (self._revisions.get(kfdef.uid), build.revision if build else None)
        revision = next((each for each in known if each and each.digest == digest), None)
        if revision is None and digest:
            revision = await self._restore(kfdef, digest, {each.key for each in stored})
        if revision:
            self._revisions[kfdef.uid] = revision
        return revision

    async def start(self, effect: StartBuild) -> None:
        kfdef, recipe = effect.kfdef, build_inputs_digest(effect.kfdef)
        self._cancel(kfdef)
        last = self._builds.get(kfdef.uid)
        build = replace(last, ended=None) if last and last.recipe == recipe else Build(recipe)
        self._builds[kfdef.uid] = build
        self._running[kfdef.uid] = self._cluster.spawn(self._run(kfdef, build))

    def forget(self, kfdef: KfDef) -> None:
        self._cancel(kfdef)
        self._builds.pop(kfdef.uid, None)
        self._revisions.pop(kfdef.uid, None)

    def _cancel(self, kfdef: KfDef) -> None:
        if task := self._running.pop(kfdef.uid, None):
            task.cancel()

    async def _run(self, kfdef: KfDef, build: Build) -> None:
        try:
            async with self._slots, asyncio.timeout(_LONGEST_BUILD_SECONDS):
                revision, repos = await render(kfdef, self._cluster.client, self._settings)
            build = Build(build.recipe, revision=revision, repos=repos)
        except Exception as error:  # One tenant's files must not be able to end the operator.
            if not isinstance(error, FarshoreError | OSError):
                log.exception("build failed", extra={"object": str(kfdef.key)})
            build = Build(build.recipe, failure=_failure(error), failures=build.failures + 1)
        self._builds[kfdef.uid] = replace(build, ended=datetime.now(UTC))
        self._wake.emit(kfdef.key)

    async def _restore(self, kfdef: KfDef, digest: str, stored: set[Key]) -> Revision | None:
        parts: list[bytes] = []
        while (key := secret_key(kfdef, digest, len(parts))) in stored:
            try:
                parts.append((await read_secret(self._cluster.client, key)).get(PART, b""))
            except ConfigError:
                return None
        return await asyncio.to_thread(Revision.restored, digest, parts)


def _failure(error: Exception) -> Failure:
    if isinstance(error, InvalidSpec | SourceRefused | BuildFailed):
        application = error.application if isinstance(error, BuildFailed) else ""
        return Failure(type(error).__name__, str(error), True, application)
    if isinstance(error, LinkLocal):
        return Failure("SourceRefused", str(error), True)
    if isinstance(error, FarshoreError):
        return Failure("FetchFailed", str(error))
    if isinstance(error, TimeoutError):
        return Failure("BuildFailed", f"it took more than {_LONGEST_BUILD_SECONDS} s")
    cause = error.strerror if isinstance(error, OSError) else "see the operator's log"
    return Failure("BuildFailed", f"the operator could not build it: {cause}")
