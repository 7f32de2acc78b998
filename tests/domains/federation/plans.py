"""Resources and observations for the tests of plans."""

from farshore.domains.federation.api.builtin import DEPLOYMENT, Runner
from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.plans.children import GENERATION, OWNER_UID, Children
from farshore.domains.federation.plans.learning import plan_learning
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.sites.direct import DirectSites, SiteState
from farshore.domains.federation.plans.spec import layout_of
from farshore.kube.objects import Key, Object
from tests.support.plans import NOW, build

SITES = [{"name": "a", "namespace": "there", "data": "/d", "health": "Pending"}]
UP = {"availableReplicas": 1, "ready": 1}
FAILED = {"conditions": [{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]}
COMPLETE = {"conditions": [{"type": "Complete", "status": "True"}]}
KEYS = {"ca.crt": b"ca", "node-0.key": b"key"}


def a_learning(spec, name="fl", metadata=None, **status):
    """One whose sites are chosen, unless `status` says otherwise."""
    metadata = {"generation": 1} | (metadata or {})
    bare = build(FederatedLearning, name, metadata=metadata, spec=spec)
    taken_up = {
        "layout": layout_of(bare.spec),
        "via": bare.spec.client.via,
        "observedGeneration": 1,
    }
    chosen = {"sites": SITES, "startTime": NOW, "listeners": [{"address": "hub:31000"}]}
    chosen["destination"] = {"claim": "models", "file": "fl.model"}
    return build(
        FederatedLearning, name, metadata=metadata, spec=spec, status=taken_up | chosen | status
    )


def a_child(kind, model, name, labels=None, namespace="ns", **fields):
    labels = {OWNER_UID: "FL", GENERATION: "1"} | (labels or {})
    metadata = {"labels": labels, "namespace": namespace, "creationTimestamp": NOW}
    return kind, build(model, name, metadata=metadata, **fields)


def runner(kind, name, status=UP, **details):
    return a_child(kind, Runner, name, status=status, **details)


def seeing(learning, hub=(), there=(), trouble="", **more):
    site_states = {"a": SiteState(Children(learning, there, "a"), "there", trouble)}
    sites = DirectSites(learning, [], site_states)
    claim = build(Object, "models")
    return ObservedRun(**{"hub": Children(learning, hub), "sites": sites, "claim": claim} | more)


def plan(learning, now=NOW, **seen):
    return plan_learning(learning, seeing(learning, **seen), now)


def made(learning, **seen):
    """The manifests that a plan makes, by kind and name."""
    effects = [each for each in plan(learning, **seen).effects if hasattr(each, "manifest")]
    return {f"{each.kind.name} {Key.of(each.manifest).name}": each.manifest for each in effects}


def pod_in(manifest):
    return manifest["spec"]["template"]["spec"]


def env_of(container):
    return {each["name"]: each.get("value") for each in container["env"]}


SERVER_APP = runner(DEPLOYMENT, "fl-serverapp")
CLIENT_APP = runner(DEPLOYMENT, "fl-clientapp", namespace="there")
