"""`farshore demo`."""

import sys

import click

from farshore.core.errors import require_extra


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
    from farshore.cli.demo_runs import count_primes, learn_digits
    from farshore.cli.running import run_to_end

    sys.exit(0 if run_to_end(learn_digits() if name == "digits" else count_primes()) else 1)
