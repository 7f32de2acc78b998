"""Plans a Proplet's status from what has been heard of its device."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import asdict, replace

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.proplet import (
    DeviceMetadata,
    HeldModel,
    Proplet,
    PropletPhase,
    PropletStatus,
    Resources,
    Topics,
)
from farshore.domains.edge.plans.causes import REVOKED, Loss
from farshore.domains.edge.plans.deployment import Deployment, Hosting, host
from farshore.formats.units import parse_quantity
from farshore.mqtt.messages import DeviceInfo
from farshore.mqtt.topics import Channel
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Event, InvalidSpec, Outcome, Plan

HISTORY_LENGTH = 10
REFRESH_PERIOD = timedelta(minutes=1)
_REFRESHES_A_SECOND = 10
_STEP_SECONDS = 5


@dataclass(frozen=True)
class DeviceLiveness:
    """What this process has heard of a device."""

    online: bool | None = None
    """This is None until the device is heard or times out. While None, the stored phase stays."""
    loss: Loss | None = None
    heartbeats: tuple[datetime, ...] = ()
    info: DeviceInfo | None = None
    topics: Topics | None = None
    usage: Usage | None = None
    transfer: int | None = None
    """The version of the transfer protocol that it speaks. None means that this is not known."""
    problem: str | None = None
    features: tuple[str, ...] | None = None
    models: Mapping[str, HeldModel] = field(default_factory=dict)


@dataclass(frozen=True)
class ObservedProplet:
    group: Group
    sighting: DeviceLiveness
    task_count: int = 0
    channel: Channel | None = None
    """The channel that the operator has joined."""
    deployment: Deployment | None = None
    outcomes: Sequence[Outcome] = ()
    fleet_size: int = 1


def plan_proplet(proplet: Proplet, seen: ObservedProplet, now: datetime) -> Plan:
    """Write a change of state at once. Times and counts are written with it, or when due."""
    stored = proplet.status
    hosting = host(proplet, seen.group, seen.deployment, seen.outcomes)
    status = _with_state(proplet, seen, hosting, now)
    period = max(
        REFRESH_PERIOD, timedelta(seconds=seen.fleet_size // 100 * 100 / _REFRESHES_A_SECOND)
    )
    due = stored.last_seen and now >= _next_refresh(proplet, stored.last_seen, period)
    first_sample = status.alive and seen.sighting.usage and not stored.latest_metrics
    if status != stored or due or first_sample:
        status = _with_readings(status, seen, now)

    events = []
    if stored.phase is PropletPhase.RUNNING and status.phase is PropletPhase.OFFLINE:
        events.append(Event("PropletOffline", _why_offline(seen.sighting)))
    if status.problem and not stored.problem:
        events.append(Event("PropletUnhealthy", status.problem))
    wake_at = None
    if status.alive and status.last_seen:
        refresh = _next_refresh(proplet, status.last_seen, period)
        wake_at = _in_step(refresh if refresh > now else _next_refresh(proplet, now, period))
    return Plan(status, hosting.effects if hosting else (), events=events, wake_at=wake_at)


def _next_refresh(proplet: Proplet, last: datetime, period: timedelta) -> datetime:
    """In a large fleet, each Proplet has its own place in the period, which spreads the writes."""
    if period == REFRESH_PERIOD:
        return last + period
    earliest, place = last + period / 4, zlib.crc32(proplet.uid.encode())
    return earliest + timedelta(seconds=(place - earliest.timestamp()) % period.total_seconds())


def _in_step(moment: datetime) -> datetime:
    """Round a time up to a few seconds, since writes that are made together cost less CPU."""
    return moment + timedelta(seconds=-moment.timestamp() % _STEP_SECONDS)


def refuse_proplet(proplet: Proplet, message: str, now: datetime) -> PropletStatus:
    status = replace(proplet.status, phase=PropletPhase.INITIALIZING)
    return status.with_condition("Ready", False, "InvalidSpec", message, now)


def _with_state(
    proplet: Proplet, seen: ObservedProplet, hosting: Hosting | None, now: datetime
) -> PropletStatus:
    sighting = seen.sighting
    status = replace(
        proplet.status,
        available_resources=_offered(proplet),
        topics=sighting.topics or proplet.status.topics,
        k8s_status=hosting.replicas if hosting else None,
        alive=proplet.status.alive if sighting.online is None else sighting.online,
    )
    if sighting.heartbeats:
        status = replace(status, problem=sighting.problem, features=sighting.features or ())
    if sighting.transfer is not None:
        status = replace(status, transfer_version=sighting.transfer or None)
    if sighting.info:
        status = replace(status, metadata=DeviceMetadata(**asdict(sighting.info)))
    if hosting:
        status = status.with_condition("Healthy", *hosting.health, now)

    def state(phase: PropletPhase, ready: Blocker, connected: Blocker | None) -> PropletStatus:
        is_ready = phase is PropletPhase.RUNNING and not status.problem
        new = replace(status, phase=phase)
        new = new.with_condition("Ready", is_ready, ready.reason, ready.message, now)
        if connected is None:
            return new
        return new.with_condition("Connected", new.alive, connected.reason, connected.message, now)

    online = Blocker("DeploymentExists" if hosting else "PropletOnline", "Heartbeats are arriving")
    unheard = Blocker("PropletInitializing", _why_unheard(proplet, seen.channel))
    if proplet.spec.revoked:
        revoked = Blocker(REVOKED, "The device is revoked, and the operator ignores its messages")
        return state(PropletPhase.OFFLINE, revoked, revoked)
    if hosting and hosting.blocker:
        return state(
            PropletPhase.INITIALIZING, hosting.blocker, online if status.alive else unheard
        )
    if status.alive and status.problem:
        return state(PropletPhase.RUNNING, Blocker("PropletUnhealthy", status.problem), online)
    if status.alive:
        ready = Blocker(
            "DeploymentReady" if hosting else "PropletReady", "The device can take tasks"
        )
        return state(PropletPhase.RUNNING, ready, online)
    was_revoked = (old := status.condition("Ready")) and old.reason == REVOKED
    if status.phase is PropletPhase.OFFLINE and not was_revoked:
        return status
    # A pod that has only just become ready is not blamed for its predecessor's silence.
    if status.phase is PropletPhase.INITIALIZING and (hosting or not sighting.heartbeats):
        return state(PropletPhase.INITIALIZING, unheard, unheard if hosting else None)
    offline = Blocker("PropletOffline", _why_offline(sighting))
    return state(PropletPhase.OFFLINE, offline, offline)


def _with_readings(status: PropletStatus, seen: ObservedProplet, now: datetime) -> PropletStatus:
    history = sorted({*status.alive_history, *seen.sighting.heartbeats})[-HISTORY_LENGTH:]
    status = replace(
        status,
        alive_history=tuple(history),
        last_seen=history[-1] if history else status.last_seen,
        task_count=seen.task_count,
        models=dict(seen.sighting.models) if seen.sighting.heartbeats else status.models,
        latest_metrics=seen.sighting.usage or status.latest_metrics,
    )
    if status.k8s_status:
        return status  # An in-cluster proplet is as healthy as its Deployment.
    if status.alive and seen.task_count:
        return status.with_condition("Healthy", True, "ProcessingTasks", "It has tasks", now)
    return status.without_conditions(["Healthy"])


def _offered(proplet: Proplet) -> Resources | None:
    amounts = {name: str(amount) for name, amount in proplet.spec.resources.items()}
    for name, amount in amounts.items():
        try:
            parse_quantity(amount)
        except ValueError as error:
            raise InvalidSpec(f"spec.resources, {name}: {error}") from None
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


def _why_offline(sighting: DeviceLiveness) -> str:
    return sighting.loss.message if sighting.loss else "The device is not connected"
