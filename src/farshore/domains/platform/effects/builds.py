"""Reads the state of a KfDef's background build, and the revisions that builds have left."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import KfDef
from farshore.domains.platform.failures import BuildFailed, SourceRefused
from farshore.domains.platform.plans.builds import BUILDS, Build, RunBuild
from farshore.domains.platform.plans.revision import PART, Revision, secret_key
from farshore.fetch.guard import LinkLocal
from farshore.kube.errors import ConfigError
from farshore.kube.objects import Key, Object
from farshore.kube.secrets import read_secret
from farshore.runtime.background import TimedOut
from farshore.runtime.blocker import Blocker, Severity, Subject, invalid_spec
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec


class Builds:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._revisions: dict[str, Revision] = {}
        """By UID, a cache of what the KfDef's Secrets hold."""

    def latest(self, kfdef: KfDef) -> Build | None:
        task = self._cluster.background.get(kfdef, BUILDS)
        if task is None or not isinstance(task.work, RunBuild):
            return None
        earlier, outcome = task.work.earlier, task.outcome
        if outcome and isinstance(outcome.value, tuple):
            return Build(earlier.recipe, task.ended, *outcome.value)
        if outcome and outcome.error:
            failure = _blocker(outcome.error)
            return Build(earlier.recipe, task.ended, failure=failure, failures=earlier.failures + 1)
        return replace(earlier, ended=None)

    async def revision_of(self, kfdef: KfDef, stored: Sequence[Object]) -> Revision | None:
        """Return the revision that status names, from memory or else from its Secrets."""
        digest, build = kfdef.status.last_attempted_revision, self.latest(kfdef)
        known = (self._revisions.get(kfdef.uid), build.revision if build else None)
        revision = next((each for each in known if each and each.digest == digest), None)
        if revision is None and digest:
            revision = await self._restore(kfdef, digest, {each.key for each in stored})
        if revision:
            self._revisions[kfdef.uid] = revision
        return revision

    def forget_deleted(self, change: Change[KfDef]) -> None:
        if change.old and change.new is None:
            self._revisions.pop(change.old.uid, None)

    async def _restore(self, kfdef: KfDef, digest: str, stored: set[Key]) -> Revision | None:
        parts: list[bytes] = []
        while (key := secret_key(kfdef, digest, len(parts))) in stored:
            try:
                parts.append((await read_secret(self._cluster.client, key)).get(PART, b""))
            except ConfigError:
                return None
        return await asyncio.to_thread(Revision.restored, digest, parts)


def _blocker(error: Exception) -> Blocker:
    match error:
        case BuildFailed():
            subject = Subject("Application", error.application)
            return Blocker("BuildFailed", str(error), Severity.STALLED, subject)
        case SourceRefused() | LinkLocal():
            return Blocker("SourceRefused", str(error), Severity.STALLED)
        case InvalidSpec():
            return invalid_spec(str(error), started=True)
        case TimedOut():
            return Blocker("BuildFailed", str(error), Severity.RETRYING)
        case FarshoreError():
            return Blocker("FetchFailed", str(error), Severity.RETRYING)
    cause = error.strerror if isinstance(error, OSError) else "see the operator's log"
    return Blocker("BuildFailed", f"the operator could not build it: {cause}", Severity.RETRYING)
