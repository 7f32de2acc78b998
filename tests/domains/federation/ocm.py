"""A stand-in for OCM's controllers and agents, which writes what they would to the real CRDs.

As on a real hub, a work that its agent has taken up goes only once the agent has cleaned up, and
`HUB_RULES` refuse what the hub's webhooks do.
"""

from dataclasses import dataclass
from functools import partial

import msgspec

from farshore.domains.federation.api.ocm import (
    DECISION,
    MANAGED_CLUSTER,
    PLACEMENT,
    REPLICA_SET_LABEL,
    WORK,
    WORK_SET,
)
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key
from tests.support.federation import DATA_CLAIM
from tests.support.kube import Kube
from tests.support.waiting import eventually

CLEANUP = "cluster.open-cluster-management.io/manifest-work-cleanup"

_WORKS, _CLUSTERS = WORK.group, PLACEMENT.group
HUB_RULES = {
    (_WORKS, WORK.plural): (
        f"authorizer.group('{_WORKS}').resource('manifestworks').namespace(request.namespace)"
        ".name('system:serviceaccount::klusterlet-work-sa').check('execute-as').allowed()"
    ),
    (_CLUSTERS, "managedclustersetbindings"): (
        f"authorizer.group('{_CLUSTERS}').resource('managedclustersets').subresource('bind')"
        ".name(object.spec.clusterSet).check('create').allowed()"
    ),
}
"""By group and resource, the right that OCM's webhooks ask of whoever writes one."""


def condition(type, status="True", reason="AsExpected", message=""):
    since = {"lastTransitionTime": "2020-01-01T00:00:00Z"}
    return {"type": type, "status": status, "reason": reason, "message": message} | since


@dataclass
class Ocm:
    kube: Kube

    @property
    def name(self):
        """For the test's resource. Namesakes in other tests' namespaces would be rivals."""
        return self.kube.namespace.replace("test", "fl")

    async def cluster(self, suffix, data=""):
        """A managed cluster, as the view of its namespace on the hub."""
        client, name = self.kube.client, f"{self.kube.namespace}-{suffix}"
        await client.create(NAMESPACE, NAMESPACE.manifest(Key("", name)))
        await self.kube.create(MANAGED_CLUSTER, name, spec={"hubAcceptsClient": True})
        claims = [{"name": DATA_CLAIM, "value": data}] if data else []
        await self.kube.patch(
            MANAGED_CLUSTER, name, {"status": {"clusterClaims": claims}}, "status"
        )
        return Kube(client, name)

    async def lose(self, cluster):
        lost = condition("ManagedClusterConditionAvailable", "Unknown", "Lease", "no lease")
        status = {"status": {"conditions": [lost]}}
        await self.kube.patch(MANAGED_CLUSTER, cluster.namespace, status, "status")

    async def regain(self, cluster):
        status = {"status": {"conditions": [condition("ManagedClusterConditionAvailable")]}}
        await self.kube.patch(MANAGED_CLUSTER, cluster.namespace, status, "status")

    async def decide(self, *clusters):
        """With a page for each cluster, as OCM has one for each hundred."""
        kube = self.kube
        placement = await kube.until(PLACEMENT, self.name, bool)
        for page in await kube.list(DECISION):
            await kube.client.delete(DECISION, page)
        metadata = {
            "labels": {"cluster.open-cluster-management.io/placement": self.name},
            "ownerReferences": msgspec.to_builtins([PLACEMENT.owner_reference(placement)]),
        }
        for index, cluster in enumerate(clusters, 1):
            name = f"{self.name}-decision-{index}"
            await kube.create(DECISION, name, metadata=metadata)
            decisions = [{"clusterName": cluster.namespace, "reason": ""}]
            await kube.patch(DECISION, name, {"status": {"decisions": decisions}}, "status")
        status = {
            "numberOfSelectedClusters": len(clusters),
            "conditions": [condition("PlacementSatisfied")],
        }
        await kube.patch(PLACEMENT, self.name, {"status": status}, "status")

    async def roll_out(self, *clusters):
        """What the feature gate turns on. The works' names are generated."""
        kube, name = self.kube, f"{self.name}-clientapp"
        await kube.until(WORK_SET, name, bool)
        template = (await kube.raw(WORK_SET, name))["spec"]["manifestWorkTemplate"]
        metadata = {"labels": {REPLICA_SET_LABEL: f"{kube.namespace}.{name}"}}
        for cluster in clusters:
            await cluster.create(WORK, f"{name}-x7k2p", metadata=metadata, spec=template)
        status = {"conditions": [condition("PlacementVerified")]}
        await kube.patch(WORK_SET, name, {"status": status}, "status")

    async def feed_back(self, cluster, name=None, **values):
        """Only what the work asks for, about an object that it holds."""
        items = (await cluster.raw(WORK))["items"]
        (work,) = [each for each in items if name in (None, each["metadata"]["name"])]
        await cluster.patch(WORK, work["metadata"]["name"], {"metadata": {"finalizers": [CLEANUP]}})
        (config,) = work["spec"]["manifestConfigs"]
        target, last = config["resourceIdentifier"], work["spec"]["workload"]["manifests"][-1]
        assert (target["namespace"], target["name"]) == Key.of(last)
        asked = {p["name"] for rule in config["feedbackRules"] for p in rule.get("jsonPaths", ())}
        if {"type": "WellKnownStatus"} in config["feedbackRules"]:
            asked |= _WELL_KNOWN[target["group"], target["resource"]]
        assert values.keys() <= asked
        fed = [{"name": name, "fieldValue": _field(value)} for name, value in values.items()]
        conditions = [condition("Applied"), condition("Available")]
        manifest = {"conditions": conditions, "statusFeedback": {"values": fed}}
        manifest["resourceMeta"] = target | {"ordinal": 0}
        status = {"conditions": conditions, "resourceStatus": {"manifests": [manifest]}}
        await cluster.patch(WORK, work["metadata"]["name"], {"status": status}, "status")

    async def clean_up(self, *clusters):
        """Wait for a work of each cluster to be deleted, and let it go as the agent would."""
        for cluster in clusters:
            works = await eventually(partial(cluster.list, WORK), _being_deleted)
            for work in _being_deleted(works):
                await cluster.patch(WORK, work.name, {"metadata": {"finalizers": None}})


def _being_deleted(works):
    return [each for each in works if each.deleting]


_WELL_KNOWN = {
    ("apps", "deployments"): {"Replicas", "ReadyReplicas", "AvailableReplicas"},
    ("batch", "jobs"): {"JobComplete", "JobSucceeded"},
}


def _field(value):
    if isinstance(value, int):
        return {"type": "Integer", "integer": value}
    return {"type": "String", "string": value}
