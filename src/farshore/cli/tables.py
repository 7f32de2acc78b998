"""Prints rows as a table or as CSV. Whatever users and devices have named stays text."""

import csv
import sys
from collections.abc import Mapping, Sequence

import click

from farshore.cli.display import one_line, print_data, table
from farshore.core.errors import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def print_rows(rows: Sequence[Mapping[str, object]], output: str, fixed: Sequence[str]) -> None:
    """The fixed columns come first, and then any other that has a value."""
    if output == "json":
        print_data(rows, output)
        return
    given = [{name: value for name, value in row.items() if value is not None} for row in rows]
    header = list(dict.fromkeys([*fixed, *(name for row in given for name in row)]))
    cells: list[Sequence[object]] = [
        header,
        *([row.get(name, "") for name in header] for row in given),
    ]
    if output == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(_csv_cell, e) for e in cells)
    else:
        click.echo(table([[one_line(str(each)) for each in row] for row in cells], gap=2))


def _csv_cell(value: object) -> str:
    """A spreadsheet would run text that starts like a formula, unless it has an apostrophe."""
    text = printable(str(value))
    is_formula = isinstance(value, str) and text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text
