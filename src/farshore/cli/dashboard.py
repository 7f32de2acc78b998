"""`farshore dashboard`."""

from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, chosen_kubeconfig, cluster_options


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
    import logging

    from farshore.cli.running import run_to_end
    from farshore.dashboard.connection import Connection
    from farshore.dashboard.server import serving

    # After `farshore down`, the page must wait for the local cluster, and not show kubectl's.
    cluster["kubeconfig"] = chosen_kubeconfig(cluster["kubeconfig"], cluster["context"])

    async def serve() -> None:
        connection = Connection(lambda: chosen_cluster(**cluster), all_namespaces)
        async with serving(connection, port) as address:
            click.echo("Open this in a browser. Ctrl-C stops it.", err=True)
            click.echo(address)
            await asyncio.Event().wait()

    logging.getLogger("farshore").setLevel(logging.ERROR)  # The page shows a failing watch.
    run_to_end(serve(), stopping_is_success=True)
