"""The work of `farshore metrics`."""

import csv
import json
import sys
from collections.abc import Sequence

import click
import msgspec

from farshore.cli.display import one_line, table
from farshore.cli.models import JOB_KINDS, find_run
from farshore.core.errors import printable
from farshore.domains.edge.learning.api import RoundRecord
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
    if output == "json":
        click.echo(json.dumps(msgspec.to_builtins(records), indent=2))
    else:
        row = _csv_row if output == "csv" else _table_row
        _print(_cells([row(each) for each in records], _FIXED), output)


async def print_devices(rest_config: RestConfig, name: str, output: str) -> None:
    async with Client(rest_config) as client:
        job = await find_run(client, name, JOB_KINDS)
        found = await read_participation(job, client)
    if found.rounds < (total := job.status.completed_rounds):
        click.echo(f"Warning: this covers the last {found.rounds} of {total} rounds", err=True)
    rows = found.rows()
    if output == "json":
        click.echo(json.dumps(rows, indent=2))
    else:
        _print(_cells(rows, list(rows[0]) if rows else ["device"]), output)


def _print(cells: Sequence[Sequence[str]], output: str) -> None:
    if output == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows(cells)
    else:
        click.echo(table([list(map(one_line, row)) for row in cells], gap=2))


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


def _cells(rows: Sequence[dict[str, object]], fixed: Sequence[str]) -> list[list[str]]:
    """Return a header and the rows, with the fixed columns first and then any that has a value."""
    given = [{name: value for name, value in row.items() if value is not None} for row in rows]
    header = list(dict.fromkeys([*fixed, *(name for row in given for name in row)]))
    return [header, *([printable(str(row.get(name, ""))) for name in header] for row in given)]
