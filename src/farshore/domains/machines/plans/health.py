"""Judges one Machine by a health check's rules."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from farshore.domains.machines.api.health_check import HealthCheckSpec
from farshore.domains.machines.api.machine import Machine, Phase
from farshore.formats.units import parse_duration
from farshore.kube.nodes import Node
from farshore.runtime.plan import InvalidSpec

EXTERNAL = "host.metal3.io/external-remediation"

# Its replacement comes from the same template, and would fail and be replaced as fast as the API
# server can write.
_MISCONFIGURED_PAUSE = timedelta(minutes=1)


@dataclass(frozen=True)
class UnhealthyReason:
    cause: str
    due: datetime | None = None
    """When the Machine needs remediation, or None for never."""
    routine: bool = False
    """Whether this is a normal state that every Machine passes through."""


class Rules:
    """A health check's parsed rules. Creating them raises `InvalidSpec` for a bad spec."""

    def __init__(self, spec: HealthCheckSpec) -> None:
        if fault := spec.selector.fault:
            raise InvalidSpec(fault)
        self._maximum = str(spec.max_unhealthy)
        if not re.fullmatch(r"(100|[0-9]{1,2})%|[0-9]{1,18}", self._maximum):
            raise InvalidSpec("spec.maxUnhealthy must be a count, or a percentage up to 100%")
        self._startup = _duration("nodeStartupTimeout", spec.node_startup_timeout)
        self._conditions = [
            (each, _duration(f"unhealthyConditions[{number}].timeout", each.timeout or "0"))
            for number, each in enumerate(spec.unhealthy_conditions)
        ]

    def most_unhealthy(self, total: int) -> int:
        number = int(self._maximum.removesuffix("%"))
        return number * total // 100 if self._maximum.endswith("%") else number

    def unhealthy_reason(
        self, machine: Machine, node: Node | None, now: datetime
    ) -> UnhealthyReason | None:
        status, born = machine.status, machine.metadata.creation_timestamp or now
        if machine.deleting:
            return UnhealthyReason("is being deleted", routine=True)
        if status.phase == Phase.FAILED:
            misconfigured = status.error_reason == "InvalidConfiguration"
            return UnhealthyReason(
                "has failed", born + _MISCONFIGURED_PAUSE if misconfigured else now
            )
        if status.node_ref is None:
            limit = born + self._startup if self._startup else None
            return UnhealthyReason("has no Node yet", limit, routine=True)
        if node is None:
            return UnhealthyReason("has lost its Node", now)
        met = [
            ((sign.last_transition_time or born) + timeout, f"has {sign.type}={sign.status}")
            for rule, timeout in self._conditions
            if (sign := node.status.condition(rule.type)).status and sign.status == rule.status
        ]
        if met:
            due, cause = min(met)
            return UnhealthyReason(cause, due)
        return (
            UnhealthyReason("is being repaired")
            if EXTERNAL in machine.metadata.annotations
            else None
        )


def _duration(field: str, text: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise InvalidSpec(f"spec.{field}: {error}") from None
