import gzip
import json
from dataclasses import replace

import pytest
import yaml

from farshore.domains.training.domain import DOMAIN
from farshore.domains.training.plans.frameworks import PyTorch
from farshore.install.pod_schema import derive
from farshore.kube.errors import ApiError, Invalid
from farshore.kube.kinds import CRD
from farshore.runtime.crd import ANYTHING, POD_SCHEMAS, Definition
from tests.support.training import job_spec, replicas
from tests.support.upstream import UPSTREAM, narrower_than, needs_upstream
from tests.support.waiting import eventually


def their_crd(folder, kind):
    packed = UPSTREAM / f"{folder}/crds/{kind.group}_{kind.plural}.yaml.gz"
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(gzip.decompress(packed.read_bytes()), loader)


@needs_upstream
@pytest.mark.parametrize("definition", DOMAIN.definitions[6:], ids=lambda each: each.kind.name)
def test_our_crd_takes_all_that_trainers_or_the_mpi_operators_does(definition):
    theirs, ours = their_crd("trainer", definition.kind)["spec"], definition.manifest()["spec"]
    ours["names"].pop("categories", None)
    assert (ours["names"], ours["scope"]) == (theirs["names"], theirs["scope"])
    (their_version,), our_version = theirs["versions"], ours["versions"][-1]
    assert our_version["name"] == their_version["name"]
    schemas = (each["schema"]["openAPIV3Schema"] for each in (their_version, our_version))
    assert set(narrower_than(*schemas)) <= {" requires ['spec']"}


@needs_upstream
@pytest.mark.parametrize("definition", DOMAIN.definitions[:7], ids=lambda each: each.kind.name)
def test_our_crd_takes_all_that_upstreams_does(definition):
    theirs, ours = their_crd("training", definition.kind), definition.manifest()
    assert ours["metadata"]["name"] == theirs["metadata"]["name"]
    assert ours["spec"]["names"] == theirs["spec"]["names"]

    (their_version,), (our_version, *_) = theirs["spec"]["versions"], ours["spec"]["versions"]
    for part in "name", "additionalPrinterColumns", "subresources":
        assert our_version[part] == their_version[part]
    schemas = (each["schema"]["openAPIV3Schema"] for each in (their_version, our_version))
    # A job without a spec could never have run.
    assert set(narrower_than(*schemas)) <= {" requires ['spec']"}


def defaults_of(schema, path=""):
    if "default" in schema:
        yield path, schema["default"]
    for name, field in schema.get("properties", {}).items():
        yield from defaults_of(field, f"{path}.{name}")
    for part in "items", "additionalProperties":
        if isinstance(schema.get(part), dict):
            yield from defaults_of(schema[part], path)


@needs_upstream
def test_a_template_gets_every_default_that_upstreams_crd_gives():
    def of_templates(crd):
        schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        found = defaults_of(schema["properties"]["spec"]["properties"][PyTorch.specs_key])
        return {each for each in found if "ephemeralContainers" not in each[0]}

    theirs = of_templates(their_crd("training", PyTorch.kind))
    assert (".template.spec.containers.livenessProbe.grpc.service", "") in theirs
    assert theirs <= of_templates(DOMAIN.definitions[0].manifest())


async def test_the_server_adds_only_suspend_and_guards_what_may_not_change(kube):
    run = {"schedulingPolicy": {"queue": "a"}}
    await kube.create(PyTorch.kind, "j", spec=job_spec(PyTorch, Master=1, run=run))
    stored = (await kube.raw(PyTorch.kind, "j"))["spec"]
    assert stored == job_spec(PyTorch, Master=1, run=run | {"suspend": False})

    refusals = {
        "queue is immutable": {"schedulingPolicy": {"queue": "b"}},
        "managedBy is immutable": {"managedBy": "kueue.x-k8s.io/multikueue"},
        "managedBy must be": {"managedBy": "someone"},
        "spec.runPolicy.successPolicy": {"successPolicy": "0%"},
        "spec.runPolicy.restartScope": {"restartScope": "All"},
    }
    for cause, change in refusals.items():
        with pytest.raises(Invalid, match=cause):
            await kube.patch(PyTorch.kind, "j", {"spec": {"runPolicy": change}})


async def test_the_pod_schema_is_the_api_servers(kube):
    openapi = json.loads(await kube.client.transport.request("GET", "/openapi/v3/api/v1"))
    assert derive(openapi) == json.loads(POD_SCHEMAS.read_text())


async def test_a_template_takes_what_a_pod_does_and_gets_its_defaults(kube):
    given = {
        "resources": {"limits": {"cpu": 0.5, "memory": "1.5Gi", "nvidia.com/gpu": 1}},
        "env": [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}],
        "ports": [{"containerPort": 23456}],
        "readinessProbe": {"grpc": {"port": 23456}},
        "command": None,
        "ofALaterVersion": {"a": 1},
    }
    spec = job_spec(PyTorch, Master=replicas(PyTorch, **given))
    await kube.client.apply(PyTorch.kind, PyTorch.kind.manifest(kube.key("j"), spec=spec))
    stored = (await kube.raw(PyTorch.kind, "j"))["spec"][PyTorch.specs_key]["Master"]
    given["ports"] = [{"containerPort": 23456, "protocol": "TCP"}]
    given["readinessProbe"] = {"grpc": {"port": 23456, "service": ""}}
    assert stored == replicas(PyTorch, **given)


async def test_a_template_that_kueue_could_not_read_is_refused(kube):
    wrong = [
        ("value", {"env": [{"name": "N", "value": 10}]}),
        ("command", {"command": "python train.py"}),
        ("containerPort", {"ports": [{"containerPort": "80"}]}),
        *(("cpu", {"resources": {"limits": {"cpu": x}}}) for x in ("2 cores", True, [], {"a": 1})),
    ]
    for field, container in wrong:
        spec = job_spec(PyTorch, Master=replicas(PyTorch, **container))
        with pytest.raises(Invalid, match=field):
            await kube.create(PyTorch.kind, "j", spec=spec)


async def test_a_job_that_was_stored_without_a_pod_schema_can_still_be_updated(kube):
    kind = replace(PyTorch.kind, api_version="earlier.example.com/v1")
    crd, before = Definition(kind).manifest(), Definition(kind).manifest()
    schema = before["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    replica = schema["properties"][PyTorch.specs_key]["additionalProperties"]
    replica["properties"]["template"] = {"type": "object"} | ANYTHING
    await kube.client.apply(CRD, before)
    await eventually(lambda: kube.client.serves(kind))
    spec = job_spec(PyTorch, Master=replicas(PyTorch, env=[{"name": "N", "value": 10}]))
    await kube.create(kind, "j", spec=spec)

    async def is_refused():
        try:
            await kube.client.apply(kind, kind.manifest(kube.key("k"), spec=spec), dry_run=True)
        except ApiError as error:
            return "value" in str(error)

    installed = await kube.client.apply(CRD, crd)
    await eventually(is_refused)
    await kube.patch(kind, "j", {"spec": {"runPolicy": {"suspend": True}}})
    await kube.patch(kind, "j", {"status": {"restartCount": 1}}, "status")
    job = await kube.get(kind, "j")
    assert (job.spec.run_policy.suspend, job.status.restart_count) == (True, 1)
    await kube.client.delete(CRD, installed)
