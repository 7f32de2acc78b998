"""`farshore why`. The cases share an operator, and run side by side."""

import asyncio
import json
from itertools import count

from farshore.domains.platform.api import KFDEF
from farshore.host.processes import free_ports
from farshore.kube.objects import Key
from farshore.runtime.election import LEASE
from farshore.runtime.liveness import DOMAIN_LABEL, NAMESPACE_ANNOTATION
from tests.domains.platform.repos import application
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, JOB, PROPLET, ROUND, TASK, task_spec
from tests.support.learning import federated_spec
from tests.support.waiting import eventually


async def no_device_fits(edge, cli):
    selector = {"matchLabels": {"site": "moon"}}
    await edge.job(
        "picky", [task_spec("a", propletSelector=selector), task_spec("b", dependsOn=["a"])]
    )
    await edge.kube.until(TASK, "picky-b", lambda task: task.status.conditions)
    await edge.kube.until_reason(TASK, "picky-a", "Scheduled", "NoPropletMatches")
    path, cause, advice = await cli.why("picky-b")
    assert path == ["task/picky-b", "task/picky-a"]
    assert cause == "No Proplet in this namespace has the labels site=moon"
    assert "propletSelector" in advice


async def device_offline(edge, cli):
    await edge.task("pinned", on="device-1")
    await edge.kube.until_reason(TASK, "pinned", "Scheduled", "PropletOffline")
    lines = (await cli.out("why", "pinned")).splitlines()
    assert lines[:3] == ["○ task/pinned  pending", "└─ ✘ proplet/device-1  Offline", ""]
    assert lines[3].startswith("Cause: The device device-1 is offline: ")
    assert lines[4].startswith("Next:  Start the agent")


async def dependency_failed(edge, cli):
    chain = [task_spec(name, dependsOn=[before]) for before, name in ("ab", "bc")]
    await edge.job("chain", [task_spec("a", guests.TRAP, on="agent-1"), *chain])
    await edge.ended("chain", JOB)
    path, cause, _ = await cli.why("task/chain-c")
    assert path == ["task/chain-c", "task/chain-b", "task/chain-a"]
    assert cause.startswith("The task chain-a failed on agent-1: ")
    assert "unreachable" in cause
    assert (await cli.why("chain"))[:2] == (["propellerjob/chain", "task/chain-a"], cause)


async def quorum_not_met_in_a_round(edge, cli):
    await edge.kube.create(FEDERATED_JOB, "pair", spec=federated_spec(["device-1"]))
    await edge.kube.until(
        ROUND, "round-1-pair", lambda round: any(each.message for each in round.status.participants)
    )
    path, cause, _ = await cli.why("pair")
    round = ["traininground/round-1-pair", "task/round-1-pair-device-1"]
    assert path == ["federatedjob/pair", *round, "proplet/device-1"]
    assert cause.startswith("Quorum not met: ")
    assert "The device device-1 is offline" in cause


async def participant_unknown(edge, cli):
    await edge.kube.create(FEDERATED_JOB, "typo", spec=federated_spec(["agent1"]))
    _, _, advice = await eventually(lambda: cli.why("typo"), lambda why: "named agent1" in why[1])
    assert advice.startswith("Correct the job's participants")


async def quorum_not_met_before_a_round(edge, cli):
    spec = federated_spec([], participantSelector={}, kOfN=2)
    await edge.kube.create(FEDERATED_JOB, "all", spec=spec)
    await edge.kube.until_reason(FEDERATED_JOB, "all", "Ready", "QuorumNotMet")
    path, cause, advice = await cli.why("all")
    assert path == ["federatedjob/all", "proplet/device-1"]
    assert cause == "Quorum not met: Fewer than 2 Proplets match and run. Not running: device-1"
    assert "kOfN" in advice


async def source_unreachable(edge, cli):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    repos = [{"name": "repo", "uri": f"http://{address}/repo.tar.gz"}]
    await edge.kube.create(KFDEF, "kf", spec={"repos": repos, "applications": [application("app")]})
    await edge.kube.until_reason(KFDEF, "kf", "Ready", "FetchFailed")
    path, cause, advice = await cli.why("kf")
    assert (path[0], address in cause, "uri" in advice) == ("kfdef/kf", True, True)


async def nothing_in_the_way(edge, cli):
    assert (await cli.out("why", "agent-1")).endswith("\nNothing is in the way.\n")


async def broker_down(edge, cli):
    edge.supervisor.stop("mosquitto")
    # Until the operator has noticed, it would assign the task, and send it on reconnecting.
    await eventually(
        lambda: edge.operator.metric("farshore_edge_broker_connected"), lambda up: not up
    )
    await edge.task("unsent")
    await edge.kube.until_reason(TASK, "unsent", "Scheduled", "BrokerUnavailable")
    path, cause, advice = await cli.why("unsent")
    assert (path, "Start the broker" in advice) == (["task/unsent"], True)
    assert cause.startswith("No connection to the broker")


async def operator_stopped(edge, cli):
    await asyncio.to_thread(edge.supervisor.stop, "operator")  # Its last write needs our proxy.
    path, cause, advice = await eventually(lambda: cli.why("agent-1"), lambda why: why[1])
    assert (path, "Start `farshore operator`" in advice) == (["proplet/agent-1"], True)
    assert cause.startswith("The operator of the edge domain has stopped")
    blocked = await cli("why", "pinned")
    assert "Cause: " in blocked.out
    assert cause in blocked.err
    printed = json.loads(await cli.out("why", "pinned", "-o", "json"))
    assert printed["warnings"] == {"OperatorStopped": cause}
    ended = await cli("why", "chain")
    assert cause not in ended.out + ended.err


async def test_it_finds_the_true_cause(edge, cli):
    await edge.start("--enable=edge,platform", "--status-leases")
    _, lost = await asyncio.gather(edge.agent(), edge.stock("device-1", will=True))
    lost.fall_silent()
    lost.drop()
    await edge.kube.until_phase(PROPLET, "device-1", "Offline")

    async with asyncio.TaskGroup() as cases:
        for case in (
            no_device_fits,
            device_offline,
            dependency_failed,
            quorum_not_met_in_a_round,
            quorum_not_met_before_a_round,
            participant_unknown,
            source_unreachable,
            nothing_in_the_way,
        ):
            cases.create_task(case(edge, cli))
    await operator_stopped(edge, cli)
    await edge.start()
    await broker_down(edge, cli)


async def test_a_lease_that_looks_old_counts_as_live_only_if_it_is_renewed(kube, cli):
    async def renew():
        for second in count():
            spec = {"holderIdentity": "a", "renewTime": f"2020-01-01T00:00:00.{second:06}Z"}
            metadata = {
                "labels": {DOMAIN_LABEL: "edge"},
                "annotations": {NAMESPACE_ANNOTATION: kube.namespace},
            }
            key = Key(kube.namespace, "slow-clock")
            await kube.client.apply(LEASE, LEASE.manifest(key, metadata=metadata, spec=spec))
            await asyncio.sleep(1)

    await kube.create(TASK, "new", spec=task_spec("new"))
    renewing = asyncio.create_task(renew())
    try:
        done = await cli("why", "new")
        assert (done.code, "has stopped" in done.out + done.err) == (0, False)
    finally:
        renewing.cancel()
    done = await cli("why", "new")
    assert "has stopped" in done.out + done.err
