"""The work of `farshore model push` and `farshore model list`."""

import click
import msgspec

from farshore.cli.display import one_line, print_data, table
from farshore.cli.progress_bar import progress_bar
from farshore.client import models
from farshore.core.content import format_size
from farshore.domains.edge.models.views import describe_version
from farshore.kube.client import Client
from farshore.models.references import Reference


async def push_version(client: Client, name: str, source: str) -> None:
    version = await models.push(client, name, source, progress_bar)
    click.echo(f"Pushed model/{name}@{version.version} ({format_size(version.size)})")


async def list_versions(client: Client, text: str, output: str | None) -> None:
    if text:
        found = [await models.read_model(client, Reference.require(text, "the name").name)]
    else:
        found = await models.list_models(client)
    versions = [(model.name, each) for model in found for each in model.status.versions]
    if output:
        print_data([{"name": name} | msgspec.to_builtins(each) for name, each in versions], output)
        return
    rows = [
        [
            f"{name}@{each.version}",
            format_size(each.size),
            each.digest[:19],
            f"{each.creation_time:%Y-%m-%d %H:%M}",
            one_line(describe_version(each)),
        ]
        for name, each in versions
    ]
    if rows:
        click.echo(table([["MODEL", "SIZE", "DIGEST", "CREATED (UTC)", "ORIGIN"], *rows]))
    else:
        click.echo(f"No versions in the namespace {client.rest_config.namespace}.", err=True)
