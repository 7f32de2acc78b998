"""FederatedLearnings on a cluster with no node. The test plays the kubelet."""

import json

import pytest
import yaml

from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.federation.plans.sites.direct import CLAIM_PREFIX, SITE_LABEL
from farshore.domains.federation.pod.orders import REPORT_PREFIX
from farshore.kube.kinds import CONFIG_MAP, NAMESPACE, SECRET
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from tests.support.kube import Kube
from tests.support.waiting import eventually

DATA_CLAIM = "shard"
STORAGE = {"type": "PersistentVolumeClaim", "name": "models", "size": "1Gi", "path": "/models"}
TRAINED = {"reason": "Trained", "message": "The run completed", "succeeded": True}


def _merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged = base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value is not None}


def shared_spec(**changes):
    """`changes` are a merge patch."""
    server = {"image": "server:1", "rounds": 2, "storage": STORAGE}
    return _merged(
        {"framework": "flower", "server": server, "client": {"image": "client:1"}}, changes
    )


def dedicated_spec(**changes):
    server = {"listeners": [{"type": "ClusterIP", "port": 9092}]}
    spec = shared_spec(flower={"mode": "Dedicated"}, server=server, client={"via": "Direct"})
    return _merged(spec, changes)


def openfl_spec(**changes):
    exists = {"matchExpressions": [{"key": DATA_CLAIM, "operator": "Exists"}]}
    placement = {"predicates": [{"requiredClusterSelector": {"claimSelector": exists}}]}
    server = {"listeners": [{"type": "NodePort", "ip": "192.0.2.1"}]}
    spec = shared_spec(framework="openfl", server=server, client={"placement": placement})
    return _merged(spec, changes)


async def add_site(kube, name, config, namespace, data="", **labels):
    """`config` is a kubeconfig as a mapping, whose one context is given the namespace."""
    (context,) = config["contexts"]
    inside = context | {"context": context["context"] | {"namespace": namespace}}
    metadata = {
        "labels": {SITE_LABEL: "", **labels},
        "annotations": {CLAIM_PREFIX + DATA_CLAIM: data} if data else {},
    }
    content = json.dumps(config | {"contexts": [inside]})
    await kube.create(SECRET, name, metadata=metadata, stringData={"kubeconfig": content})


@pytest.fixture
def site(local, kube):
    """Makes a namespace a direct site, and gives the administrator's view of it."""
    admin = yaml.safe_load(local.control_plane.kubeconfig.read_text())

    async def add(name, config=admin, **details):
        namespace = f"{kube.namespace}-{name}"
        await kube.client.apply(NAMESPACE, NAMESPACE.manifest(Key("", namespace)))
        await add_site(kube, name, config, namespace, **details)
        return Kube(kube.client, namespace)

    return add


def report_line(**report):
    return REPORT_PREFIX + json.dumps(report)


async def pod_of(kube, runner):
    """The name of a Deployment's or Job's pod, once it has one that hasn't ended."""

    def is_it(pod):
        names = map(pod.metadata.labels.get, ("app.kubernetes.io/instance", "job-name"))
        return runner in names and not (pod.ended or pod.deleting)

    pods = await eventually(lambda: kube.list(POD), lambda pods: any(map(is_it, pods)))
    return next(filter(is_it, pods)).name


async def start_pod(kube, runner):
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
    await _report(kube, runner, "Running", {"running": {}}, [ready])


async def end_pod(kube, runner, code=0, message=""):
    state = {"terminated": {"exitCode": code, "message": message}}
    await _report(kube, runner, "Failed" if code else "Succeeded", state, [])


async def _report(kube, runner, phase, state, conditions):
    name = await pod_of(kube, runner)
    spec = (await kube.raw(POD, name))["spec"]
    for volume in spec.get("volumes", ()):  # A kubelet starts nothing before it can mount these.
        if "configMap" in volume:
            await kube.until(CONFIG_MAP, volume["configMap"]["name"], bool)
        elif "secret" in volume:
            await kube.until(SECRET, volume["secret"]["secretName"], bool)
    (container,) = spec["containers"]
    main = {"name": container["name"], "image": "", "imageID": "", "state": state}
    main |= {"ready": phase == "Running", "restartCount": 0}
    status = {"phase": phase, "conditions": conditions, "containerStatuses": [main]}
    await kube.patch(POD, name, {"status": status}, "status")


async def until_released(kube, name):
    return (await kube.until(LEARNING, name, lambda each: each.status.released)).status
