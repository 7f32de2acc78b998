"""Fetches and checks a Flower app, and becomes its ServerApp in the app's own environment.

The operator runs this in a pod, or as a process of its own on the local cluster.
"""

import asyncio
import os
import sys
from pathlib import Path

import click
import msgspec

from farshore.apps.bundle import Bundle
from farshore.apps.environments import interpreter_for, variables
from farshore.apps.flower import protocol
from farshore.apps.flower.link import Link
from farshore.core.errors import FarshoreError, shorten


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--trust", multiple=True, help="Run only apps with this key or digest.")
@click.option("--install", is_flag=True, help="Build an environment for the app.")
@click.option("--exit-with-stdin", is_flag=True, help="End when the operator's process does.")
def main(folder: Path, trust: tuple[str, ...], install: bool, exit_with_stdin: bool) -> None:
    link = Link()
    try:
        run = link.ask("run", protocol.Run)
        bundle = Bundle.read(link.get(run.app.rpartition("/")[2]))
        if trust and not {bundle.key, bundle.digest} & set(trust):
            raise FarshoreError(
                f"the app is signed by {bundle.key}, which --server-app-trust lacks"
            )
        if (app := bundle.description.flower) is None:
            raise FarshoreError("spec.flower is given, but spec.app is not a Flower app")
        bundle.unpack(folder)
        own, say = Path(sys.executable), lambda: click.echo("Installing the app's dependencies")
        python = asyncio.run(
            interpreter_for(bundle.description, own, may_install=install, installing=say)
        )
    except (FarshoreError, OSError) as error:
        link.end(protocol.Ending(0, shorten(f"The ServerApp cannot start: {error}")))
        raise
    ours = {name: text for name, text in os.environ.items() if name.startswith("FARSHORE_APP_")}
    # The order of a set of strings depends on the hash seed, and a replay needs the same order.
    ours |= {"PYTHONHASHSEED": str(run.seed % 2**32), "PYTHONUNBUFFERED": "1"}
    env = variables(python) | ours
    arguments = [msgspec.json.encode(app).decode(), *["--exit-with-stdin"] * exit_with_stdin]
    os.chdir(folder)
    os.execve(python, [str(python), "-P", "-m", "farshore.apps.flower.server", *arguments], env)


if __name__ == "__main__":
    main()
