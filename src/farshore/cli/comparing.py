"""The work of `farshore compare`."""

import asyncio
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import click

from farshore.cli.display import one_line, print_data, table
from farshore.cli.tables import print_rows
from farshore.client import comparison
from farshore.client.catalog import find
from farshore.client.comparison import MOST_RUNS, RunRecord
from farshore.core.content import format_size
from farshore.core.errors import FarshoreError, shorten, some_of
from farshore.formats.charts import chart
from farshore.kube.client import Client

_WIDEST_SETTING = 40


async def compare_runs(client: Client, words: Sequence[str], metric: str, output: str) -> None:
    if output == "table" and len(words) > MOST_RUNS:
        raise FarshoreError(f"a table holds {MOST_RUNS} runs at most; -o csv holds any number")
    found = await find(client, words)
    runs = await asyncio.gather(*(comparison.read_run(client, each) for each in found))
    metrics, rows = comparison.metric_names([e.rounds for e in runs]), comparison.summaries(runs)
    if metric and metric not in metrics:
        raise FarshoreError(f"no run has {metric}; they have {some_of(metrics, 30) or 'none yet'}")
    if output == "json":
        print_data({"runs": rows, "rounds": comparison.all_rounds(runs)}, output)
    elif output == "csv":
        print_rows(rows, output, list(rows[0]))
    else:
        click.echo(table([list(map(one_line, line)) for line in _lines(rows)]))
        if metric := metric or next(iter(metrics), ""):
            _print_curves(runs, metric)


def _lines(rows: Sequence[dict[str, Any]]) -> list[list[str]]:
    """Turn the rows on their side, since there are more settings and metrics than runs."""
    lines = [
        ["", *(f"{mark}: {row['run']}" for mark, row in zip(ascii_uppercase, rows, strict=False))]
    ]
    for key in list(rows[0])[1:]:
        part, _, name = key.partition(".")
        if part == "spec":
            cells = [shorten(comparison.shown(e[key]), _WIDEST_SETTING) or "-" for e in rows]
            lines.append([name, *cells])
        elif part == "last":
            lines.append([f"{name}, last", *(_figure(row[key]) for row in rows)])
        elif part == "best":
            rounds = (row[f"bestRound.{name}"] for row in rows)
            cells = [
                f"{_figure(r[key])} (round {n})" if n else "-"
                for r, n in zip(rows, rounds, strict=True)
            ]
            lines.append([f"{name}, best", *cells])
        elif key.startswith("bytes"):
            lines.append([key, *("-" if e[key] is None else format_size(e[key]) for e in rows)])
        elif part != "bestRound":
            lines.append([key, *(comparison.shown(row[key]) or "-" for row in rows)])
    return lines


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4g}"


def _print_curves(runs: Sequence[RunRecord], metric: str) -> None:
    named = dict(zip(ascii_uppercase, runs, strict=False))
    curves = {mark: c for mark, run in named.items() if (c := comparison.curve(run.rounds, metric))}
    click.echo(f"\n{one_line(metric)} by round, with * where runs meet\n{chart(curves, '.4g')}")
    last = {mark: points[-1][1] for mark, points in curves.items()}
    best = max(comparison.score(metric, value) for value in last.values())
    marks = [mark for mark, value in last.items() if comparison.score(metric, value) == best]
    names = ", ".join(named[mark].name for mark in marks)
    click.echo(f"\nBest last {one_line(metric)}: {names}, with {_figure(last[marks[0]])}")
