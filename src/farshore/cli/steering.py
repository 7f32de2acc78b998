"""The work of `farshore suspend`, `resume`, `retry` and `delete`."""

import asyncio
from collections.abc import Sequence

import click

from farshore.client.catalog import Found, find
from farshore.client.following import following
from farshore.client.steering import retry, suspend
from farshore.core.errors import printable
from farshore.kube.client import Client

_QUIET_SECONDS = 2


async def set_suspended(client: Client, words: Sequence[str], suspended: bool) -> None:
    for each in await find(client, words):
        await suspend(client, each, suspended)
        click.echo(f"{each} {'suspended' if suspended else 'resumed'}")


async def retry_all(client: Client, words: Sequence[str]) -> None:
    for each in await find(client, words):
        await retry(client, each)
        click.echo(f"{each} retried")


async def delete_all(client: Client, words: Sequence[str], wait: bool) -> None:
    lingering = []
    for each in await find(client, words):
        if await client.delete(each.view.kind, each.obj):
            lingering.append(each)
        else:
            click.echo(f"{each} deleted")
    for each in lingering:
        if wait:
            await _until_gone(client, each)
        click.echo(f"{each} {'deleted' if wait else 'is being deleted'}")


async def _until_gone(client: Client, found: Found) -> None:
    clock = asyncio.get_running_loop().time
    said, due = "", clock() + _QUIET_SECONDS
    async with following(client, [found]) as follower:
        while not follower.is_gone(found):
            if clock() >= due:
                why, due = await follower.explain(found), clock() + _QUIET_SECONDS
                if why.cause and why.cause != said:
                    said = why.cause
                    click.echo(printable(f"{found} waits: {why.cause}\n  {why.advice}"), err=True)
            await follower.next_change()
