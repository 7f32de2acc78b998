"""Keeps each device's part in a job in the payload store, so that status stays small.

The file is JSON with sums over the rounds. Each finished round makes a new one from the last.
"""

from collections.abc import Iterable
from typing import Any

import msgspec

from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import remote_store
from farshore.core.errors import FarshoreError
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import ParticipantPhase, Round
from farshore.domains.edge.learning.plans.metrics import DeviceMetrics
from farshore.kube.client import Client

FORMAT_VERSION = 1
_COUNTS = ("rounds", "missed", "late", "updates", "stale")
_STAGES = ("total", "fetch", "train", "send")


class DeviceSums(msgspec.Struct, omit_defaults=True, rename="camel"):
    rounds: int = 0
    """The rounds whose model has an update of the device."""
    missed: int = 0
    """The other rounds in which it was asked, or was not ready."""
    late: int = 0
    """The rounds that closed before it had answered."""
    updates: int = 0
    stale: int = 0
    samples: int = 0
    """How many its latest update had."""
    has_answered: bool = False
    """Whether it has given an update that was used, or said that it has no samples."""
    seconds: dict[str, tuple[float, int]] = {}
    """For each stage, the sum of its times and their number."""
    first_seconds: dict[str, float] = {}
    """For each stage, its first time, which includes loading the trainer and its libraries."""
    metrics: dict[str, float] = {}
    """What it reported in the latest round that used its update."""

    def mean_seconds(self, stage: str) -> float | None:
        """Leave out the first time, unless it is the only one."""
        total, count = self.seconds.get(stage, (0, 0))
        if count > 1 and stage in self.first_seconds:
            total, count = total - self.first_seconds[stage], count - 1
        return round(total / count, 3) if count else None


class Participation(msgspec.Struct):
    version: int = FORMAT_VERSION
    rounds: int = 0
    """How many rounds it covers. An earlier release kept no such record."""
    devices: dict[str, DeviceSums] = {}
    bytes_to_devices: int = 0
    bytes_from_devices: int = 0

    def add(self, round: Round, others: Iterable[str]) -> None:
        """Add a finished round. `others` are devices that it lacks, as they were away or busy."""
        participants = round.status.participants
        self.rounds += 1
        used = {each.proplet_id for each in participants if each.update_received}
        for name in sorted({*others, *(each.proplet_id for each in participants)}):
            sums = self.devices.setdefault(name, DeviceSums())
            sums.rounds += name in used
            sums.missed += name not in used
        for each in participants:
            sums = self.devices[each.proplet_id]
            sums.updates += each.update_received
            sums.late += each.status == ParticipantPhase.STOPPED
            sums.stale += each.status == ParticipantPhase.STALE
            sums.samples = (each.update_received and each.samples) or sums.samples
            sums.has_answered |= each.update_received or each.status == ParticipantPhase.SKIPPED
            for stage in _STAGES:
                if (seconds := getattr(each.timing, f"{stage}_seconds", None)) is not None:
                    total, count = sums.seconds.get(stage, (0, 0))
                    sums.seconds[stage] = total + seconds, count + 1
                    if not count:
                        sums.first_seconds[stage] = seconds

    def add_metrics(self, round: Round, trained: DeviceMetrics, evaluated: DeviceMetrics) -> None:
        """Replace the metrics of the devices that a round has used, after `add`."""
        for each in round.status.participants:
            if each.update_received:
                name, loss = each.proplet_id, {} if each.loss is None else {"trainLoss": each.loss}
                self.devices[name].metrics = {
                    **evaluated.get(name, {}),
                    **loss,
                    **trained.get(name, {}),
                }

    def never_heard(self, least_missed: int) -> list[str]:
        found = self.devices.items()
        return [name for name, d in found if not d.has_answered and d.missed >= least_missed]

    def rarely_heard(self, least_missed: int) -> list[str]:
        """Return the devices that have missed over that many rounds for each one that used them."""
        return [name for name, d in self.devices.items() if 0 < least_missed * d.rounds < d.missed]

    def rows(self) -> list[dict[str, Any]]:
        """Return each device's mean times and latest metrics, those in the fewest rounds first."""
        return [
            {
                "device": name,
                "share": round(sums.rounds / self.rounds, 4),
                **{key: getattr(sums, key) for key in _COUNTS},
                "samples": sums.samples or None,
                **{f"{stage}Seconds": sums.mean_seconds(stage) for stage in _STAGES},
                **sums.metrics,
            }
            for name, sums in sorted(self.devices.items(), key=lambda d: (d[1].rounds, d[0]))
        ]


def decode(content: bytes) -> Participation:
    found = msgspec.json.decode(content, type=Participation)
    if found.version > FORMAT_VERSION:
        raise FarshoreError("the record of the job's devices was written by a newer Farshore")
    return found


async def read_participation(job: FederatedJob, client: Client) -> Participation:
    if (ref := Ref.parse(job.status.participation_ref)) is None:
        return Participation()
    async with remote_store(client, job.namespace) as store:
        return decode(await store.get(ref))
