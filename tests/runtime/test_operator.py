"""`farshore operator` as a process."""

import asyncio
import json
import socket

from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK
from tests.support.operator import OperatorProcess
from tests.support.proxy import after, refuse
from tests.support.waiting import eventually


async def test_it_is_ready_and_plans_only_once_its_caches_are_filled(edge, proxy):
    await edge.proplet("idle")
    await edge.task()
    go = asyncio.Event()
    proxy.spoil(lambda request: request.path.endswith("/proplets"), after(go.wait))
    edge.operator.launch()

    waiting = (503, "Proplet: not listed yet")
    await eventually(lambda: edge.operator.probe("/readyz"), lambda answer: answer == waiting)
    assert await edge.operator.probe("/healthz") == (200, "ok")
    assert proxy.writes() == []
    go.set()
    await eventually(edge.operator.is_ready)
    await edge.kube.until_reason(TASK, "task", "Scheduled", "PropletOffline")


async def test_a_missing_crd_holds_up_only_its_own_controller(edge, proxy):
    proxy.spoil(lambda request: "propellerjobs" in request.path, refuse(404), times=None)
    await edge.start()
    await edge.agent()
    await edge.task()
    assert (await edge.ended()).results == "42"


async def test_with_no_crd_at_all_it_is_not_ready_and_says_what_to_do(operator, proxy):
    proxy.spoil(lambda request: True, refuse(404), times=None)
    operator.launch()
    status, _ = await eventually(
        lambda: operator.probe("/readyz"), lambda answer: "farshore crds" in answer[1]
    )
    assert status == 503


async def test_it_takes_upstreams_flags_logs_json_and_stops_cleanly(edge):
    key = edge.operator.env.pop("FARSHORE_API_KEY").strip()
    await edge.start(
        *("--client-key", key, "--mqtt-qos", "2", "--zap-devel", "--enable-http2=false"),
        *("--leader-elect=false", "--liveliness-interval=5s", "--log-level=debug"),
    )
    await edge.stock()
    _, metrics = await edge.operator.probe("/metrics")
    for series in (
        'controller_runtime_reconcile_total{controller="proplet",result="success"}',
        'controller_runtime_reconcile_errors_total{controller="task"}',
        'controller_runtime_reconcile_time_seconds_count{controller="proplet"}',
        'workqueue_depth{controller="task",name="task"}',
        'rest_client_requests_total{code="200"',
    ):
        assert series in metrics

    process = edge.operator.process
    process.terminate()
    assert await asyncio.to_thread(process.wait, 30) == 0
    lines = [json.loads(line) for line in edge.operator.log.splitlines()]
    ignored = {line["flag"] for line in lines if "flag" in line}
    assert ignored == {"--mqtt-qos", "--zap-devel", "--enable-http2"}
    assert key not in edge.operator.log


async def test_a_standby_is_ready_but_leaves_the_broker_to_the_leader(edge, proxy):
    await edge.start("--leader-elect")
    standby = OperatorProcess(edge.supervisor, proxy.kubeconfig, edge.kube.namespace, "standby")
    standby.env = edge.operator.env
    await standby.start(*edge.operator.flags)
    assert await standby.metric("farshore_edge_broker_connected") == 0

    edge.operator.process.terminate()
    await standby.until_metric("farshore_edge_broker_connected", 1)
    await edge.agent()
    assert (await edge.kube.get(PROPLET, "agent-1")).status.alive


async def test_what_keeps_it_from_starting_is_named(local):
    quiet = ["--metrics-bind-address=0", "--health-probe-bind-address=0"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "--enable=edge,orbit": "there is no domain 'orbit'",
            "--mqtt-address=http://127.0.0.1": "the tenant id must be set",
            "--last-seen-threshold=soon": "'soon' is not a duration",
            "--kubeconfig=/no/such/file": "cannot read the kubeconfig /no/such/file",
            f"--metrics-bind-address=127.0.0.1:{taken.getsockname()[1]}": "cannot serve metrics",
        }
        for flag, cause in cases.items():
            done = await farshore("operator", *quiet, flag, KUBECONFIG=local.operator_kubeconfig)
            assert done.code != 0
            assert cause in done.err
