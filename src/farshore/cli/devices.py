"""`farshore device`."""

from contextlib import suppress
from functools import partial
from typing import Any

import click

from farshore.cli.clusters import cluster_options, on_cluster
from farshore.core.errors import FarshoreError, printable

_NAME = click.argument("name")


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


@click.group()
def device() -> None:
    """Give a device a key to the local cluster's broker or the chart's, change it, or revoke it."""


@device.command()
@_NAME
@cluster_options
def add(name: str, **cluster: Any) -> None:
    """Give a device a login and a Proplet, and print the one command to run on it."""
    from farshore.apps.signing import own_public_key
    from farshore.client import devices

    if not (cluster["kubeconfig"] or cluster["context"]):
        cluster["kubeconfig"] = devices.listening_local_cluster()
    command = on_cluster(cluster, partial(devices.add, name))
    _say(f"Run this on {name}, with Farshore's agent extra installed. It holds the device's key:")
    click.echo(command)
    with suppress(FarshoreError):  # The extra for apps may be missing.
        _say(
            "To let it run your Python apps, with all of the agent's rights, its owner adds "
            f"--trust={own_public_key()}, and for their dependencies --allow-install."
        )


@device.command()
@_NAME
@cluster_options
def rotate(name: str, **cluster: Any) -> None:
    """Give a device a new key, and print its new command. The old key stops working at once."""
    from farshore.client import devices

    command = on_cluster(cluster, partial(devices.rotate, name))
    _say(f"The tasks of {name} wait 15 minutes for it. Restart its agent with this command,")
    _say("or put the key into its --api-key-file, which also spares the task that is running:")
    click.echo(command)


@device.command()
@_NAME
@cluster_options
def revoke(name: str, **cluster: Any) -> None:
    """Throw a device off the broker, keep its key out, and interrupt its tasks."""
    from farshore.client import devices

    _say(on_cluster(cluster, partial(devices.revoke, name)))
