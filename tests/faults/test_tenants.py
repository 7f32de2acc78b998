"""What one tenant writes reaches no other namespace, and its secrets are echoed nowhere."""

import base64
import json

import pytest

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.core.content import digest_of
from farshore.domains import NAMES
from farshore.domains.platform.api import KFDEF
from farshore.kube.kinds import EVENT, NAMESPACE, SECRET
from farshore.kube.objects import Key
from tests.domains.platform.repos import application
from tests.support import guests
from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK, proplet_spec
from tests.support.kube import Kube
from tests.support.waiting import eventually

MARK = "hunter2-marked"


async def kfdef_refusal(kube, name, uri="http://127.0.0.1:1/a.tar.gz", repo=None, **fields):
    repos = [{"name": "repo", "uri": uri} | (repo or {})]
    spec = {"repos": repos, "applications": [application("app")]} | fields
    await kube.create(KFDEF, name, spec=spec)

    def is_refused(kfdef):
        return (found := kfdef.status.condition("Degraded")) and found.status == "True"

    return (await kube.until(KFDEF, name, is_refused)).status.condition("Degraded").message


@pytest.fixture
async def everything(edge):
    names = ",".join(NAMES)
    await edge.start_with_endpoint(f"--enable={names}", "--log-level=debug")
    await edge.stock()
    return edge


async def test_no_reference_leads_into_another_namespace(everything, proxy):
    edge, kube = everything, everything.kube
    other = Kube(kube.client, f"{kube.namespace}-other")
    await kube.client.create(NAMESPACE, NAMESPACE.manifest(Key("", other.namespace)))
    await other.create(SECRET, "theirs", stringData={"value": MARK})
    await other.create(PROPLET, "theirs", spec=proplet_spec("theirs"))
    ref = Ref(UPLOADED, digest_of(guests.ADD))
    stored = edge.supervisor.folder / "payloads/v1" / other.namespace / ref.owner
    stored.mkdir(parents=True)
    (stored / ref.digest.replace(":", "-")).write_bytes(guests.ADD)

    await edge.task("payload", imageUrl=str(ref))
    assert (await edge.ended("payload")).condition("Completed").reason == "PayloadMissing"
    await edge.task("device", on="theirs")
    await kube.until_reason(TASK, "device", "Scheduled", "NoPropletMatches")
    paths = ["theirs", f"{other.namespace}/theirs", f"../../{other.namespace}/secrets/theirs"]
    for number, path in enumerate(paths):
        named = {"name": path}
        await edge.task(f"pull-{number}", imageUrl="127.0.0.1:1/a", imagePullSecrets=[named])
        assert (await edge.ended(f"pull-{number}")).phase == "failed"
        assert "Secret" in await kfdef_refusal(kube, f"repo-{number}", repo={"secretRef": named})
        await kfdef_refusal(kube, f"cluster-{number}", kubeConfig={"secretRef": named})

    reads = [each for each in proxy.requests if "theirs" in each.path]
    assert reads
    assert all(each.status != 200 for each in reads)
    assert all(each.path.startswith(SECRET.path(kube.namespace)) for each in reads)


async def test_no_secret_is_echoed(everything, local):
    edge, kube = everything, everything.kube
    broken = f'{{"auths": {{"127.0.0.1:1": {{"password": "{MARK}"'
    kubeconfig = f"users: [{{name: a, user: {{token: {MARK}}}]"
    data = {".dockerconfigjson": broken, "value": kubeconfig, "bearerToken": f"{MARK}\n\0"}
    await kube.create(SECRET, "broken", stringData=data)
    named, address = {"name": "broken"}, f"http://user:{MARK}@127.0.0.1:1/a.tar.gz?sign={MARK}"

    spec = proplet_spec("inline", type="k8s", k8s={"image": "agent"}, resources={"cpu": "-1"})
    spec["connectionConfig"]["apiKey"] = MARK
    await kube.create(PROPLET, "inline", spec=spec)
    await edge.task("address", imageUrl=address)
    await edge.task("unreadable", imageUrl=f"http://user:{MARK}@[::1]:@/?{MARK}")
    await edge.task("login", imageUrl="127.0.0.1:1/a", imagePullSecrets=[named])
    await kfdef_refusal(kube, "address", address)
    await kfdef_refusal(kube, "login", repo={"secretRef": named})
    await kfdef_refusal(kube, "cluster", kubeConfig={"secretRef": named})
    await eventually(lambda: kube.list(TASK), lambda all: all and all[0].status.phase.ended)
    for name in ("unreadable", "login"):
        await edge.ended(name)

    objects = [obj for kind in (PROPLET, TASK, KFDEF) for obj in (await kube.raw(kind))["items"]]
    said = [json.dumps([obj["status"] for obj in objects]), json.dumps(await kube.raw(EVENT))]
    said += [edge.operator.log, (await edge.operator.probe("/metrics"))[1]]
    for command in (["get"], ["why", "task/address"], ["why", "kfdef/address"], ["tree", "inline"]):
        done = await farshore(
            *command, "-n", kube.namespace, KUBECONFIG=local.control_plane.kubeconfig
        )
        assert done.out, done.err
        said += [done.out, done.err]
    # In base64, the text depends on where in a group of three bytes it starts.
    forms = [MARK, *(base64.b64encode(MARK[n : n + 9].encode()).decode() for n in range(3))]
    assert not [text for text in said if any(form in text for form in forms)]
