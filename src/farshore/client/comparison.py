"""Sets runs side by side: the settings that differ, the metrics, and what each has spent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from farshore.client.catalog import Found
from farshore.client.following import following
from farshore.core.errors import FarshoreError
from farshore.formats.names import lower_is_better
from farshore.kube.client import Client
from farshore.kube.objects import Object
from farshore.runtime.progress import Runnable, Step

MOST_RUNS = 26

Rounds = Sequence[Mapping[str, float]]


@dataclass(frozen=True)
class RunRecord:
    found: Found
    step: Step
    rounds: Rounds
    spent: Mapping[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.found.obj.name


async def read_run(client: Client, found: Found) -> RunRecord:
    if not isinstance(view := found.view, Runnable):
        raise FarshoreError(f"{found} is not a job or a task")
    async with following(client, [found]) as follower:
        (step,), obj = follower.describe(), follower.current(found)
    if obj is None:
        raise FarshoreError(f"{found} has been deleted")
    rounds = await view.all_rounds(obj, client) if view.all_rounds else step.rounds
    spent = await view.spent(obj, client) if view.spent else {}
    return RunRecord(Found(view, obj), step, rounds, spent)


def settings_of(obj: Object, *, with_env: bool = True) -> dict[str, Any]:
    """Return a spec's values by path, with the defaults. `env` may hold secrets."""
    return dict(_leaves(getattr(obj, "spec", {}), "", with_env))


def _leaves(value: object, path: str, with_env: bool) -> Iterator[tuple[str, Any]]:
    if isinstance(value, msgspec.Struct):
        value = {e.encode_name: getattr(value, e.name) for e in msgspec.structs.fields(value)}
    if isinstance(value, dict):
        for key, each in value.items():
            if with_env or key != "env":
                yield from _leaves(each, f"{path}.{key}" if path else key, with_env)
        return
    plain = msgspec.to_builtins(value)
    if isinstance(plain, list | tuple) and any(isinstance(each, dict) for each in plain):
        items = [dict(_leaves(each, "", with_env)) for each in plain]
        if all(len(each) == 1 for each in items):  # These are names, such as the participants.
            yield path, ", ".join(str(*each.values()) for each in items)
        else:
            for index, each in enumerate(plain):
                yield from _leaves(each, f"{path}[{index}]", with_env)
    elif isinstance(plain, list | tuple):
        yield from [(path, json.dumps(plain))] * bool(plain)
    elif plain is not None and plain != "":
        yield path, plain


def differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the paths whose values are not the same in all."""
    paths = dict.fromkeys(path for each in settings for path in each)
    return [path for path in paths if any(e.get(path) != settings[0].get(path) for e in settings)]


def shown(value: object) -> str:
    """Return a setting as a manifest would have it."""
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def metric_names(runs: Sequence[Rounds]) -> list[str]:
    """Return the columns that are metrics, and not the counts that say what those cover."""
    names = dict.fromkeys(name for rounds in runs for row in rounds for name in row)
    return [n for n in names if n != "round" and not n.startswith(("devices.", "samples."))]


def curve(rounds: Rounds, metric: str) -> list[tuple[int, float]]:
    return [(int(row["round"]), row[metric]) for row in rounds if metric in row]


def score(metric: str, value: float) -> float:
    """Return a number that is higher for a better value."""
    return -value if lower_is_better(metric) else value


def summaries(runs: Sequence[RunRecord]) -> list[dict[str, Any]]:
    """Return a row for each run. All have the same keys, with None for what one lacks."""
    settings = [settings_of(each.found.obj) for each in runs]
    paths, metrics = differing(settings), metric_names([each.rounds for each in runs])
    costs = dict.fromkeys(name for each in runs for name in each.spent)
    rows = []
    for run, own in zip(runs, settings, strict=True):
        row = {"run": run.name, "phase": str(run.step.phase), "rounds": len(run.rounds)}
        row |= {f"spec.{path}": own.get(path) for path in paths}
        for metric in metrics:
            row |= _outcome(metric, curve(run.rounds, metric))
        rows.append(row | {name: run.spent.get(name) for name in costs})
    return rows


def _outcome(metric: str, points: Sequence[tuple[int, float]]) -> dict[str, Any]:
    round, best = max(points, key=lambda point: score(metric, point[1]), default=(None, None))
    last = points[-1][1] if points else None
    return {f"last.{metric}": last, f"best.{metric}": best, f"bestRound.{metric}": round}


def all_rounds(runs: Sequence[RunRecord]) -> list[dict[str, Any]]:
    return [{"run": each.name, **row} for each in runs for row in each.rounds]
