"""`farshore up` and `down`."""

import shlex
from functools import partial
from pathlib import Path
from typing import Any

import click

from farshore.cli.running import run_to_end
from farshore.core.errors import require_extra
from farshore.host.tools import KUBECTL
from farshore.local.state import cluster_folder, demo_folder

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
@click.option(
    "--machines", is_flag=True, help="Let Machines and MachineSets add nodes. Implies --node."
)
@click.option(
    "--listen", metavar="ADDRESS[:PORT]", help="Open the broker, with TLS, to real devices here."
)
@click.option("--trainer", metavar="FILE.py:FUNCTION", help="What the agents call in a round.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The agents' data: each gets the folder of its name in here. If none has one, all of it.",
)
def up(agents: int | None, node: bool, venvs: tuple[str, ...], **more: Any) -> None:
    """Start a local cluster with the operator and agents, or whichever part of it has stopped."""
    _require_local()
    from farshore.local import cluster

    named = {name: Path(path).expanduser() for name, _, path in (v.partition("=") for v in venvs)}
    if not all("=" in each for each in venvs):
        raise click.BadParameter("it takes NAME=FOLDER", param_hint="--venv")
    started = run_to_end(
        cluster.up(cluster_folder(), agents, _say, named if node or venvs else None, **more)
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
