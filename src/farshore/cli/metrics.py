"""The work of `farshore metrics`."""

from typing import Any

import click
import msgspec

from farshore.cli.models import JOB_KINDS, find_run
from farshore.cli.tables import print_rows
from farshore.core.errors import printable, some_of
from farshore.domains.edge.learning.api.results import RoundRecord
from farshore.domains.edge.learning.history import read_rounds
from farshore.domains.edge.learning.participation import read_participation
from farshore.domains.edge.learning.plans.metrics import column, coverage, extra_metrics
from farshore.kube.client import Client
from farshore.kube.config import RestConfig

_FIXED = (
    *("round", "participants", "samples", "loss", "accuracy", "trainLoss", "durationSeconds"),
    *("leftOut", "evaluationError"),
)


async def print_metrics(rest_config: RestConfig, name: str, output: str) -> None:
    async with Client(rest_config) as client:
        records, note = await read_rounds(await find_run(client, name, JOB_KINDS), client)
    if note:
        click.echo(printable(f"Warning: {note}"), err=True)
    row = _csv_row if output == "csv" else _table_row
    rows = msgspec.to_builtins(records) if output == "json" else list(map(row, records))
    print_rows(rows, output, _FIXED)


async def print_devices(rest_config: RestConfig, name: str, output: str) -> None:
    async with Client(rest_config) as client:
        job = await find_run(client, name, JOB_KINDS)
        found = await read_participation(job, client)
    if found.rounds < (total := job.status.completed_rounds):
        click.echo(f"Warning: this covers the last {found.rounds} of {total} rounds", err=True)
    if job.spec.privacy:
        click.echo("spec.privacy withholds each device's samples and metrics", err=True)
    rows = found.rows()
    if output == "table":
        rows = [{key: _brief(value) for key, value in row.items()} for row in rows]
    print_rows(rows, output, list(rows[0]) if rows else ["device"])
    if not rows:
        click.echo(f"No round of {job.name} has finished, so its devices have no figures", err=True)
    if output == "table":
        _name_the_slowest(rows, found.rounds)


def _name_the_slowest(rows: list[dict[str, Any]], rounds: int) -> None:
    """A device that a round has left behind has no time, so it is named first."""
    if late := sorted((row for row in rows if row["late"]), key=lambda row: -row["late"]):
        names = some_of([f"{row['device']} ({row['late']} of {rounds})" for row in late], 5)
        click.echo(f"Too late for rounds: {names}", err=True)
    timed = [row for row in rows if row["totalSeconds"] is not None]
    if len(timed) > 1:
        slowest = max(timed, key=lambda row: row["totalSeconds"])
        title = "Slowest when in time" if late else "Slowest"
        click.echo(f"{title}: {slowest['device']}, with {slowest['totalSeconds']} s", err=True)


def _brief(value: object) -> object:
    return float(f"{value:.4g}") if isinstance(value, float) else value


def _csv_row(record: RoundRecord) -> dict[str, object]:
    row = _fields(record) | {column(each): each.value for each in extra_metrics(record)}
    for each in record.metrics:
        row |= coverage(each) | {f"leftOut.{column(each)}": each.left_out}
    return row


def _table_row(record: RoundRecord) -> dict[str, object]:
    """To stay narrow, the table says what a metric covers only if that is not every update."""
    row = _fields(record)
    for each in extra_metrics(record):
        row[column(each)] = "none" if each.value is None else f"{each.value:.6g}"
    for each in record.metrics:
        if each.devices != record.participants:
            covers = f"{each.devices} of {record.participants} devices, {each.samples} samples"
            row[column(each)] = f"{row.get(column(each), 'none')} ({covers})"
    return row


def _fields(record: RoundRecord) -> dict[str, object]:
    return {name: value for name, value in msgspec.to_builtins(record).items() if name != "metrics"}
