"""`farshore metrics` and `farshore model`."""

from pathlib import Path
from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.running import run_to_end
from farshore.core.errors import printable

_JOB = click.argument("job", metavar="[KIND/]NAME")


@click.command()
@_JOB
@click.option("-o", "--output", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option(
    "--by-device",
    is_flag=True,
    help="Print each device's share of the rounds, and its mean time to fetch, train and send.",
)
@cluster_options
def metrics(job: str, output: str, by_device: bool, **cluster: Any) -> None:
    """Print the metrics, participants and duration of each finished round of a FederatedJob."""
    from farshore.cli.metrics import print_devices, print_metrics

    show = print_devices if by_device else print_metrics
    run_to_end(show(chosen_cluster(**cluster), job, output))


@click.group()
def model() -> None:
    """Save or delete a federated model."""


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
    """Save the model of a FederatedJob or a FederatedLearning, or of a farshore:// reference.

    Where both kinds have one of that name, fl/JOB is the FederatedLearning.
    """
    from farshore.cli.models import save_model

    path = run_to_end(save_model(chosen_cluster(**cluster), job, output))
    click.echo(f"Saved {printable(str(path))}")


@model.command()
@click.argument("reference")
@cluster_options
def delete(reference: str, **cluster: Any) -> None:
    """Delete a retained model by its farshore:// reference. Other models go with their jobs."""
    from farshore.cli.models import delete_model

    run_to_end(delete_model(chosen_cluster(**cluster), reference))
