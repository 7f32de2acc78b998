"""Models, and the runs on devices that read and publish them."""

import json
import pickle
import zipfile
from asyncio import to_thread

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

import farshore
from farshore.artifacts.errors import Missing
from farshore.core.content import digest_of
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key
from farshore.ml import serialization
from farshore.models.api import MODEL
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, TASK
from tests.support.kube import Kube
from tests.support.learning import federated_spec, model_bytes
from tests.support.lifecycles import TRAINER
from tests.support.waiting import eventually


@pytest.fixture
def session(local, kube):
    return farshore.connect(namespace=kube.namespace, kubeconfig=local.control_plane.kubeconfig)


async def numbers(kube, *expected):
    await kube.until(
        MODEL, "net", lambda it: [e.version for e in it.status.versions] == [*expected]
    )


async def test_runs_wait_for_a_model_fix_its_version_and_publish_once_for_each_completion(
    edge, cli, tmp_path
):
    kube = edge.kube
    (tmp_path / "trainer.py").write_text(TRAINER)
    await edge.start_with_endpoint()
    await edge.agent("agent-1", "--trainer=trainer:train")
    spec = federated_spec(["agent-1"], modelRef="model/net", publish="net")
    await kube.create(FEDERATED_JOB, "net", spec=spec)
    await edge.task(module=guests.PRINT_STDIN, modelRef="model/net@1", broadcast=True)
    await kube.until_reason(FEDERATED_JOB, "net", "Ready", "WaitingForModel")
    await kube.until_reason(TASK, "task", "Scheduled", "WaitingForModel")
    assert (await cli.why("net"))[1] == "Waiting for model/net, which does not exist yet"

    np.savez(tmp_path / "first.npz", w=np.float32([10, 20]))
    assert "model/net@1" in (await cli("model", "push", "net", tmp_path / "first.npz")).out
    assert (await edge.ended("net", FEDERATED_JOB)).published == "net@2"
    assert '"w":{"dtype":"F32"' in (await edge.ended()).results["agent-1"]
    await kube.patch(FEDERATED_JOB, "net", {"spec": {"rounds": {"total": 2}}})
    job = await kube.until(FEDERATED_JOB, "net", lambda it: it.status.published == "net@3")
    assert (str(job.status.model), job.status.warnings) == ("net@1", ())

    first, _, last = json.loads((await cli("model", "list", "-o", "json")).out)
    assert (first["origin"], last["metrics"]) == (
        {"source": "an uploaded file"},
        {"trainLoss": 0.5},
    )
    code = job.status.participants[0].trainer_digest
    assert last["origin"] == {"run": "federatedjob/net", "parent": "net@1", "code": code}
    assert "from federatedjob/net, which started from net@1" in await cli.out("tree", "model/net")

    # Versions in use are spared, and the others outlive their job.
    await kube.patch(MODEL, "net", {"spec": {"historyLimit": 1}})
    await numbers(kube, 1, 3)
    assert "a run or a rollout names it" in (await cli("model", "delete", "net@1")).err
    for kind, name in (FEDERATED_JOB, "net"), (TASK, "task"):
        await kube.delete(kind, name)
    await numbers(kube, 3)
    await eventually(lambda: not list(tmp_path.glob(f"payloads/v1/*/{job.uid}/*")))
    await cli("model", "get", "net", "-o", tmp_path / "out")
    assert serialization.load((tmp_path / "out").read_bytes())["w"].tolist() == [13, 23]
    assert "has no version 2; it has 3" in (await cli("model", "get", "net@2")).err


async def test_the_python_api_and_what_is_not_a_model(edge, session, tmp_path):
    await edge.start_with_endpoint()
    (path := tmp_path / "a.json").write_text('{"w": [1, 2]}')
    first, second = [await to_thread(session.push_model, "net", path) for _ in range(2)]
    assert (str(second), second.digest) == ("model/net@2", first.digest)
    assert (await to_thread(session.get_model, first))["w"].tolist() == [1, 2]
    await to_thread(session.delete_model, second)
    assert await to_thread(session.models) == [first]
    assert (await to_thread(session.push_model, "net", path)).version == 3

    with zipfile.ZipFile(tmp_path / "a.pt", "w") as archive:
        archive.writestr("a/data.pkl", pickle.dumps({}))
    for name, source, cause in (
        ("net", tmp_path / "a.pt", "Convert it with safetensors"),
        ("Net", path, "must be a Model's name"),
        ("net", "hf://../etc", "not of the form"),
    ):
        with pytest.raises(farshore.FarshoreError, match=cause):
            await to_thread(session.push_model, name, source)
    causes = {
        (tmp_path / "a.pt").read_bytes(): "it is a pickle",
        model_bytes(w=[1]).replace(np.float32(1).tobytes(), np.float32("nan").tobytes()): "a NaN",
        b"weights": "it is not safetensors, npz or JSON",
    }
    for content, cause in causes.items():
        await edge.kube.patch(MODEL, "net", {"spec": {"source": await edge.upload(content)}})
        await edge.kube.until(MODEL, "net", lambda it, c=cause: c in str(it.status.conditions))
    await numbers(edge.kube, 1, 3)


async def test_a_model_comes_from_the_hub_under_the_rules_for_addresses(edge, cli):
    index = json.dumps({"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}})
    files = {
        "/team/whole/resolve/v1/model.safetensors": model_bytes(w=[1]),
        "/team/split/resolve/main/model.safetensors.index.json": index.encode(),
        "/team/split/resolve/main/one.safetensors": model_bytes(a=[1]),
        "/team/split/resolve/main/two.safetensors": model_bytes(b=[2]),
    }

    async def answer(request):
        if "moved" in request.path:
            raise web.HTTPFound(f"http://localhost:{server.port}/")
        return web.Response(
            body=files.get(request.path), status=200 if request.path in files else 404
        )

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        hub = f"--hf-endpoint=http://127.0.0.1:{server.port}"
        await edge.start_with_endpoint(hub, "--module-source=127.0.0.1")
        await edge.kube.create(MODEL, "net", spec={"source": "hf://team/whole@v1"})
        for repo, cause in ("none", "no such repository"), ("moved", "--module-source"):
            assert cause in (await cli("model", "push", "net", f"hf://team/{repo}")).err
        assert "net@2" in (await cli("model", "push", "net", "hf://team/split")).out
    whole, split = (await edge.kube.get(MODEL, "net")).status.versions
    assert (whole.origin.source, whole.digest) == (
        "hf://team/whole@v1",
        digest_of(model_bytes(w=[1])),
    )
    assert await edge.download(str(split.ref)) == model_bytes(a=[1], b=[2])


async def test_a_digest_opens_nothing_in_another_namespace(edge):
    await edge.start_with_endpoint()
    await edge.kube.create(MODEL, "net", spec={"source": await edge.upload(model_bytes(w=[1]))})
    ref = str((await edge.kube.until(MODEL, "net", lambda it: it.status.latest)).find(1).ref)

    other = edge.kube = Kube(edge.kube.client, f"{edge.kube.namespace}-other")
    await other.client.create(NAMESPACE, NAMESPACE.manifest(Key("", other.namespace)))
    edge.operator.kill()
    await edge.start(f"--namespace={other.namespace}")
    await other.create(MODEL, "net", spec={"source": ref})
    await other.until_reason(MODEL, "net", "Blocked", "ImportFailed")
    with pytest.raises(Missing):
        await edge.download(ref)
