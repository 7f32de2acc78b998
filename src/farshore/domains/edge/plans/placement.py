"""Which devices could run a task."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from farshore.domains.edge.api.proplet import Proplet, PropletPhase
from farshore.domains.edge.api.task import TaskSpec
from farshore.formats.units import parse_quantity
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

Amounts = Mapping[str, Fraction]

# Every device has these resources, so one that states no amount is not limited in them.
_UNIVERSAL = ("cpu", "memory")


@dataclass(frozen=True)
class Device:
    """The fields of a Proplet that scheduling needs. A change to any other wakes no task."""

    name: str
    id: str
    type: str
    running: bool
    labels: Mapping[str, str]
    device_type: str
    capabilities: frozenset[str]
    capacity: Amounts
    healthy: bool = True

    @classmethod
    def of(cls, proplet: Proplet) -> "Device":
        capacity = {}
        if (about := proplet.status.metadata) and about.total_memory_bytes:
            capacity["memory"] = Fraction(about.total_memory_bytes)
        for name, amount in proplet.spec.resources.items():
            capacity[name] = Fraction(0)
            with suppress(ValueError):
                capacity[name] = parse_quantity(amount)
        return cls(
            name=proplet.name,
            id=proplet.device,
            type=proplet.spec.type,
            running=proplet.status.phase is PropletPhase.RUNNING
            and not (proplet.deleting or proplet.spec.revoked),
            labels=proplet.metadata.labels,
            device_type=proplet.spec.external.device_type,
            capabilities=frozenset(proplet.spec.external.capabilities),
            capacity=capacity,
            healthy=not proplet.status.problem,
        )

    @property
    def is_ready(self) -> bool:
        return self.running and self.healthy

    def as_if_ready(self) -> "Device":
        return self if self.is_ready else replace(self, running=True, healthy=True)

    def has_room(self, needs: Amounts, used: Amounts) -> bool:
        return all(
            used.get(name, 0) + amount <= self.capacity.get(name, 0)
            for name, amount in needs.items()
            if name in self.capacity or name not in _UNIVERSAL
        )


def needs_of(spec: TaskSpec) -> Amounts:
    asked = spec.resource_requirements
    needs = {}
    for name, amount in {"cpu": asked.cpu, "memory": asked.memory, **asked.custom}.items():
        try:
            if amount:
                needs[name] = parse_quantity(amount)
        except ValueError as error:
            raise InvalidSpec(f"spec.resourceRequirements, {name}: {error}") from None
    return needs


def feasible(
    spec: TaskSpec,
    devices: Iterable[Device],
    used: Callable[[Device], Amounts] = lambda device: {},
) -> list[Device] | Blocker:
    """Return the devices that could start the task now, or else the filter that left none.

    The message holds no counts, or every waiting task would be rewritten whenever a device changed.
    """
    remaining = list(devices)
    for passes, wait in _filters(spec, used):
        remaining = [device for device in remaining if passes(device)]
        if not remaining:
            return wait
    return remaining


def _filters(
    spec: TaskSpec, used: Callable[[Device], Amounts]
) -> Iterator[tuple[Callable[[Device], bool], Blocker]]:
    selector = spec.proplet_selector

    def unmatched(what: str) -> Blocker:
        return Blocker("NoPropletMatches", f"No Proplet in this namespace {what}")

    if pinned := selector.proplet_id:
        yield lambda device: device.name == pinned, unmatched(f"is named {pinned}")
    else:
        yield lambda device: True, unmatched("exists yet")
        if (wanted_type := spec.preferred_proplet_type) != "any":
            yield lambda device: device.type == wanted_type, unmatched(f"is of type {wanted_type}")
        if labels := selector.match_labels.items():
            listed = ", ".join(f"{name}={value}" for name, value in sorted(labels))
            wait = unmatched(f"has the labels {listed}")
            yield lambda device: labels <= device.labels.items(), wait
        if types := selector.match_device_types:
            wait = unmatched(f"also has the device type {' or '.join(types)}")
            yield lambda device: device.device_type in types, wait
        if capabilities := selector.match_capabilities:
            wait = unmatched(f"also has the capabilities {', '.join(capabilities)}")
            yield lambda device: device.capabilities.issuperset(capabilities), wait

    if needs := needs_of(spec):
        wait = unmatched(f"that matches is large enough in {', '.join(needs)}")
        yield lambda device: device.has_room(needs, {}), wait
    who = f"Proplet {pinned} is not" if pinned else "No matching Proplet is"
    yield lambda device: device.running, Blocker("PropletOffline", f"{who} Running")
    yield lambda device: device.healthy, Blocker("PropletUnhealthy", f"{who} fit for new work")
    if needs:
        wait = Blocker("PropletsBusy", f"Waiting for other tasks to free {', '.join(needs)}")
        yield lambda device: device.has_room(needs, used(device)), wait
