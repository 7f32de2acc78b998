"""Records when the operator was down or frozen, or cut off from the broker or the API server.

While devices are at work, the log is saved to the payload store, so that the next process knows
when this one stopped. Without that record, all earlier time counts as an outage.
"""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

import msgspec

from farshore.artifacts.backend import Backend, explained
from farshore.artifacts.errors import StoreError
from farshore.domains.edge.plans.outages import Outages
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.transport import Transport

log = logging.getLogger(__name__)

PROOF_SECONDS = 2
"""How often a quiet connection to the broker must prove that it works."""
_SHORTEST_SECONDS = 2 * PROOF_SECONDS + 1
_SAVE_SECONDS = 3
_MOST_PERIODS = 100

_Period = tuple[float, float]


class _Saved(msgspec.Struct):
    format: Literal[1]
    heard_at: float
    periods: list[_Period]


class OutageLog:
    def __init__(self, transport: Transport, settings: EdgeSettings) -> None:
        # Operators of several channels may share a store.
        channel = f"{settings.tenant_id}/{settings.channel_id}"
        self._file = f"v1-outages-{hashlib.sha256(channel.encode()).hexdigest()[:12]}"
        self._transport = transport
        self._recovery = 3 * settings.grace
        self._heard_at = 0.0
        self._periods: list[_Period] = []
        self._store_periods: list[_Period] = []

    def heard(self) -> None:
        """Record proof that the connection to the broker works, with nothing queued there."""
        now = time.time()
        if now - (since := self._cut_off_since()) > _SHORTEST_SECONDS:
            self._periods = _with(self._periods, since, now)
        self._heard_at = now

    @property
    def needs_proof(self) -> bool:
        return time.time() - self._heard_at > PROOF_SECONDS / 2

    def store_failed(self) -> None:
        now = time.time()
        self._store_periods = _with(self._store_periods, now - _SHORTEST_SECONDS, now)

    def outages(self, *, of_store: bool) -> Outages:
        """With `of_store`, the payload store's count too, as they must for a round."""
        periods, since, now = self._periods, self._cut_off_since(), time.time()
        if now - since > _SHORTEST_SECONDS:
            periods = _with(periods, since, now)
        if of_store and self._store_periods:
            periods, both = [], sorted([*periods, *self._store_periods], key=lambda each: each[1])
            for period in both:
                periods = _with(periods, *period)
        return Outages(tuple((_moment(a), _moment(b)) for a, b in periods), self._recovery)

    async def load(self, backend: Backend) -> None:
        with suppress(StoreError, TimeoutError, msgspec.DecodeError), explained(self._file):
            async with asyncio.timeout(_SAVE_SECONDS):
                saved = msgspec.json.decode(await backend.get(self._file), type=_Saved)
            self._heard_at, self._periods = min(saved.heard_at, time.time()), saved.periods

    async def keep_saved(self, backend: Backend, is_needed: Callable[[], bool]) -> None:
        while True:
            await asyncio.sleep(_SAVE_SECONDS)
            if is_needed() and backend.exists:
                saved = _Saved(1, self._cut_off_since(), self._periods)
                try:
                    with explained(self._file):
                        await backend.put(self._file, msgspec.json.encode(saved))
                except StoreError as error:
                    log.debug("outages not saved", extra={"error": error})

    def _cut_off_since(self) -> float:
        return min(self._heard_at, self._transport.unanswered_since or self._heard_at)


def _with(periods: list[_Period], began: float, ended: float) -> list[_Period]:
    overlapping = [start for start, stop in periods if stop >= began]
    earlier = periods[: len(periods) - len(overlapping)]
    return [*earlier, (min([began, *overlapping]), ended)][-_MOST_PERIODS:]


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
