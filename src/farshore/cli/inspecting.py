"""The work of `farshore tree`, `why` and `logs`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import click

from farshore.cli.display import print_data, print_tree, print_why, progress_display
from farshore.cli.pod_logs import printing_logs
from farshore.client.catalog import DOMAIN_OF, Found, find_one
from farshore.client.following import START_OPERATOR, Follower, following
from farshore.client.operators import Operators
from farshore.client.outputs import log_lines, result_of, with_paths
from farshore.core.errors import FarshoreError, printable, some_of
from farshore.kube.client import Client
from farshore.kube.objects import Manifest
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.progress import Runnable, State, Step, Why


async def show_tree(client: Client, words: Sequence[str], output: str | None) -> None:
    async with following(client, [await find_one(client, words)]) as follower:
        (step,) = follower.describe()
    if output:
        print_data(_tree_data(step), output)
    else:
        print_tree(step)


async def watch_tree(client: Client, words: Sequence[str]) -> None:
    found = await find_one(client, words)
    async with following(client, [found]) as follower:
        with progress_display() as show:
            while not _is_over(found, follower, (steps := follower.describe())[0]):
                show(steps)
                await follower.next_change()
            show(await follower.describe_from_lists())


async def show_why(client: Client, words: Sequence[str], output: str | None) -> None:
    found = await find_one(client, words)
    async with following(client, [found]) as follower:
        why = await follower.explain(found)
        if not _is_over(found, follower, why.path[0]):
            why = await _with_stopped_operator(client, found, why)
    if output:
        path = [_line_data(step) for step in why.path]
        data = {"path": path, "cause": why.cause, "advice": why.advice}
        print_data(data | _warnings_data(why.path[0]), output)
    else:
        print_why(why)


async def _with_stopped_operator(client: Client, found: Found, why: Why) -> Why:
    domain = DOMAIN_OF[found.view.kind]
    async with spawning() as spawn:
        if not await Operators(Cluster(client, spawn, found.key.namespace)).has_stopped(domain):
            return why
    cause = f"The operator of the {domain} domain has stopped, so this status may be out of date"
    if not why.cause:
        return replace(why, cause=cause, advice=START_OPERATOR)
    first, *rest = why.path
    warned = replace(first, warnings={**first.warnings, "OperatorStopped": cause})
    return replace(why, path=[warned, *rest])


async def show_logs(
    client: Client, words: Sequence[str], part: str, follow: bool, tail: int | None
) -> None:
    found = await find_one(client, words)
    if found.view.kind.name == "FederatedJob":
        click.echo("A trainer's output stays on its device. --device NAME prints it.", err=True)
    async with following(client, [found]) as follower:
        step = _part(follower.describe()[0], part)
        if follow and isinstance(found.view, Runnable):
            step = await _follow_log(client, found, follower, part, tail)
            if step.log:
                return
    if step.log:
        async for _, text in log_lines(client, step.log, tail=tail):
            click.echo(printable(text))
    elif not await _print_outputs(client, step, tail):
        state = f"it is {step.phase}" + (f": {step.detail}" if step.detail else "")
        if logged := [each.name for each in step.steps if each.log]:
            state = f"--step takes those of its parts that have: {some_of(logged)}"
        raise FarshoreError(f"{found}{f' {part}' if part else ''} has no output; {state}")


async def _follow_log(
    client: Client, found: Found, follower: Follower, part: str, tail: int | None
) -> Step:
    step = _part(follower.describe()[0], part)
    async with printing_logs(client, tail) as logs:
        while True:
            (root,) = follower.describe()
            # A replica is missing for a moment while it is replaced.
            step = _find_part(root, part) or replace(step, state=State.WAITING)
            logs.follow([step])
            if root.state.finished or (step.state.finished and not step.log):
                break
            await follower.next_change()
    if step.log:
        return step
    return _find_part((await follower.describe_from_lists())[0], part) or step


async def _print_outputs(client: Client, root: Step, tail: int | None) -> bool:
    """Print each guest's output, which arrives when it ends, in its result or its error."""
    steps = list(with_paths(root))
    results = await asyncio.gather(*(result_of(client, step) for _, step in steps))
    printed = False
    for (path, step), result in zip(steps, results, strict=True):
        text = step.detail if step.state is State.FAILED and not step.steps else result
        if text is not None:
            prefix = f"{path.partition('/')[2]} | " if step is not root else ""
            lines = text.splitlines()
            for line in lines[0 if tail is None else max(len(lines) - tail, 0) :]:
                click.echo(printable(prefix + line))
            printed = True
    return printed


def _is_over(found: Found, follower: Follower, step: Step) -> bool:
    ends = isinstance(found.view, Runnable) and not found.view.recurs(found.obj)
    return follower.is_gone(found) or (ends and step.state.finished)


def _find_part(root: Step, name: str) -> Step | None:
    parts = (step for _, step in with_paths(root) if step is not root and step.name == name)
    return next(parts, None) if name else root


def _part(root: Step, name: str) -> Step:
    if (step := _find_part(root, name)) is None:
        names = some_of([each.name for each in root.steps]) or "none"
        raise FarshoreError(f"{root.name} has no step {name}; it has {names}")
    return step


def _line_data(step: Step) -> Manifest:
    return {
        "name": step.name,
        "object": str(step.about) if step.about else None,
        "state": step.state.name.lower(),
        "phase": str(step.phase),
        "detail": step.detail,
    }


def _warnings_data(step: Step) -> Manifest:
    return {"warnings": dict(step.warnings)} if step.warnings else {}


def _tree_data(step: Step) -> Manifest:
    steps = [_tree_data(child) for child in step.steps]
    return _line_data(step) | _warnings_data(step) | {"steps": steps}
