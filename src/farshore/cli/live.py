"""The work of `farshore run`: apply, follow, and print the results."""

import asyncio
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace as with_changes
from datetime import timedelta

import click

from farshore.cli.display import Show, print_results, progress_display
from farshore.cli.pod_logs import printing_logs
from farshore.cli.progress_bar import progress_bar
from farshore.client.following import Follower, following
from farshore.client.manifests import Document
from farshore.client.outputs import result_of
from farshore.client.submit import check, prepare_replacement, submit
from farshore.core.errors import FarshoreError, printable
from farshore.formats.units import format_duration
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.errors import KubeError
from farshore.models.api import WAITING_FOR_MODEL
from farshore.runtime.progress import State, Step

_STILL_SECONDS = 5


async def run_documents(
    rest_config: RestConfig,
    documents: Sequence[Document],
    *,
    replace: bool = False,
    timeout: timedelta | None = None,
    detach: bool = False,
) -> bool:
    logging.getLogger("farshore").setLevel(logging.ERROR)  # The tree already shows a failing watch.
    async with Client(rest_config) as client:
        submissions = await check(
            client, documents, rest_config.namespace, replace=replace, metering=progress_bar
        )
        for note in (note for each in submissions for note in each.notes):
            click.echo(printable(note), err=True)
        for note in await prepare_replacement(client, submissions) if replace else ():
            click.echo(printable(note), err=True)
        runs = [each for each in submissions if each.runnable]
        async with following(client, runs) as follower:
            await submit(client, submissions, replace=replace, metering=progress_bar)
            for each in submissions:
                if each.continued:
                    click.echo(f"{each} goes on from its finished rounds", err=True)
                elif each.earlier_run:
                    click.echo(f"{each} exists already; --replace would run it again", err=True)
                elif detach or not each.runnable:
                    click.echo(f"{each} applied")
            if detach:
                return True
            with progress_display() as show:
                with suppress(TimeoutError):
                    async with asyncio.timeout(timeout.total_seconds() if timeout else None):
                        await _follow(client, follower, show)
                steps = await follower.describe_from_lists()
                show(steps)
        print_results([await _with_stored_results(client, step) for step in steps])
    if timeout and not _is_over(steps):
        late = next(run for run, step in zip(runs, steps, strict=True) if not step.state.finished)
        raise FarshoreError(
            f"not finished after {format_duration(timeout)}; it goes on running. "
            f"`farshore why {late}` says what it waits for"
        )
    return all(step.state in (State.SUCCEEDED, State.SKIPPED) for step in steps)


async def _follow(client: Client, follower: Follower, show: Show) -> None:
    clock = asyncio.get_running_loop().time
    steps: list[Step] = []
    said: set[str] = set()
    due = clock() + _STILL_SECONDS
    async with printing_logs(client) as logs:
        while True:
            before, steps = steps, follower.describe()
            if steps != before:
                due = clock() + _STILL_SECONDS
            elif clock() >= due:
                await _say_why(follower, steps, said)
                due = clock() + 6 * _STILL_SECONDS
            logs.follow(steps)
            # A rollout has more to do once a job has published, which its watch may not know yet.
            if _is_over(steps) and (
                len(steps) == 1 or _is_over(await follower.describe_from_lists())
            ):
                return
            show(steps)
            await follower.next_change()


def _is_over(steps: Sequence[Step]) -> bool:
    """Once a run has failed, those that wait for a Model may wait for ever."""
    unfinished = [step for step in steps if not step.state.finished]
    return not unfinished or (
        any(step.state is State.FAILED for step in steps)
        and all(step.blocker and step.blocker.reason == WAITING_FOR_MODEL for step in unfinished)
    )


async def _say_why(follower: Follower, steps: Sequence[Step], said: set[str]) -> None:
    """Print each new cause with its advice, for which the tree has no room."""
    for run, step in zip(follower.followed, steps, strict=True):
        with suppress(KubeError):
            why = None if step.state.finished else await follower.explain(run)
            if why and why.cause and why.advice and why.cause not in said:
                said.add(why.cause)
                # Pass the stream, since a live display replaces it to print above the tree.
                click.echo(printable(f"{step.about}: {why.cause}\n  {why.advice}"), sys.stderr)


async def _with_stored_results(client: Client, step: Step) -> Step:
    step = with_changes(step, steps=[await _with_stored_results(client, s) for s in step.steps])
    if step.stored_result is None:
        return step
    try:
        return with_changes(step, result=await result_of(client, step))
    except FarshoreError as error:
        click.echo(printable(f"The result of {step.name} stays in the store: {error}"), err=True)
        return with_changes(step, result=step.stored_result[1])
