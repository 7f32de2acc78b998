"""`farshore run`."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace as with_changes
from datetime import timedelta
from pathlib import Path

import click

from farshore.cli.display import Show, print_results, progress_display
from farshore.cli.following import following
from farshore.cli.manifests import Document, read_manifests
from farshore.cli.options import DURATION
from farshore.cli.pod_logs import printing_logs
from farshore.cli.running import run_to_end
from farshore.cli.submit import Submission, submit
from farshore.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.config import Access, find_access
from farshore.local.state import cluster_folder
from farshore.runtime.progress import State
from farshore.units import format_duration


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-n", "--namespace", help="For manifests that name none.")
@click.option("--kubeconfig", type=click.Path(path_type=Path), help="The cluster to use.")
@click.option("--context", default="", help="The kubeconfig context to use.")
@click.option("--replace", is_flag=True, help="Delete an earlier run of the same name first.")
@click.option("--timeout", type=DURATION, help="Stop following after this long.")
def run(
    files: tuple[str, ...],
    namespace: str | None,
    kubeconfig: Path | None,
    context: str,
    replace: bool,
    timeout: timedelta | None,
) -> None:
    """Apply manifests, follow them live and print their results. Exits 0 only on success.

    FILE is a YAML or JSON file, a folder of them, or - for standard input. The cluster is that of
    KUBECONFIG if it is set, else the local cluster if there is one, else kubectl's.
    """
    documents = read_manifests(files)
    local = cluster_folder() / "kubeconfig"
    if not (kubeconfig or context or os.environ.get("KUBECONFIG")) and local.exists():
        kubeconfig = local
    access = find_access(kubeconfig, context)
    access = with_changes(access, namespace=namespace or access.namespace)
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
        submissions = await submit(client, documents, access.namespace, replace=replace)
        for each in submissions:
            if not each.runnable:
                click.echo(f"{each} applied")
            elif each.existing:
                click.echo(f"{each} exists already; --replace would run it anew", err=True)
        runs = [each for each in submissions if each.runnable]
        with progress_display() as show:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout.total_seconds() if timeout else None):
                    await _follow(client, runs, show)
            # Listed afresh: a job's verdict can overtake its tasks' results, on another watch.
            async with following(client, runs) as follower:
                steps = follower.describe()
            show(steps)
    print_results(steps)
    if timeout and not all(step.state.finished for step in steps):
        raise FarshoreError(f"not finished after {format_duration(timeout)}; it goes on running")
    return all(step.state in (State.SUCCEEDED, State.SKIPPED) for step in steps)


async def _follow(client: Client, runs: Sequence[Submission], show: Show) -> None:
    async with following(client, runs) as follower, printing_logs(client) as logs:
        while True:
            steps = follower.describe()
            logs.follow(steps)
            if all(step.state.finished for step in steps):
                return
            show(steps)
            await follower.next_change()
