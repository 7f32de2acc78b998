"""`farshore dashboard`."""

from typing import TYPE_CHECKING, Any

import click

from farshore.cli.clusters import cluster_options, on_cluster

if TYPE_CHECKING:
    from farshore.kube.client import Client


@click.command()
@click.option("-A", "--all-namespaces", is_flag=True, help="Show objects in every namespace.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port to listen on. By default, any free one.",
)
@cluster_options
def dashboard(all_namespaces: bool, port: int, **cluster: Any) -> None:
    """Serve a live, read-only page on loopback, with your credentials, until it is interrupted.

    Its address holds a token. Whoever has it, and can reach this machine's loopback, sees what
    you may see.
    """
    import asyncio

    from farshore.dashboard.server import serving

    async def serve(client: "Client") -> None:
        namespace = "" if all_namespaces else client.rest_config.namespace
        async with serving(client, namespace, port) as address:
            click.echo("Open this in a browser. Ctrl-C stops it.", err=True)
            click.echo(address)
            await asyncio.Event().wait()

    on_cluster(cluster, serve, stopping_is_success=True)
