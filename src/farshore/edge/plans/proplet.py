"""A Proplet's status, from what has been heard of its device."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import asdict, replace

from farshore.edge.api.proplet import (
    DeviceMetadata,
    Proplet,
    PropletPhase,
    PropletStatus,
    Resources,
)
from farshore.edge.plans.causes import Loss
from farshore.runtime.plan import Event, Plan
from farshore.wire.messages import DeviceInfo
from farshore.wire.topics import Channel

HISTORY_LENGTH = 10
REFRESH_PERIOD = timedelta(minutes=1)


@dataclass(frozen=True)
class Sighting:
    """What this process has heard of a device."""

    online: bool | None = None
    """None until it is heard or given up, which leaves the stored phase standing."""
    loss: Loss | None = None
    heartbeats: tuple[datetime, ...] = ()
    info: DeviceInfo | None = None


@dataclass(frozen=True)
class Seen:
    sighting: Sighting
    task_count: int = 0
    channel: Channel | None = None
    """The channel that the operator has joined."""


def plan_proplet(proplet: Proplet, seen: Seen, now: datetime) -> Plan:
    """Write a change of state at once. Times and counts ride along, or else wait a minute."""
    stored = proplet.status
    status = _with_state(proplet, seen, now)
    if status != stored or (stored.last_seen and now >= stored.last_seen + REFRESH_PERIOD):
        status = _with_readings(status, seen, now)

    events = []
    if stored.phase is PropletPhase.RUNNING and status.phase is PropletPhase.OFFLINE:
        events.append(Event("PropletOffline", _why_offline(seen.sighting)))
    wake_at = None
    if status.alive and status.last_seen:
        due = status.last_seen + REFRESH_PERIOD
        wake_at = due if due > now else now + REFRESH_PERIOD
    return Plan(status, events=events, wake_at=wake_at)


def _with_state(proplet: Proplet, seen: Seen, now: datetime) -> PropletStatus:
    sighting = seen.sighting
    status = replace(proplet.status, available_resources=_offered(proplet))
    if sighting.info:
        status = replace(status, metadata=DeviceMetadata(**asdict(sighting.info)))

    if sighting.online:
        return (
            replace(status, phase=PropletPhase.RUNNING, alive=True)
            .with_condition("Ready", True, "PropletReady", "The device can take tasks", now)
            .with_condition("Connected", True, "PropletOnline", "Heartbeats are arriving", now)
        )
    if status.phase is PropletPhase.INITIALIZING and not sighting.heartbeats:
        why = _why_unheard(proplet, seen.channel)
        return status.with_condition("Ready", False, "PropletInitializing", why, now)
    if sighting.online is None or status.phase is PropletPhase.OFFLINE:
        return status
    why = _why_offline(sighting)
    return (
        replace(status, phase=PropletPhase.OFFLINE, alive=False)
        .with_condition("Ready", False, "PropletOffline", why, now)
        .with_condition("Connected", False, "PropletOffline", why, now)
    )


def _with_readings(status: PropletStatus, seen: Seen, now: datetime) -> PropletStatus:
    history = sorted({*status.alive_history, *seen.sighting.heartbeats})[-HISTORY_LENGTH:]
    status = replace(
        status,
        alive_history=tuple(history),
        last_seen=history[-1] if history else status.last_seen,
        task_count=seen.task_count,
    )
    if status.alive and seen.task_count:
        return status.with_condition("Healthy", True, "ProcessingTasks", "It has tasks", now)
    return status.without_conditions(["Healthy"])


def _offered(proplet: Proplet) -> Resources | None:
    amounts = {name: str(amount) for name, amount in proplet.spec.resources.items()}
    if not amounts:
        return None
    return Resources(cpu=amounts.pop("cpu", ""), memory=amounts.pop("memory", ""), custom=amounts)


def _why_unheard(proplet: Proplet, joined: Channel | None) -> str:
    config = proplet.spec.connection_config
    waiting = f"Waiting for a first heartbeat from {config.entity_id}"
    if joined is None:
        return f"{waiting}, but the operator has no --mqtt-address"
    if (config.tenant_id, config.channel_id) != (joined.tenant, joined.channel):
        return f"{waiting}, but the operator hears only {joined.tenant}/{joined.channel}"
    return waiting


def _why_offline(sighting: Sighting) -> str:
    return sighting.loss.message if sighting.loss else "The device is not connected"
