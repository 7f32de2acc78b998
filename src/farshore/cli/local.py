"""`farshore up`, `down` and `demo`."""

import shlex
import sys
from functools import partial
from pathlib import Path

import click

import farshore.local
from farshore.cli.manifests import read_manifests
from farshore.cli.run import run_documents
from farshore.cli.running import run_to_end
from farshore.errors import require_extra
from farshore.host.tools import KUBECTL, locked
from farshore.local.state import cluster_folder, demo_folder

DEMO = Path(farshore.local.__file__).with_name("demo") / "primes.yaml"

_say = partial(click.echo, err=True)


def _require_local() -> None:
    require_extra("local", "cryptography", "wasmtime")


@click.command()
@click.option(
    "--agents", type=click.IntRange(0, 100), help="How many agents to run; 3 at first.", metavar="N"
)
@click.option("--node", is_flag=True, help="Add a node that runs real pods. Needs Linux and root.")
@click.option(
    "--venv",
    "venvs",
    multiple=True,
    metavar="NAME=FOLDER",
    help="Give the node a virtual environment as the image localhost/NAME:venv. Implies --node.",
)
def up(agents: int | None, node: bool, venvs: tuple[str, ...]) -> None:
    """Start a local cluster with the operator and agents, or whichever part of it has stopped."""
    _require_local()
    from farshore.local import cluster

    named = {name: Path(path).expanduser() for name, _, path in (v.partition("=") for v in venvs)}
    if not all("=" in each for each in venvs):
        raise click.BadParameter("it takes NAME=FOLDER", param_hint="--venv")
    started = run_to_end(
        cluster.up(cluster_folder(), agents, _say, named if node or venvs else None)
    )
    _say(f"The cluster is up, with its logs in {started.folder / 'logs'}. To use kubectl:")
    click.echo(f"export KUBECONFIG={shlex.quote(str(started.control_plane.kubeconfig))}")
    if (kubectl := KUBECTL.find()) and kubectl.is_relative_to(KUBECTL.prefix):
        click.echo(f'export PATH={shlex.quote(str(kubectl.parent))}:"$PATH"')


@click.command()
def down() -> None:
    """Stop the local cluster and delete its data. Fetched programs are kept."""
    folders = [folder for folder in (cluster_folder(), demo_folder()) if folder.exists()]
    for folder in folders:
        _require_local()
        from farshore.local import cluster

        run_to_end(cluster.down(folder))
    _say("The local cluster is removed." if folders else "There is no local cluster.")


@click.command()
def demo() -> None:
    """Count primes on three agents, in a local cluster that is removed afterwards."""
    _require_local()
    sys.exit(0 if run_to_end(_demo()) else 1)


async def _demo() -> bool:
    from farshore.local import cluster

    folder = demo_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    async with locked(folder.with_name(".demo-run.lock")):
        await cluster.down(folder)  # Of a demo that was killed.
        # A failed start stops its programs itself, and its logs are worth keeping.
        started = await cluster.up(folder, 3, _say)
        try:
            _say(f"Running {DEMO}")
            return await run_documents(started.control_plane.access, read_manifests([str(DEMO)]))
        finally:
            _say("Removing the cluster")
            await cluster.down(folder)
