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


def chosen_kubeconfig(kubeconfig: Path | None, context: str) -> Path | None:
    """As a kubectl plug-in, always choose the same cluster as kubectl."""
    from farshore.client.clusters import choose_kubeconfig

    running = click.get_current_context(silent=True)
    is_plugin = running is not None and running.find_root().info_name == AS_PLUGIN
    return kubeconfig if is_plugin else choose_kubeconfig(kubeconfig, context)


def chosen_cluster(namespace: str | None, kubeconfig: Path | None, context: str) -> "RestConfig":
    from farshore.client.clusters import choose_cluster

    kubeconfig = chosen_kubeconfig(kubeconfig, context)
    return choose_cluster(namespace, kubeconfig, context, prefer_local=False)


def on_cluster(cluster: dict[str, Any], work: Callable[["Client"], Awaitable[R]]) -> R:
    """Do a command's work, given the values of its `cluster_options`."""
    from farshore.cli.running import run_to_end
    from farshore.kube.client import Client

    async def connected(rest_config: "RestConfig") -> R:
        async with Client(rest_config) as client:
            return await work(client)

    logging.getLogger("farshore").setLevel(logging.ERROR)  # The output shows a failing watch.
    return run_to_end(connected(chosen_cluster(**cluster)))
