"""What a driver says in its log."""

import asyncio
from functools import partial

import pytest
from aiohttp import web

from farshore.domains.federation.controllers.reports import (
    latest_report,
    read_reports,
    unheard_reports,
)
from farshore.domains.federation.plans.flower.report import read_report
from farshore.kube import config
from farshore.kube.client import Client
from farshore.kube.config import RestConfig, User
from farshore.kube.pods import POD, Pod
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.plan import NotReady
from tests.domains.federation.plans import a_learning
from tests.domains.platform.repos import Server
from tests.support.federation import (
    report_line,
    shared_spec,
)
from tests.support.plans import build


async def test_a_log_that_is_read_again_brings_only_its_news():
    heard = []

    async def news(*rounds):
        async def log():
            for each in rounds:
                yield report_line(round=each).encode()
                yield b"  the app's own words"

        return [read_report(None, line).round async for line in unheard_reports(log(), heard)]

    assert await news(1, 2, 1) == [1, 2, 1]
    assert await news(1, 2) == []
    assert await news(1, 2, 1, 3) == [3]
    assert await news(4) == [4], "the kubelet has rotated it"


@pytest.mark.parametrize(
    "line", [f"  {report_line(runId='1')}", report_line(round="x"), report_line()[:-1], "INFO: hi"]
)
def test_only_a_whole_report_at_the_start_of_a_line_is_heard(line):
    assert read_report(None, line.encode()) is None


async def test_a_new_operator_hears_what_was_said_before_it_plans():
    async def log(request):
        said = [report_line(round=1), report_line(round=2, waiting="for nodes")]
        return web.Response(text="\n".join(said))

    running = {"containerStatuses": [{"name": "driver", "state": {"running": {}}}]}
    pod = build(Pod, "fl-run", status=running)
    async with Server() as server, spawning() as spawn:
        server.handlers[POD.path(*pod.key, "log")] = log
        async with Client(RestConfig(config.Server(server.url), User())) as client:
            cluster, learning = Cluster(client, spawn), a_learning(shared_spec())
            woken = asyncio.Event()
            cluster.requeued.subscribe(lambda owner: woken.set())
            (start,) = latest_report(cluster.background, learning, pod).effects
            cluster.background.start(start, partial(read_reports, client))
            assert latest_report(cluster.background, learning, pod) == NotReady()
            await woken.wait()
            report = latest_report(cluster.background, learning, pod)
    assert (report.round, report.waiting) == (2, "for nodes")
