"""`farshore metrics` and `farshore model`."""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.failures import printable
from farshore.cli.running import run_to_end
from farshore.edge.api.federated import FederatedJob
from farshore.edge.api.group import CURRENT, LEGACY
from farshore.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.config import Access
from farshore.kube.objects import Key
from farshore.payloads.refs import SCHEME, Ref
from farshore.payloads.tickets import remote_store

_COLUMNS = (
    *("round", "participants", "samples", "loss", "accuracy", "trainLoss", "durationSeconds"),
    *("leftOut", "evaluationError"),
)


@click.command()
@click.argument("job")
@click.option("-o", "--output", type=click.Choice(["table", "csv", "json"]), default="table")
@cluster_options
def metrics(job: str, output: str, **cluster: Any) -> None:
    """Print loss, accuracy, participants and duration for each finished round of a FederatedJob."""
    records = msgspec.to_builtins(
        run_to_end(find_job(chosen_cluster(**cluster), job)).status.rounds
    )
    if output == "json":
        click.echo(json.dumps(records, indent=2))
        return
    rows = [_COLUMNS, *([printable(str(each.get(c, ""))) for c in _COLUMNS] for each in records)]
    if output == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@click.group()
def model() -> None:
    """Save or delete a federated model."""


@model.command()
@click.argument("job")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="JOB.safetensors otherwise.")
@cluster_options
def get(job: str, output: Path | None, **cluster: Any) -> None:
    """Save the latest model of a FederatedJob, or the one that a farshore:// reference names."""
    content = run_to_end(fetch_model(chosen_cluster(**cluster), job))
    path = output or Path(f"{'model' if job.startswith(SCHEME) else Path(job).name}.safetensors")
    if not output and path.exists() and path.read_bytes() != content:
        raise FarshoreError(f"{path} holds another model; name it with -o to overwrite it")
    path.write_bytes(content)
    click.echo(f"Saved {path}")


@model.command()
@click.argument("reference")
@cluster_options
def delete(reference: str, **cluster: Any) -> None:
    """Delete a retained model by its farshore:// reference. Other models go with their jobs."""

    async def work(access: Access) -> None:
        async with Client(access) as client, remote_store(client, access.namespace) as store:
            await store.delete(Ref.require(reference))

    run_to_end(work(chosen_cluster(**cluster)))


async def find_job(access: Access, name: str) -> FederatedJob:
    async with Client(access) as client:
        for group in (CURRENT, LEGACY):
            kind = group.federated_job
            is_served = await client.discover(kind.api_version, kind.name)
            if is_served and (job := await client.get(kind, Key(access.namespace, name))):
                return job
    raise FarshoreError(f"there is no FederatedJob {name} in the namespace {access.namespace}")


async def fetch_model(access: Access, name: str) -> bytes:
    text = (
        name
        if name.startswith(SCHEME)
        else (await find_job(access, name)).status.aggregated_model_ref
    )
    if not text:
        raise FarshoreError(f"{name} has not completed a round yet")
    async with Client(access) as client, remote_store(client, access.namespace) as store:
        return await store.get(Ref.require(text))
