"""Which cluster a command means."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from farshore.kube.config import Access, find_access
from farshore.local.state import cluster_folder

F = TypeVar("F", bound=Callable[..., Any])


def cluster_options(command: F) -> F:
    """Their values are the arguments of `chosen_cluster`."""
    for option in (
        click.option("--context", default="", help="The kubeconfig context to use."),
        click.option("--kubeconfig", type=click.Path(path_type=Path), help="The cluster to use."),
        click.option("-n", "--namespace", help="In place of the context's."),
    ):
        command = option(command)
    return command


def chosen_cluster(namespace: str | None, kubeconfig: Path | None, context: str) -> Access:
    """That of KUBECONFIG if it is set, else the local cluster if there is one, else kubectl's."""
    local = cluster_folder() / "kubeconfig"
    if not (kubeconfig or context or os.environ.get("KUBECONFIG")) and local.exists():
        kubeconfig = local
    access = find_access(kubeconfig, context)
    return replace(access, namespace=namespace or access.namespace)
