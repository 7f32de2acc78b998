"""python -m benchmarks [WORK...]; docs/performance.md has the method."""

import asyncio
import gc
import statistics

import click

from benchmarks import edge, soak, training
from benchmarks.rig import new_rig

# For each scale, how many rounds.
WORKS = {
    edge.tasks: {1: 5, 10: 3},
    edge.chain: {1: 5, 10: 3},
    edge.job: {1: 5, 10: 3},
    edge.idle: {1: 1, 10: 1},
    training.replicas: {1: 15, 10: 3},
    edge.large: {1: 1},
    edge.agent: {1: 3},
    soak.soak: {1: 1},
}
NAMES = {work.__name__: work for work in WORKS}


async def medians(work, scale, rounds):
    async with new_rig() as rig:
        if rounds > 1:
            await work(rig, 1)  # The API server builds much on first use.
        figures = [await work(rig, scale) for _ in range(rounds)]
    return {name: [each[name] for each in figures] for name in figures[0]}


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
        columns = [asyncio.run(medians(work, each, rounds)) for each, rounds in sizes.items()]
        click.echo(f"\n{work.__name__:40}" + "".join(f"{f'x{each}':24}" for each in sizes))
        for name in columns[0] if columns else ():
            click.echo(f"  {name:38}" + "".join(f"{shown(each[name]):24}" for each in columns))


main()
