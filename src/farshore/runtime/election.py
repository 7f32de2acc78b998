"""Leader election on a Lease, compatible with client-go's so that the two exclude each other."""

import asyncio
import logging
import socket
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from farshore.core.errors import FarshoreError
from farshore.kube import kinds
from farshore.kube.client import Client
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key, Manifest, Model, Object
from farshore.runtime.metrics import LEADING

log = logging.getLogger(__name__)


class LeaseSpec(Model, frozen=True):
    holder_identity: str = ""
    lease_duration_seconds: int = 0
    lease_transitions: int = 0
    renew_time: datetime | None = None


class Lease(Object, frozen=True):
    spec: LeaseSpec = LeaseSpec()


LEASE = kinds.LEASE.read_as(Lease)
OURS = "farshore/"
"""The prefix of our replicas' identities, which tells our Leases from the replaced operators'."""


class LeaseLost(FarshoreError):
    pass


@dataclass(frozen=True)
class LeaderElectionConfig:
    """The timings, in seconds. A leader gives up at `renew_deadline`, before others take over."""

    duration: int = 15
    renew_deadline: float = 10
    retry_period: float = 2


class Election:
    def __init__(self, client: Client, key: Key, terms: LeaderElectionConfig | None = None) -> None:
        self.standing_by = False
        """Whether another replica was last seen to hold the lease."""
        self._client = client
        self._key = key
        self._terms = terms or LeaderElectionConfig()
        self._identity = f"{OURS}{socket.gethostname()}_{uuid.uuid4()}"
        self._clock = asyncio.get_running_loop().time
        self._seen_version, self._seen_at = 0, 0.0

    async def lead(self, work: Callable[[], Awaitable[None]]) -> None:
        """Wait for the lease, and do `work` for as long as it is ours."""
        LEADING.labels(self._key.name).set(0)
        while (claimed_at := await self._try_claim()) is None:
            await asyncio.sleep(self._terms.retry_period / 2)
        log.info("leading", extra={"lease": str(self._key)})
        LEADING.labels(self._key.name).set(1)
        try:
            async with asyncio.TaskGroup() as group:
                renewing = group.create_task(self._keep(claimed_at))
                await work()
                renewing.cancel()
        finally:
            LEADING.labels(self._key.name).set(0)
            with suppress(FarshoreError, TimeoutError):  # Then the lease simply expires.
                await asyncio.wait_for(self._release(), self._terms.retry_period)

    async def _keep(self, claimed_at: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(claimed_at + self._terms.renew_deadline) as deadline:
                while not self.standing_by:
                    await asyncio.sleep(self._terms.retry_period)
                    if (renewed_at := await self._try_claim()) is not None:
                        deadline.reschedule(renewed_at + self._terms.renew_deadline)
        raise LeaseLost(f"lost the lease {self._key}; stopping so that another replica can lead")

    async def _try_claim(self) -> float | None:
        """Try to take the lease. Return when the request began, as others may count from then."""
        began = self._clock()
        try:
            lease = await self._client.get(LEASE, self._key)
            self.standing_by = lease is not None and self._held_by_another(lease)
            if self.standing_by:
                return None
            if lease is None:
                await self._client.create(LEASE, LEASE.manifest(self._key, spec=self._claim(None)))
            else:
                await self._client.patch(LEASE, lease, {"spec": self._claim(lease)})
        except FarshoreError as error:
            if not isinstance(error, Conflict):
                log.warning("cannot claim lease", extra={"lease": str(self._key), "error": error})
            return None
        return began

    def _held_by_another(self, lease: Lease) -> bool:
        # Expiry is timed on our own clock, from the last change we saw: the holder's may differ.
        if lease.version != self._seen_version:
            self._seen_version, self._seen_at = lease.version, self._clock()
        expired = self._clock() - self._seen_at > lease.spec.lease_duration_seconds
        return lease.spec.holder_identity not in ("", self._identity) and not expired

    def _claim(self, lease: Lease | None) -> Manifest:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        if lease and lease.spec.holder_identity == self._identity:
            return {"renewTime": now}
        return {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": self._terms.duration,
            "leaseTransitions": lease.spec.lease_transitions + 1 if lease else 0,
            "acquireTime": now,
            "renewTime": now,
        }

    async def _release(self) -> None:
        lease = await self._client.get(LEASE, self._key)
        if lease and lease.spec.holder_identity == self._identity:
            await self._client.patch(LEASE, lease, {"spec": {"holderIdentity": ""}})
