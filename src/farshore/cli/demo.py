"""`farshore demo`."""

import asyncio
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from farshore.cli.live import run_documents
from farshore.cli.models import fetch_model
from farshore.cli.running import run_to_end
from farshore.client.following import following
from farshore.client.manifests import Document, read_manifests
from farshore.client.submit import check, submit
from farshore.core.errors import require_extra
from farshore.core.folders import locked
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.local.demo import FOLDER
from farshore.local.state import demo_folder

_DIGITS_BY_AGENT = {f"agent-{n + 1}": (2 * n, 2 * n + 1) for n in range(5)}

_say = partial(click.echo, err=True)


@click.command()
@click.argument("name", type=click.Choice(["digits", "primes"]), default="digits")
def demo(name: str) -> None:
    """Run an example on a local cluster of its own, which is removed afterwards.

    `digits` trains a classifier on five agents that each hold two of the ten digits. `primes`
    counts primes on three agents, as a job that fans out and in.
    """
    if name == "digits":
        require_extra("demo", "cryptography", "wasmtime", "numpy", "safetensors", "sklearn")
    require_extra("local", "cryptography", "wasmtime")

    sys.exit(0 if run_to_end(learn_digits() if name == "digits" else count_primes()) else 1)


async def count_primes() -> bool:
    async with _temporary_cluster(agents=3) as rest_config:
        return await run_documents(rest_config, _documents("primes.yaml"))


async def learn_digits() -> bool:
    from safetensors.numpy import load

    from farshore.local.demo import digits

    with tempfile.TemporaryDirectory() as data:
        digits.deal(Path(data), _DIGITS_BY_AGENT)
        async with _temporary_cluster(len(_DIGITS_BY_AGENT), Path(data)) as rest_config:
            (job,) = _documents("digits.yaml")
            if not await run_documents(rest_config, [job]):
                return False
            _say("For comparison, each device trains alone for as many epochs")
            await _run_quietly(rest_config, [_alone(job, agent) for agent in _DIGITS_BY_AGENT])
            names = ["digits", *_DIGITS_BY_AGENT]
            models = await asyncio.gather(*(fetch_model(rest_config, name) for name in names))

    together, *alone = (digits.held_out_accuracy(load(model)) for model in models)
    click.echo(f"\nAccuracy on {len(digits.split()[1])} held-out digits")
    click.echo(f"  best device alone: {max(alone):.1%}")
    click.echo(f"  global model:      {together:.1%}")
    return True


def _alone(job: Document, agent: str) -> Document:
    spec = job.manifest["spec"]
    alone = {
        "participantSelector": {"propletId": agent},
        "rounds": {"total": 1},
        "hyperparams": spec["hyperparams"] | {"epochs": spec["rounds"]["total"]},
        "aggregator": {"algorithm": "fedavg"},
        "evaluate": False,
    }
    return replace(job, manifest=job.manifest | {"metadata": {"name": agent}, "spec": spec | alone})


async def _run_quietly(rest_config: RestConfig, documents: list[Document]) -> None:
    async with Client(rest_config) as client:
        runs = await check(client, documents, rest_config.namespace, replace=False)
        async with following(client, runs) as follower:
            await submit(client, runs, replace=False)
            while not all(step.state.finished for step in follower.describe()):
                await follower.next_change()


def _documents(name: str) -> list[Document]:
    _say(f"Running {FOLDER / name}")
    return read_manifests([str(FOLDER / name)])


@asynccontextmanager
async def _temporary_cluster(agents: int, data: Path | None = None) -> AsyncIterator[RestConfig]:
    from farshore.local import cluster

    folder = demo_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    async with locked(folder.with_name(".demo-run.lock")):
        await cluster.down(folder)  # Clean up after a demo that was killed.
        # A failed start stops its programs itself, and its logs are worth keeping.
        started = await cluster.up(folder, agents, _say, data=data)
        try:
            yield started.control_plane.rest_config
        finally:
            await cluster.down(folder)
