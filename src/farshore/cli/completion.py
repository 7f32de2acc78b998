"""Completes commands, kinds and names, for shells and for kubectl."""

import sys
from contextlib import suppress

import click
from click.shell_completion import ShellComplete, get_completion_class

from farshore.cli.clusters import AS_PLUGIN, chosen_cluster
from farshore.core.errors import FarshoreError

_PATIENCE_SECONDS = 3
_WITH_FILES, _NO_FILES = ":0", ":4"  # These are Cobra's directives to the shell.


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and names.

    \b
    bash, zsh:  eval "$(farshore completion bash)"
    fish:       farshore completion fish | source
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(ctx.find_root().command, {}, "farshore", "_FARSHORE_COMPLETE").source())


def complete_for_kubectl() -> None:
    """Print completions for kubectl, which passes the words so far. The last is unfinished."""
    from farshore.cli import main

    *words, unfinished = sys.argv[1:] or [""]
    items = ShellComplete(main, {}, AS_PLUGIN, "").get_completions(words, unfinished)
    for item in items:
        if item.type == "plain":
            click.echo(item.value)
    click.echo(_WITH_FILES if any(item.type != "plain" for item in items) else _NO_FILES)


def complete_objects(ctx: click.Context, param: click.Parameter, unfinished: str) -> list[str]:
    import asyncio

    from farshore.client.catalog import VIEWS, kind_words, served, views_called
    from farshore.kube.client import Client

    earlier = ctx.params.get("words") or ctx.args
    word, slash, _ = unfinished.rpartition("/")
    views = views_called(word) if slash else earlier and views_called(earlier[0])

    async def names() -> list[str]:
        with ctx.scope(cleanup=False):
            given = ctx.params
            rest_config = chosen_cluster(
                given["namespace"], given["kubeconfig"], given["context"] or ""
            )
        async with asyncio.timeout(_PATIENCE_SECONDS), Client(rest_config) as client:
            kinds = [view.kind for view in await served(client, views or VIEWS)]
            lists = await asyncio.gather(*(client.find(k, rest_config.namespace) for k in kinds))
        return [word + slash + obj.name for each in lists for obj in each if views or not obj.owner]

    candidates = kind_words() if ctx.command.name == "get" and not (views or earlier) else []
    with suppress(FarshoreError, OSError):  # An error must not be printed into the user's prompt.
        candidates = candidates or asyncio.run(names())
    return sorted({each for each in candidates if each.startswith(unfinished)})
