"""Models into and out of real pods, in a restricted namespace."""

import asyncio
import json

import pytest

from farshore.domains.training.api.runtime import RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.kube.kinds import NAMESPACE, SERVICE_ACCOUNT
from farshore.kube.pods import POD
from farshore.local.nodes import FARSHORE_IMAGE, OPERATOR_FLAGS
from farshore.ml import serialization
from farshore.models.api import MODEL
from tests.support.node import endpoint_for_pods, local, on_node  # noqa: F401
from tests.support.training import KINDS, job_spec, replicas, until_state
from tests.support.trainjob import RESTRICTED, replicated, runtime_spec, until_train_job

pytestmark = on_node

PYTORCH = KINDS["PyTorchJob"]
DOUBLE = """
umask 077; cd "$(dirname "$FARSHORE_MODEL_OUTPUT")"; test ! -e /farshore-model/claim
tail -c +9 "$FARSHORE_MODEL" | grep -q '"w"'
echo '{"w": [2, 4]}' > "$FARSHORE_MODEL_OUTPUT"; echo '{"loss": 0.5, "note": "a"}' > metrics.json
"""


def container(script):
    given = {"securityContext": RESTRICTED | {"runAsUser": 4321}}
    return {"image": FARSHORE_IMAGE, "command": ["sh", "-ec", script]} | given


@pytest.fixture
async def started(local, kube, operator, supervisor):  # noqa: F811
    restricted = {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    await kube.patch(NAMESPACE, kube.namespace, {"metadata": restricted})
    await kube.until(SERVICE_ACCOUNT, "default", bool)
    flags = [*OPERATOR_FLAGS, *endpoint_for_pods(local, supervisor)]
    await operator.start("--enable=edge,training", *flags)


@pytest.mark.usefixtures("started")
async def test_jobs_read_and_publish_and_fail_without_a_model(kube, cli, tmp_path):
    async def submit(name, script, **annotations):
        metadata = {"annotations": {f"farshore.dev/{k}": v for k, v in annotations.items()}}
        spec = job_spec(PYTORCH, Master=replicas(PYTORCH, 1, "Never", **container(script)))
        await kube.create(PYTORCH.kind, name, metadata=metadata, spec=spec)

    await submit("good", DOUBLE, model="model/first", publish="second")
    await submit("silent", "true", publish="never")
    await submit("broken", DOUBLE + "exit 3", model="first", publish="never")
    await kube.create(RUNTIME, "j", spec=runtime_spec(replicated(container=container(DOUBLE))))
    paths = {"model-path": "/in/start.safetensors", "publish-path": "/out/end.json"}
    wishes = {"model": "model/second@1", "publish": "third"} | paths
    metadata = {"annotations": {f"farshore.dev/{k}": v for k, v in wishes.items()}}
    spec = {"runtimeRef": {"name": "j", "kind": RUNTIME.name}}
    await kube.create(TRAIN_JOB, "j", metadata=metadata, spec=spec)
    await kube.until_reason(PYTORCH.kind, "good", "Blocked", "WaitingForModel")
    assert (await cli.why("good"))[1] == "Waiting for model/first, which does not exist yet"
    assert not await kube.get(POD, "good-master-0")

    (tmp_path / "first.json").write_text(json.dumps({"w": [1, 2]}))
    await cli("model", "push", "first", tmp_path / "first.json")
    await until_train_job(kube, "Complete")
    (version,) = (await kube.get(MODEL, "third")).status.versions
    about = version.origin.run, version.origin.parent, version.metrics
    assert about == ("trainjob/j", "second@1", {"loss": 0.5})
    await cli("model", "get", "third", "-o", tmp_path / "third")
    assert serialization.load((tmp_path / "third").read_bytes())["w"].tolist() == [2, 4]

    ends = (until_state(kube, PYTORCH.kind, name, "Failed") for name in ("silent", "broken"))
    silent, broken = (job.status.verdict.message for job in await asyncio.gather(*ends))
    assert "cannot read /farshore-model/output/model.safetensors" in silent
    assert "exited with code 3" in broken
    await kube.until(POD, "broken-master-0", lambda pod: pod.ended)
    assert not await kube.get(MODEL, "never")
