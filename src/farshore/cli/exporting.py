"""The work of `farshore export`."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import remote_store
from farshore.client.catalog import Found, find
from farshore.client.comparison import RunRecord, read_run
from farshore.client.following import following
from farshore.client.mlflow_export import Exporter
from farshore.core.content import OnDisk, digest_of
from farshore.kube.client import Client
from farshore.runtime.progress import Runnable, State

_PAUSE_SECONDS = 1


async def export_runs(
    client: Client, words: Sequence[str], address: str, experiment: str, follow: bool
) -> None:
    found = await find(client, words)
    exporter = await asyncio.to_thread(Exporter, address, experiment)
    distinct = {each.obj.uid: each for each in found}.values()
    await asyncio.gather(*(_export(client, exporter, each, follow) for each in distinct))


async def _export(client: Client, exporter: Exporter, found: Found, follow: bool) -> None:
    added = 0
    while True:
        run = await read_run(client, found)
        run_id, count, held_model = await asyncio.to_thread(exporter.export, run)
        added += count
        if not follow or run.step.state.finished:
            break
        await _next_round(client, run)
    with tempfile.TemporaryDirectory() as folder:
        if model := await _new_model(client, run, Path(folder), held_model):
            await asyncio.to_thread(exporter.add_model, run_id, *model)
    click.echo(
        f"{found} is the MLflow run {run_id}: {added} new values{' and its model' * bool(model)}"
    )


async def _next_round(client: Client, run: RunRecord) -> None:
    async with following(client, [run.found]) as follower:
        while True:
            await asyncio.sleep(_PAUSE_SECONDS)
            (step,) = follower.describe()
            if step.state.finished or len(step.rounds) != len(run.step.rounds):
                return


async def _new_model(
    client: Client, run: RunRecord, folder: Path, held: str | None
) -> tuple[Path, str] | None:
    """Save the run's model, and return it with its digest, unless MLflow has that one."""
    view, path = run.found.view, folder / "model.safetensors"
    if run.step.model:
        namespace, ref = run.step.model[0], Ref.require(run.step.model[1])
        if ref.digest == held:
            return None
        async with remote_store(client, namespace) as store:
            await store.save(ref, path)
        return path, ref.digest
    if not (isinstance(view, Runnable) and view.copy_model and run.step.state is State.SUCCEEDED):
        return None
    with path.open("wb") as file:
        name = await view.copy_model(run.found.obj, client, file)
    path = path.rename(folder / Path(name).name)
    return None if (digest := digest_of(OnDisk(path))) == held else (path, digest)
