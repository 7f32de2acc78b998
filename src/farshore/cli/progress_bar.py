"""Shows how far a large upload or download has come."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
    TransferSpeedColumn,
)

from farshore.artifacts.remote import Meter
from farshore.core.content import format_size
from farshore.core.errors import printable

_SMALLEST_SHOWN = 4 * 2**20


@contextmanager
def progress_bar(caption: str) -> Iterator[Meter]:
    """Draw a bar on a terminal. Anywhere else, print a line for each quarter."""
    console = Console(stderr=True, highlight=False)
    with closing(
        (_Bar if console.is_interactive else _Lines)(console, printable(caption))
    ) as shown:
        yield lambda done, total: shown.update(done, total) if total >= _SMALLEST_SHOWN else None


class _Bar:
    def __init__(self, console: Console, caption: str) -> None:
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            DownloadColumn(binary_units=True),
            TransferSpeedColumn(),
            TimeRemainingColumn(),
            console=console,
        )
        self._task = self._progress.add_task(caption)

    def update(self, done: int, total: int) -> None:
        self._progress.update(self._task, completed=done, total=total)
        self._progress.start()

    def close(self) -> None:
        self._progress.stop()


class _Lines:
    def __init__(self, console: Console, caption: str) -> None:
        self._caption, self._quarter = caption, -1

    def update(self, done: int, total: int) -> None:
        if (quarter := 4 * done // total) > self._quarter:
            self._quarter = quarter
            click.echo(f"{self._caption}: {format_size(done)} of {format_size(total)}", err=True)

    def close(self) -> None:
        pass
