"""Tells from the operator's status Leases whether it runs, and whether it has its broker."""

import asyncio
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from time import monotonic

from farshore.core.errors import some_of
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.election import LEASE, Lease
from farshore.runtime.liveness import (
    DOMAIN_LABEL,
    NAMESPACE_ANNOTATION,
    RENEW_SECONDS,
    TROUBLE_ANNOTATION,
    VALID_SECONDS,
)


class Operators:
    def __init__(self, cluster: Cluster) -> None:
        everywhere = Cluster(cluster.client, cluster.spawn)
        self.leases = everywhere.cache(LEASE, {DOMAIN_LABEL: None})
        self._namespace = cluster.namespace
        self._renewed: dict[str, float] = {}
        self.leases.changes.subscribe(self._on_change)

    @property
    def is_known(self) -> bool:
        """Whether any operator has ever reported, as far as the user may see."""
        return bool(self._relevant())

    def troubles(self, domains_in_use: Collection[str]) -> list[str]:
        """Name what is down. A domain that is switched off matters only if it has objects."""
        leases = self._relevant()
        live = [each for each in leases if self._is_live(each)]
        stopped = {_domain(each) for each in leases} - {_domain(each) for each in live}
        if stopped and not live:
            return ["The operator is not running, so nothing will progress."]
        texts = {each.metadata.annotations.get(TROUBLE_ANNOTATION) for each in live}
        found = [f"{text}. Nothing on devices will progress." for text in texts if text]
        if missed := sorted(stopped.intersection(domains_in_use)):
            found.append(f"No operator runs {some_of(missed)}, so nothing there will progress.")
        return sorted(found)

    async def has_stopped(self, domain: str) -> bool:
        """Whether the domain has reported before, and no longer does."""

        def leases() -> list[Lease]:
            return [each for each in self._relevant() if _domain(each) == domain]

        await self.leases.answered.wait()
        # A Lease that is held but looks old may only have a slow clock, so wait for its renewal.
        due = monotonic() + RENEW_SECONDS + 2
        while not any(map(self._is_live, leases())):
            if monotonic() > due or not any(each.spec.holder_identity for each in leases()):
                return bool(leases())
            await asyncio.sleep(0.1)
        return False

    def _relevant(self) -> list[Lease]:
        def serves(lease: Lease) -> bool:
            return lease.metadata.annotations.get(NAMESPACE_ANNOTATION, "") in ("", self._namespace)

        return [each for each in self.leases if not self._namespace or serves(each)]

    def _is_live(self, lease: Lease) -> bool:
        """A renewal that we saw counts too, since the operator's clock may be behind ours."""
        written, seen = lease.spec.renew_time, self._renewed.get(lease.uid)
        is_recent = written and datetime.now(UTC) - written < timedelta(seconds=VALID_SECONDS)
        was_seen = seen and monotonic() - seen < VALID_SECONDS
        return bool(lease.spec.holder_identity and (is_recent or was_seen))

    def _on_change(self, change: Change[Lease]) -> None:
        if change.old and change.new:
            self._renewed[change.new.uid] = monotonic()


def _domain(lease: Lease) -> str:
    return lease.metadata.labels[DOMAIN_LABEL]
