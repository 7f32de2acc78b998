"""The options with which a command chooses its cluster."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from farshore.kube.client import Client
    from farshore.kube.config import RestConfig

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

AS_PLUGIN = "kubectl farshore"


def cluster_options(command: F) -> F:
    """Add the options whose values are the arguments of `chosen_cluster`."""
    for option in (
        click.option("--context", default="", help="The kubeconfig context to use."),
        click.option("--kubeconfig", type=click.Path(path_type=Path), help="The cluster to use."),
        click.option("-n", "--namespace", help="The namespace to use, in place of the context's."),
    ):
        command = option(command)
    return command


def chosen_cluster(namespace: str | None, kubeconfig: Path | None, context: str) -> "RestConfig":
    """Choose the cluster. As a kubectl plug-in, always choose the same one as kubectl."""
    from farshore.client.clusters import choose_cluster

    running = click.get_current_context(silent=True)
    is_plugin = running is not None and running.find_root().info_name == AS_PLUGIN
    return choose_cluster(namespace, kubeconfig, context, prefer_local=not is_plugin)


def on_cluster(
    cluster: dict[str, Any],
    work: Callable[["Client"], Awaitable[R]],
    *,
    stopping_is_success: bool = False,
) -> R:
    """Do a command's work, given the values of its `cluster_options`."""
    from farshore.cli.running import run_to_end
    from farshore.kube.client import Client

    async def connected(rest_config: "RestConfig") -> R:
        async with Client(rest_config) as client:
            return await work(client)

    logging.getLogger("farshore").setLevel(logging.ERROR)  # The output shows a failing watch.
    return run_to_end(connected(chosen_cluster(**cluster)), stopping_is_success=stopping_is_success)
