"""`farshore metrics` and `farshore model`."""

from pathlib import Path
from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, cluster_options, on_cluster
from farshore.cli.running import run_to_end
from farshore.core.errors import printable

_JOB = click.argument("job", metavar="[KIND/]NAME")


@click.command()
@_JOB
@click.option("-o", "--output", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option(
    "--by-device",
    is_flag=True,
    help="Print each device's share, samples, metrics, and mean time to fetch, train and send.",
)
@cluster_options
def metrics(job: str, output: str, by_device: bool, **cluster: Any) -> None:
    """Print the metrics, participants and duration of each finished round of a FederatedJob."""
    from farshore.cli.metrics import print_devices, print_metrics

    show = print_devices if by_device else print_metrics
    run_to_end(show(chosen_cluster(**cluster), job, output))


@click.group()
def model() -> None:
    """Push, list, save or delete models, or undo a rollout."""


@model.command()
@click.argument("name")
@click.argument("file", metavar="FILE | hf://OWNER/REPO[@REVISION]")
@cluster_options
def push(name: str, file: str, **cluster: Any) -> None:
    """Add a .safetensors, .npz or .json file to the Model NAME, as its next version."""
    from farshore.cli.model_versions import push_version

    on_cluster(cluster, lambda client: push_version(client, name, file))


@model.command("list")
@click.argument("name", default="")
@click.option("-o", "--output", type=click.Choice(["json", "yaml"]), help="For programs.")
@cluster_options
def list_(name: str, output: str | None, **cluster: Any) -> None:
    """List the versions of one Model, or of all, with their metrics and origins."""
    from farshore.cli.model_versions import list_versions

    on_cluster(cluster, lambda client: list_versions(client, name, output))


@model.command()
@click.argument("rollout")
@cluster_options
def undo(rollout: str, **cluster: Any) -> None:
    """Have a ModelRollout take its latest version back, and return to the one before."""
    from farshore.client import models

    on_cluster(cluster, lambda client: models.undo(client, rollout))
    click.echo(f"{printable(rollout)} is being undone")


@model.command()
@_JOB
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The file to write. By default it is named after JOB.",
)
@cluster_options
def get(job: str, output: Path | None, **cluster: Any) -> None:
    """Save the model of a FederatedJob, a FederatedLearning, a Model or a farshore:// reference.

    A name is looked for in that order. fl/NAME is the FederatedLearning, model/NAME the Model's
    latest version, and NAME@3 a fixed one.
    """
    from farshore.cli.models import save_model

    path = run_to_end(save_model(chosen_cluster(**cluster), job, output))
    click.echo(f"Saved {printable(str(path))}")


@model.command()
@click.argument("reference", metavar="NAME[@VERSION] | REFERENCE")
@cluster_options
def delete(reference: str, **cluster: Any) -> None:
    """Delete a Model, one of its versions, or a retained model by its farshore:// reference."""
    from farshore.cli.models import delete_model

    run_to_end(delete_model(chosen_cluster(**cluster), reference))
