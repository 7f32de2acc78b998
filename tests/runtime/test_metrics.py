import ssl

import aiohttp

from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.host.certificates import issue, new_authority
from farshore.install.objects import cluster_role_binding, rules
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, SERVICE_ACCOUNT
from farshore.kube.objects import Key
from farshore.runtime.settings import METRICS_AUTH_RULES
from tests.domains.machines.test_controllers import SET
from tests.support.edge import TASK
from tests.support.tools import kubectl
from tests.support.waiting import eventually


async def grant(kube, name, granted, subject):
    name = f"{kube.namespace}-{name}"
    await kube.client.create(CLUSTER_ROLE, CLUSTER_ROLE.manifest(Key("", name), rules=granted))
    await kube.client.create(CLUSTER_ROLE_BINDING, cluster_role_binding(name, subject))


async def test_objects_are_counted_by_phase_and_condition_until_they_go(edge):
    await edge.task()
    await edge.kube.create(MACHINE_SET, "set", spec=SET | {"replicas": 2})
    await edge.kube.create(HEALTH_CHECK, "check", spec={"maxUnhealthy": 0})
    await edge.start("--enable=edge,machines")
    here = f'object_namespace="{edge.kube.namespace}"'
    named = f'namespace="{edge.kube.namespace}"'
    expected = {
        f'farshore_objects{{kind="Task",{here},phase="pending"': 1,
        f'farshore_conditions{{kind="Task",{here},reason="NoPropletMatches",status="False"': 1,
        "mapi_machine_items": 2,
        f'mapi_machine_set_status_replicas{{name="set",{named}': 2,
        f'mapi_machinehealthcheck_nodes_covered{{name="check",{named}': 2,
    }
    for series, count in expected.items():
        await edge.operator.until_metric(series, count)

    await edge.kube.delete(TASK, "task")
    await eventually(lambda: edge.operator.metric('farshore_objects{kind="Task"'), lambda n: n == 0)


async def test_secure_metrics_need_tls_and_kubernetes_leave(local, kube, operator, tmp_path):
    authority = new_authority("test")
    issue(authority, "metrics", hosts=["127.0.0.1"]).save(tmp_path, "tls")
    await grant(
        kube, "guard", rules(METRICS_AUTH_RULES), {"kind": "User", "name": "farshore-operator"}
    )
    reader = {"kind": "ServiceAccount", "namespace": kube.namespace, "name": "reader"}
    await grant(kube, "reader", [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}], reader)
    await operator.start("--metrics-secure", f"--metrics-cert-path={tmp_path}")

    async def token(account):
        await kube.create(SERVICE_ACCOUNT, account)
        return (await kubectl(local, "-n", kube.namespace, "create", "token", account)).out.strip()

    assert await operator.probe("/metrics") == (0, ""), "plain HTTP gets no answer"
    tokens = {"": 401, "made-up": 401, await token("stranger"): 403, await token("reader"): 200}
    tls = ssl.create_default_context(cadata=authority.certificate.decode())
    async with aiohttp.ClientSession(f"https://127.0.0.1:{operator.metrics_port}") as session:
        for text, status in tokens.items():
            headers = {"Authorization": f"Bearer {text}"} if text else {}
            async with session.get("/metrics", headers=headers, ssl=tls) as response:
                assert response.status == status
                assert ("workqueue_depth" in await response.text()) == (status == 200)
            assert not text or text not in operator.log
