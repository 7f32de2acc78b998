"""`farshore run`."""

import asyncio
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace as with_changes
from datetime import timedelta
from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.display import Show, print_results, progress_display
from farshore.cli.failures import printable
from farshore.cli.options import DURATION
from farshore.cli.pod_logs import printing_logs
from farshore.cli.running import run_to_end
from farshore.errors import FarshoreError
from farshore.frontend.following import DELETED, Follower, following
from farshore.frontend.manifests import Document, read_manifests
from farshore.frontend.submit import check, submit
from farshore.kube.client import Client
from farshore.kube.config import Access
from farshore.payloads.refs import Ref
from farshore.payloads.tickets import remote_store
from farshore.runtime.progress import State, Step
from farshore.units import format_duration


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@cluster_options
@click.option("--replace", is_flag=True, help="Delete an earlier run of the same name first.")
@click.option("--timeout", type=DURATION, help="Stop following after this long.")
def run(files: tuple[str, ...], replace: bool, timeout: timedelta | None, **cluster: Any) -> None:
    """Apply manifests, follow them live and print their results. Exits 0 only on success.

    FILE is a YAML or JSON file, a folder of them, or - for standard input. The cluster is that of
    KUBECONFIG if it is set, else the local cluster if there is one, else kubectl's.
    """
    documents = read_manifests(files)
    access = chosen_cluster(**cluster)
    succeeded = run_to_end(run_documents(access, documents, replace=replace, timeout=timeout))
    sys.exit(0 if succeeded else 1)


async def run_documents(
    access: Access,
    documents: Sequence[Document],
    *,
    replace: bool = False,
    timeout: timedelta | None = None,
) -> bool:
    logging.getLogger("farshore").setLevel(logging.ERROR)  # A watch's troubles show in the tree.
    async with Client(access) as client:
        submissions = await check(client, documents, access.namespace, replace=replace)
        runs = [each for each in submissions if each.runnable]
        async with following(client, runs) as follower:
            await submit(client, submissions, replace=replace)
            for each in submissions:
                if not each.runnable:
                    click.echo(f"{each} applied")
                elif each.existing:
                    click.echo(f"{each} exists already; --replace would run it anew", err=True)
            with progress_display() as show:
                with suppress(TimeoutError):
                    async with asyncio.timeout(timeout.total_seconds() if timeout else None):
                        await _follow(client, follower, show)
                # Listed afresh: a job's verdict can overtake its tasks' results, on another watch.
                async with following(client, runs) as fresh:
                    pairs = zip(fresh.describe(), follower.describe(), strict=True)
                    steps = [old if new.phase == DELETED.phase else new for new, old in pairs]
                show(steps)
        print_results([await _with_stored_results(client, step) for step in steps])
    if timeout and not all(step.state.finished for step in steps):
        raise FarshoreError(f"not finished after {format_duration(timeout)}; it goes on running")
    return all(step.state in (State.SUCCEEDED, State.SKIPPED) for step in steps)


async def _follow(client: Client, follower: Follower, show: Show) -> None:
    async with printing_logs(client) as logs:
        while True:
            steps = follower.describe()
            logs.follow(steps)
            if all(step.state.finished for step in steps):
                return
            show(steps)
            await follower.next_change()


async def _with_stored_results(client: Client, step: Step) -> Step:
    step = with_changes(step, steps=[await _with_stored_results(client, s) for s in step.steps])
    if step.stored_result is None:
        return step
    namespace, text = step.stored_result
    try:
        async with remote_store(client, namespace) as store:
            content = await store.get(Ref.require(text))
    except FarshoreError as error:
        click.echo(printable(f"The result of {step.name} stays in the store: {error}"), err=True)
        return with_changes(step, result=text)
    return with_changes(step, result=content.decode(errors="replace"))
