"""`farshore operator --dry-run`."""

from collections.abc import Sequence
from typing import Any

import click

from farshore.core.errors import printable
from farshore.kube.client import Client
from farshore.kube.config import find_config
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.domain import Domain
from farshore.runtime.dry_run import PlannedChange, dry_run
from farshore.runtime.progress import State
from farshore.runtime.settings import OperatorSettings

_HEADINGS = ("Jobs that would end now", "Jobs that would be deleted now", "Other writes")
_ENDS, _DELETIONS, _OTHERS = _HEADINGS


async def print_planned_changes(
    settings: OperatorSettings, domains: Sequence[tuple[Domain[Any], object]]
) -> None:
    sections: dict[str, list[list[str]]] = {heading: [] for heading in _HEADINGS}
    async with Client(find_config(settings.kubeconfig, settings.context)) as client:
        client.transport.read_only = True
        for domain, domain_settings in domains:
            async with spawning() as spawn:
                cluster = Cluster(client, spawn, settings.namespace)
                async for intent in dry_run(cluster, domain.start(cluster, domain_settings)):
                    heading, why = _judge(intent, domain, cluster)
                    title = f"  {intent.kind.name} {intent.before.key}{why}"
                    sections[heading].append([title, *(f"    {each}" for each in intent.writes)])
    for heading, entries in sections.items():
        click.echo(f"{heading}: {len(entries) or 'none'}")
        for entry in sorted(entries):
            click.echo("\n".join(printable(line).replace("\n", " ") for line in entry))
    click.echo("Nothing was written.")


def _judge(intent: PlannedChange, domain: Domain[Any], cluster: Cluster) -> tuple[str, str]:
    for runnable in domain.runnables:
        if runnable.kind == intent.kind:
            before = runnable.describe(intent.before, cluster)
            after = runnable.describe(intent.after, cluster)
            if after.state.finished and not before.state.finished:
                cause = f": {after.detail}" if after.state is State.FAILED else ""
                return _ENDS, f" ({after.phase}{cause})"
    return _DELETIONS if intent.deleted else _OTHERS, ""
