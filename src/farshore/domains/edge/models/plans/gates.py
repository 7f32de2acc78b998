"""Judges a new version by what the canaries have measured of it, and of the old one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from farshore.domains.edge.models.api import Gate, Measurement
from farshore.domains.edge.models.plans.observed import Answer
from farshore.formats.names import lower_is_better

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Verdict:
    failure: str = ""
    measurement: Measurement | None = None


def judge(gate: Gate, step: int, pairs: Mapping[str, tuple[Answer, Answer | None]]) -> Verdict:
    """`pairs` has each canary's answers for the new version, and for the old if there is one.

    A device that can measure neither says nothing about them. One that can measure only the old
    version fails the new one.
    """
    rows, silent = [], ""
    for device, (new, old) in pairs.items():
        value, before = _value(new, gate.metric), _value(old or Answer(), gate.metric)
        if value is None:
            cause = new.error or f"it gave no finite {gate.metric}"
            silent = silent or f"On {device}, {cause[:300]}"
            if before is not None:
                return Verdict(f"{device} could evaluate only the old version: {cause[:300]}")
        else:
            rows.append((new.samples, value, before))
    if not rows:
        return Verdict(f"no canary could evaluate it. {silent}")
    # Compare like with like, unless the old version no longer works anywhere.
    compared = [(n, value, before) for n, value, before in rows if before is not None]
    mean = _mean([(n, value) for n, value, _ in compared or rows])
    baseline = _mean([(n, before) for n, _, before in compared]) if compared else None
    found = Measurement(step, gate.metric, mean, len(compared or rows), baseline)
    return Verdict(_failure(gate, found), found)


def _value(answer: Answer, metric: str) -> float | None:
    value = answer.metrics.get(metric, math.nan)
    return value if answer.samples and math.isfinite(value) else None


def _mean(weighted: list[tuple[int, float]]) -> float:
    return math.fsum(n * value for n, value in weighted) / sum(n for n, _ in weighted)


def _failure(gate: Gate, found: Measurement) -> str:
    drop, rise = gate.max_drop, gate.max_rise
    if gate == Gate(gate.metric):
        drop, rise = (None, 0) if lower_is_better(gate.metric) else (0, None)
    said = f"{gate.metric} was {found.new:.4g} on {found.devices} of the canaries"
    if gate.min is not None and found.new < gate.min - _ROUNDING:
        return f"{said}, below the gate's {gate.min:g}"
    if gate.max is not None and found.new > gate.max + _ROUNDING:
        return f"{said}, above the gate's {gate.max:g}"
    if found.old is not None:
        for margin, change in (drop, found.old - found.new), (rise, found.new - found.old):
            if margin is not None and change > margin + _ROUNDING:
                return f"{said}, against the old version's {found.old:.4g}"
    return ""
