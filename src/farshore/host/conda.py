"""Installs a conda-forge package without conda."""

from pathlib import Path

import rattler
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn


async def install_package(name: str, version: str, prefix: Path, scratch: Path) -> None:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), DownloadColumn()
    title = f"Fetching {name} {version}"
    if not console.is_terminal:
        console.print(title, highlight=False)
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task(title, total=None)
        records = await rattler.solve(
            ["conda-forge"],
            [f"{name} =={version}"],
            gateway=rattler.Gateway(cache_dir=prefix.parent / ".index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        total = sum(record.size or 0 for record in records)
        received: dict[int, int] = {}

        class Reporter(rattler.InstallerReporter):
            def on_populate_cache_start(self, operation: int, package_name: str) -> int:
                return operation

            def on_download_start(self, cache_entry: int) -> int:
                return cache_entry

            def on_download_progress(self, download_idx: int, done: int, _: int | None) -> None:
                received[download_idx] = done
                progress.update(bar, total=total, completed=sum(received.values()))

        reporter = Reporter()  # type: ignore[abstract]
        await rattler.install(
            records, prefix, cache_dir=scratch, execute_link_scripts=False, reporter=reporter
        )
        progress.update(bar, total=total, completed=total)
