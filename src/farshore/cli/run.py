"""`farshore run`."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.options import DURATION


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    metavar="FILE... | MODULE.wasm [-- INPUT...]",
    type=click.Path(readable=False),
)
@cluster_options
@click.option("--replace", is_flag=True, help="Delete an earlier run of the same name first.")
@click.option("--timeout", type=DURATION, help="Stop following after this long.")
@click.option("-d", "--detach", is_flag=True, help="Apply, and don't follow.")
@click.option("--function", default="", help="For a module: the export to call.")
@click.option("--device", default="", help="For a module: the Proplet to run it on.")
@click.option("-e", "--env", multiple=True, metavar="NAME=VALUE", help="For a module: a variable.")
@click.option("--name", default="", help="The name of the run, in place of the manifest's.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="PATH=VALUE",
    help="Change a field of the job's spec, as in hyperparams.lr=0.01. Repeatable.",
)
@click.option(
    "-c",
    "--run-config",
    multiple=True,
    metavar="'NAME=VALUE ...'",
    help="For a Flower app: settings in place of those in its pyproject.toml, or a TOML file.",
)
def run(
    files: tuple[str, ...],
    replace: bool,
    timeout: timedelta | None,
    detach: bool,
    function: str,
    device: str,
    env: tuple[str, ...],
    name: str,
    changes: tuple[str, ...],
    run_config: tuple[str, ...],
    **cluster: Any,
) -> None:
    """Apply manifests, follow them live and print their results. Exits 0 only on success.

    FILE is a YAML or JSON file, a folder of them, or - for standard input. A WebAssembly module
    needs no manifest:

    \b
        farshore run add.wasm --function add -- 10 32

    Nor does the folder of a Flower app, which runs on every device that is ready.

    The cluster is that of KUBECONFIG if it is set, else the local cluster if there is one, else
    kubectl's.
    """
    from farshore.cli.live import run_documents
    from farshore.cli.running import run_to_end
    from farshore.client.flower_apps import flower_document
    from farshore.client.manifests import read_manifests
    from farshore.client.programs import PROGRAMS, document_for, is_program
    from farshore.client.variations import Typed, varied
    from farshore.core.errors import printable
    from farshore.runtime.progress import Call

    if not all(each.find("=") > 0 for each in env):
        raise click.BadParameter("it takes NAME=VALUE", param_hint="--env")
    if not all(each.find("=") > 0 for each in changes):
        raise click.BadParameter("it takes PATH=VALUE", param_hint="--set")
    if flower := flower_document(Path(files[0]), name, run_config):
        if files[1:] or function or device or env:
            raise click.UsageError("a Flower app comes alone, and takes --name and --run-config")
        documents = [flower]
    elif run_config:
        raise click.UsageError(
            "--run-config needs a folder with [tool.flwr.app] in its pyproject.toml"
        )
    elif is_program(files[0]):
        variables = {key: value for key, _, value in (each.partition("=") for each in env)}
        call = Call(name, Path(files[0]), function, files[1:], variables, device)
        documents = [document_for(call)]
    elif function or device or env or any(map(is_program, files)):
        raise click.UsageError(
            f"a {' or '.join(PROGRAMS)} module comes first and without manifests, "
            "and only it takes --function, --device and --env"
        )
    else:
        documents = read_manifests(files)
    fields = {path: Typed(value) for path, _, value in (each.partition("=") for each in changes)}
    documents = varied(
        documents, name, fields, lambda text: click.echo(printable(f"Warning: {text}"), err=True)
    )
    rest_config = chosen_cluster(**cluster)
    work = run_documents(rest_config, documents, replace=replace, timeout=timeout, detach=detach)
    sys.exit(0 if run_to_end(work) else 1)
