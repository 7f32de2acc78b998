"""The work of `farshore get`."""

import shutil
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import click
from rich.text import Text

from farshore.cli.display import COLOURS, one_line, print_data, table
from farshore.client.catalog import Found, find, require_served, views_called
from farshore.client.following import describe, filled
from farshore.core.errors import FarshoreError
from farshore.formats.names import in_natural_order
from farshore.kube.client import Client
from farshore.kube.decoding import decode
from farshore.kube.errors import Forbidden
from farshore.kube.objects import Key, Manifest, Object
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.progress import Step, View

_Row = tuple[Found, Step]
_NARROWEST_DETAIL = 30


async def list_objects(
    client: Client, words: Sequence[str], everywhere: bool, selector: str, output: str | None
) -> None:
    is_list = not words or (len(words) == 1 and all(map(views_called, words[0].split(","))))
    if not is_list and (everywhere or selector):
        await require_served(client, words[0] if len(words) == 1 and "/" not in words[0] else "")
        raise FarshoreError("-A and -l go with a kind, and not with names")
    namespace = "" if everywhere else client.rest_config.namespace
    async with spawning() as spawn:
        cluster = Cluster(client, spawn, namespace)
        found = await _listed(cluster, words, selector) if is_list else await find(client, words)
        if output in ("json", "yaml"):
            items = await _stored(client, namespace, found, is_list)
            is_one = len(items) == 1 and not is_list
            print_data(
                items[0] if is_one else {"apiVersion": "v1", "kind": "List", "items": items}, output
            )
            return
        if output == "name":
            click.echo("".join(f"{each}\n" for each in found), nl=False)
            return
        kinds = {kind for each in found for kind in (each.view.kind, *each.view.reads)}
        await filled(map(cluster.cache, kinds), forgiving=True)
        rows = [(each, describe(each.view, each.obj, cluster)) for each in found]
    if not rows:
        where = f" in the namespace {namespace}" if namespace else ""
        click.echo(f"Nothing found{where}.", err=True)
    sections = list(dict.fromkeys(each.view.section for each in found))
    rows.sort(key=lambda row: sections.index(row[0].view.section))
    with_kind = len({each.view.kind.name for each in found}) > 1 or not words
    cut = sys.stdout.isatty() and output != "wide"
    tables = [
        _table(list(section), everywhere, with_kind, cut)
        for _, section in groupby(rows, lambda row: row[0].view.section)
    ]
    click.echo("\n".join(tables), nl=False)


async def _listed(cluster: Cluster, words: Sequence[str], selector: str) -> list[Found]:
    views: dict[object, View[Any]] = {}
    for word in words[0].split(",") if words else [""]:
        views |= {view.kind: view for view in await require_served(cluster.client, word)}
    caches = [cluster.cache(view.kind) for view in views.values()]
    await filled(caches, forgiving=True)
    refused = [cache for cache in caches if isinstance(cache.error, Forbidden)]
    if len(refused) == len(caches) and (error := refused[0].error):
        raise error
    if refused:
        kinds = ", ".join(cache.kind.plural for cache in refused)
        click.echo(f"warning: you may not list {kinds}", err=True)

    ours = {view.kind.name for view in views.values()}
    found = []
    for view, cache in zip(views.values(), caches, strict=True):
        objects = [obj for obj in cache if words or not (obj.owner and obj.owner.kind in ours)]
        if selector and cache not in refused:
            keys = {
                Key.of(each)
                for each in await _items(cluster.client, view, cluster.namespace, selector)
            }
            objects = [obj for obj in objects if obj.key in keys]
        found += [Found(view, obj) for obj in sorted(objects, key=_place)]
    return found


async def _items(
    client: Client, view: View[Any], namespace: str, selector: str = ""
) -> list[Manifest]:
    query = {"labelSelector": selector}
    reply = await client.transport.request("GET", view.kind.path(namespace), query)
    return decode(reply, Manifest)["items"] or []


async def _stored(
    client: Client, namespace: str, found: Sequence[Found], is_list: bool
) -> list[Manifest]:
    """Read the whole objects, since our models hold only some of their fields."""
    items = []
    for view, group in groupby(found, lambda each: each.view):
        if is_list:
            listed = {Key.of(each): each for each in await _items(client, view, namespace)}
            items += [listed[each.key] for each in group if each.key in listed]
        else:
            for each in group:
                reply = await client.transport.request("GET", view.kind.path(*each.key))
                items.append(decode(reply, Manifest))
    for item in items:
        item["metadata"].pop("managedFields", None)
    return items


def _table(rows: Sequence[_Row], with_namespace: bool, with_kind: bool, cut: bool) -> str:
    facts = list(dict.fromkeys(name for _, step in rows for name in step.facts))
    lines: list[list[str | Text]] = [
        ["NAMESPACE", "NAME", "STATUS", *map(str.upper, facts), "AGE", "DETAIL"]
    ]
    for each, step in rows:
        name = one_line(str(each) if with_kind else each.obj.name)
        phase = Text.assemble((one_line(step.phase), COLOURS[step.state] or ""))
        values = [one_line(step.facts.get(fact) or "-") for fact in facts]
        age = _age(each.obj.metadata.creation_timestamp)
        lines.append([each.key.namespace, name, phase, *values, age, Text(one_line(step.detail))])
    lines = [line[0 if with_namespace else 1 :] for line in lines]
    if cut:
        used = sum(max(map(len, column)) + 3 for column in list(zip(*lines, strict=True))[:-1])
        room = max(shutil.get_terminal_size().columns - used, _NARROWEST_DETAIL)
        for *_, detail in lines:
            if isinstance(detail, Text):
                detail.truncate(room, overflow="ellipsis")
    return table(lines) + "\n"


def _age(born: datetime | None) -> str:
    seconds = max((datetime.now(UTC) - born).total_seconds(), 0) if born else 0
    for unit, size in ("d", 86400), ("h", 3600), ("m", 60):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f}{unit}"
    return f"{seconds:.0f}s"


def _place(obj: Object) -> tuple[str, str]:
    return obj.namespace, in_natural_order(obj.name)
