"""`farshore app`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from farshore.cli.clusters import cluster_options, on_cluster
from farshore.core.errors import FarshoreError, printable

if TYPE_CHECKING:
    from farshore.kube.client import Client


@click.group()
def app() -> None:
    """Pack the Python code that a FederatedJob brings to its devices."""


@app.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the bundle to this file, and upload nothing.",
)
@cluster_options
def pack(path: Path, output: Path | None, **cluster: Any) -> None:
    """Pack and sign a .py file or a folder, upload it, and print the value for spec.app.

    The bundle stays in the payload store until `farshore model delete` is given that value.
    """
    from farshore.apps import packing
    from farshore.apps.bundle import MOST_FILES
    from farshore.artifacts.refs import UPLOADED, Ref
    from farshore.artifacts.remote import remote_store
    from farshore.core.content import InMemory, digest_of

    async def upload(client: "Client") -> Ref:
        async with remote_store(client, client.rest_config.namespace) as store:
            await store.put(ref, InMemory(packed.content))
            return await store.retain(ref)

    packed = packing.pack(path)
    ref = Ref(UPLOADED, digest_of(packed.content))
    click.echo(printable(packed.summary(MOST_FILES)), err=True)
    if packed.description.flower:
        click.echo("It is a Flower app, so its job also needs `flower: {}`.", err=True)
    if output is None:
        click.echo(on_cluster(cluster, upload))
        return
    try:
        output.write_bytes(packed.content)
    except OSError as error:
        raise FarshoreError(f"cannot write {output}: {error.strerror}") from None
    click.echo(ref.digest)


@app.command()
def key() -> None:
    """Print your public key, which a device's owner gives to the agent's --trust."""
    from farshore.apps.signing import own_public_key

    click.echo(own_public_key())
