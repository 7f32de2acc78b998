"""`farshore diff`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.failures import explained
from farshore.cli.options import options_for, settings_from
from farshore.client.manifests import Document
from farshore.core.errors import FarshoreError, printable
from farshore.domains.platform.api import KFDEF, KfDef
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.objects import without_nulls


@click.command(params=options_for(PlatformSettings))
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@cluster_options
def diff(
    files: tuple[str, ...],
    namespace: str | None,
    kubeconfig: Path | None,
    context: str,
    **values: Any,
) -> None:
    """Show what applying the KfDefs in FILE would change. Nothing is written.

    Exits 0 if nothing would change, 1 if something would, and 2 on an error. Give it the
    operator's flags for the operator's result. The cluster is chosen as by `farshore run`.
    """
    from farshore.cli.running import run_to_end
    from farshore.client.manifests import read_manifests

    try:
        with explained():
            settings = settings_from(PlatformSettings, values)
            documents = read_manifests(files)
            rest_config = chosen_cluster(namespace, kubeconfig, context)
            kfdefs = kfdefs_among(documents, rest_config.namespace)
            differs = run_to_end(show_changes(rest_config, kfdefs, settings))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    sys.exit(1 if differs else 0)


_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def kfdefs_among(documents: Sequence[Document], namespace: str) -> list[KfDef]:
    kfdefs = []
    for document in documents:
        manifest = document.manifest
        if manifest["kind"] == KFDEF.name and manifest["apiVersion"].startswith(f"{KFDEF.group}/"):
            given = manifest["metadata"]
            metadata = {"name": given["name"], "namespace": given.get("namespace") or namespace}
            spec = without_nulls(manifest.get("spec") or {})
            try:
                kfdefs.append(msgspec.convert({"metadata": metadata, "spec": spec}, KfDef))
            except msgspec.ValidationError as error:
                raise FarshoreError(f"{document.source}: {error}") from None
            if unknown := _unknown(spec, kfdefs[-1].spec, "spec"):
                raise FarshoreError(f"{document.source}: a KfDef has no field {unknown}")
    if not kfdefs:
        raise FarshoreError("there is no KfDef among the manifests")
    return kfdefs


def _unknown(given: Any, read: object, path: str) -> str:
    """Find the first unknown field, since a misspelt one would make the diff misleading."""
    parts: list[tuple[Any, object, str]] = []
    if isinstance(read, tuple):
        parts = [(given[index], each, f"{path}[{index}]") for index, each in enumerate(read)]
    elif isinstance(read, msgspec.Struct):
        names = dict(zip(read.__struct_encode_fields__, read.__struct_fields__, strict=True))
        if extra := [key for key in given if key not in names]:
            return f"{path}.{extra[0]}"
        parts = [(given[key], getattr(read, names[key]), f"{path}.{key}") for key in given]
    return next(filter(None, (_unknown(*part) for part in parts)), "")


async def show_changes(
    rest_config: RestConfig, kfdefs: Sequence[KfDef], settings: PlatformSettings
) -> bool:
    from farshore.domains.platform.diff import changes_for

    differs = False
    async with Client(rest_config) as client:
        for kfdef in kfdefs:
            changes, warnings = await changes_for(kfdef, client, settings)
            for warning in warnings:
                click.echo(printable(f"warning: {warning}"), err=True)
            for change in changes:
                click.secho(printable(f"{change.action} {change.ref}"), bold=True)
                for line in printable(change.detail).splitlines():
                    click.secho(f"    {line}", fg=_COLOURS.get(line[:1]))
            counts = Counter(change.action for change in changes)
            summary = ", ".join(f"{action} {count}" for action, count in counts.items())
            click.echo(printable(f"KfDef {kfdef.key}: {summary or 'no changes'}"))
            differs |= bool(changes)
    return differs
