"""python -m benchmarks [WORK...]; docs/performance.md has the method."""

import asyncio
import gc
import statistics
from contextlib import AsyncExitStack

import click

from benchmarks import edge, fairness, fleets, learning, soak, training
from benchmarks.rig import new_rig

# For each scale, how many rounds.
WORKS = {
    edge.tasks: {1: 5, 10: 3},
    edge.chain: {1: 5, 10: 3},
    edge.job: {1: 5, 10: 3},
    edge.idle: {1: 3, 10: 1},
    training.replicas: {1: 15, 10: 3},
    fairness.fair_tasks: {1: 3},
    fairness.fair_replicas: {1: 3},
    edge.large: {1: 1},
    edge.agent: {1: 3},
    learning.large_round: {1: 1},
    learning.small_round: {1: 1},
    learning.flower_app: {1: 1},
    learning.secure_round: {1: 1},
    learning.huge_round: {1: 1},
    learning.traffic: {1: 1},
    fleets.round_writes: {1: 1},
    fleets.ten_thousand: {1: 1},
    fleets.stragglers: {1: 1},
    soak.soak: {1: 1},
}
NAMES = {work.__name__: work for work in WORKS}


async def measure(work, sizes):
    """Each size's rounds. The sizes take turns, so that the host's drift falls on both alike."""
    async with AsyncExitStack() as stack:
        # One each, or the smaller size would work among the larger one's objects.
        rigs = {scale: await stack.enter_async_context(new_rig()) for scale in sizes}
        for scale, rounds in sizes.items():
            if rounds > 1 and work is not edge.idle:
                await work(rigs[scale], 1)  # The API server builds much on first use.
        turns = sorted(((i + 0.5) / n, scale) for scale, n in sizes.items() for i in range(n))
        figures = {scale: [] for scale in sizes}
        for _, scale in turns:
            figures[scale].append(await work(rigs[scale], scale))
    return list(figures.values())


def shown(values):
    median, low, high = (f"{pick(values):.3g}" for pick in (statistics.median, min, max))
    return median if low == high else f"{median} ({low}-{high})"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(NAMES)))
@click.option("--scale", type=click.Choice(["1", "10"]), help="Only at this size.")
def main(names, scale):
    """Print each figure's median and range. With no names, run all but the soak."""
    gc.set_threshold(10_000, 20, 100)  # As the operator does, so that the floor has no handicap.
    for work in (NAMES[name] for name in names or NAMES if names or name != "soak"):
        sizes = {each: n for each, n in WORKS[work].items() if scale in (None, str(each))}
        columns = asyncio.run(measure(work, sizes))
        click.echo(f"\n{work.__name__:40}" + "".join(f"{f'x{each}':24}" for each in sizes))
        for name in columns[0][0] if columns else ():
            cells = (shown([each[name] for each in rounds]) for rounds in columns)
            click.echo(f"  {name:38}" + "".join(f"{cell:24}" for cell in cells))


main()
