"""KfDefs that install on a second control plane, where they may do cluster-wide things."""

import asyncio
import json
from collections import Counter

import pytest

from farshore.domains.platform.api import KFDEF
from farshore.domains.platform.plans.objects import MARK
from farshore.kube.client import Client
from farshore.kube.errors import Invalid
from farshore.kube.kinds import CLUSTER_ROLE, CRD, NAMESPACE, SECRET
from farshore.kube.objects import Key, Kind, Object
from farshore.local.cluster import LocalCluster
from tests.domains.platform.kinds import CLAIM, CONFIG_MAP, DEPLOYMENT
from tests.domains.platform.repos import (
    an_object,
    application,
    config_map,
    crd,
    deployment,
    directory,
    files_in,
)
from tests.support.kube import Kube
from tests.support.upstream import UPSTREAM, needs_upstream, upstream_manifests
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("second-control-plane")

THERE = {"kubeConfig": {"secretRef": {"name": "far"}}}


@pytest.fixture(scope="session")
def second(tmp_path_factory):
    cluster = LocalCluster(tmp_path_factory.mktemp("second"))
    try:
        asyncio.run(cluster.start_kubernetes([]))
        yield cluster.control_plane
    finally:
        cluster.supervisor.stop_all()


@pytest.fixture
async def far(second, kube):
    """The second cluster's namespace of the same name, and a Secret here that leads there."""
    await kube.create(SECRET, "far", stringData={"value": second.kubeconfig.read_text()})
    async with Client(second.rest_config) as client:
        yield Kube(client, kube.namespace)


async def test_objects_there_are_installed_watched_repaired_and_removed(platform, kube, far):
    await platform.start()
    await platform.create(directory("app", config_map("a")), **THERE)
    await platform.until("Installed")
    assert await kube.get(CONFIG_MAP, "a") is None

    await far.patch(CONFIG_MAP, "a", {"data": {"key": "edited"}})
    await eventually(lambda: far.raw(CONFIG_MAP, "a"), lambda found: found["data"]["key"] == "1")
    await far.delete(CONFIG_MAP, "a")
    await far.until(CONFIG_MAP, "a", bool)
    with pytest.raises(Invalid, match="kubeConfig cannot be added or removed"):
        await platform.edit(kubeConfig=None)
    await platform.delete()
    assert await far.get(CONFIG_MAP, "a") is None


async def test_deletion_waits_for_a_way_in_until_it_is_told_to_give_up(
    platform, kube, far, tmp_path
):
    await platform.start()
    await platform.create(directory("app", config_map("a")), **THERE)
    await platform.until("Installed")

    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch"}
    config = {
        "clusters": [{"name": "c", "cluster": {"server": platform.server.url}}],
        "users": [{"name": "u", "user": {"exec": plugin | {"args": [str(tmp_path / "ran")]}}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }
    await kube.patch(SECRET, "far", {"stringData": {"value": json.dumps(config)}})
    await kube.delete(KFDEF, "kf")
    status = await platform.until("DeletionBlocked")
    assert "uses exec, but must be self-contained" in status.condition("Ready").message
    assert not (tmp_path / "ran").exists()

    await platform.edit(deletionPolicy="Orphan")
    await kube.until_gone(KFDEF, "kf")
    assert await far.get(CONFIG_MAP, "a")


async def test_custom_objects_come_after_their_crd_and_go_before_their_controller(
    platform, kube, far
):
    widgets = Kind("order.test/v1", "Widget", "widgets", Object)
    widget = an_object(widgets.api_version, "Widget", "w")
    files = directory("app", widget, crd("order.test"), deployment("controller"))
    await platform.start()
    await platform.create(files, wait=False, **THERE)
    await platform.until("Installed")
    assert {reason for reason, _ in await kube.events("kf")} <= {"Applied"}

    old = await far.get(widgets, "w")
    await far.client.delete(CRD, await far.client.get(CRD, Key("", "widgets.order.test")))
    await far.until(widgets, "w", lambda new: new.uid != old.uid)
    await platform.until("Installed")

    await far.patch(widgets, "w", {"metadata": {"finalizers": ["order.test/cleanup"]}})
    await kube.delete(KFDEF, "kf")
    blocker = f"Widget {far.namespace}/w (held by order.test/cleanup)"
    await platform.until("Deleting", holds=lambda s: blocker in s.condition("Ready").message)
    assert not (await far.get(DEPLOYMENT, "controller")).deleting

    await far.patch(widgets, "w", {"metadata": {"finalizers": None}})
    await kube.until_gone(KFDEF, "kf")
    assert await far.get(DEPLOYMENT, "controller") is None
    assert await far.client.get(CRD, Key("", "widgets.order.test")) is None


async def test_only_a_namespace_that_it_made_is_deleted(platform, kube, far):
    await far.client.create(NAMESPACE, NAMESPACE.manifest(Key("", "found")))
    await platform.start()
    objects = [an_object("v1", "Namespace", name) for name in ("found", "made")]
    await platform.create(directory("app", *objects), **THERE)
    await platform.until("Installed")
    assert MARK not in (await far.client.get(NAMESPACE, Key("", "found"))).metadata.annotations

    await kube.delete(KFDEF, "kf")
    made = Key("", "made")
    await eventually(lambda: far.client.get(NAMESPACE, made), lambda ns: not ns or ns.deleting)
    assert not (await far.client.get(NAMESPACE, Key("", "found"))).deleting


def tally(result):
    """As upstream's components were measured: all, accepted, of a custom kind, on a removed API."""
    reasons = Counter(each.reason for each in result.problems)
    return result.objects, result.installed, reasons["UnknownKind"], reasons["RemovedApi"]


async def install_upstream(platform, folder, applications, expected, reason):
    uri = platform.server.publish(files_in(UPSTREAM / "platform" / folder))
    repos = [{"name": name, "uri": uri} for name in ("manifests", "repo")]
    spec = {"repos": repos, "applications": applications, "wait": False, **THERE}
    await platform.start()
    await platform.kube.create(KFDEF, "kf", spec=spec)
    return await platform.until(
        reason, holds=lambda status: {a.name: tally(a) for a in status.applications} == expected
    )


async def uninstall(platform):
    """A Namespace takes seconds to go, which another test shows."""
    await platform.kube.delete(KFDEF, "kf")
    await eventually(
        lambda: platform.kube.get(KFDEF, "kf"),
        lambda kfdef: not kfdef or {each.kind for each in kfdef.status.inventory} == {"Namespace"},
    )


@needs_upstream
async def test_upstreams_legacy_components_are_installed_as_far_as_they_can_be(platform, far):
    expected = {
        "kubeflow-roles": (6, 6, 0, 0),
        "notebook-controller": (11, 9, 1, 1),
        "spartakus": (6, 5, 1, 0),
        "tensorboard": (4, 3, 1, 0),
        "mysql": (5, 4, 1, 0),
    }
    (sample,) = upstream_manifests("platform/kfdef/kfctl_k8s_istio.v1.0.2.yaml")
    applications = [each for each in sample["spec"]["applications"] if each["name"] in expected]
    status = await install_upstream(platform, "legacy-v1.0.2", applications, expected, "RemovedApi")

    assert "CustomResourceDefinition notebooks.kubeflow.org" in status.condition("Ready").message
    assert "ClusterRoleBinding spartakus is applied as" in str(status.applications[2].warnings)
    assert await far.get(CLAIM, "mysql-pv-claim")
    values = [each.get("data", {}) for each in (await far.raw(CONFIG_MAP))["items"]]
    assert "true" in [each.get("USE_ISTIO") for each in values]
    assert far.namespace in [each.get("namespace") for each in values]
    await uninstall(platform)
    assert [
        each for each in await far.list(CLUSTER_ROLE) if MARK in each.metadata.annotations
    ] == []


@needs_upstream
async def test_upstreams_stack_components_are_installed_as_far_as_they_can_be(platform, far):
    await far.client.apply(NAMESPACE, NAMESPACE.manifest(Key("", "kubeflow")))
    applications = [
        application("namespaces", "namespaces/base"),
        application("kubeflow-apps", "application/v3"),
    ]
    expected = {"namespaces": (2, 2, 0, 0), "kubeflow-apps": (7, 5, 1, 1)}
    await install_upstream(platform, "stack-v1.2", applications, expected, "RemovedApi")
    await uninstall(platform)


@needs_upstream
async def test_todays_kubeflow_components_are_installed_in_place(platform, far):
    expected = {
        "common/istio/istio-namespace/base": (5, 5, 0, 0),
        "common/kubeflow-namespace/base": (27, 27, 0, 0),
        "common/kubeflow-roles/base": (6, 6, 0, 0),
        "applications/tensorboard/tensorboard-controller/upstream/overlays/kubeflow": (
            12,
            12,
            0,
            0,
        ),
        "applications/volumes-web-app/upstream/overlays/istio": (13, 10, 3, 0),
        "applications/profiles/pss": (11, 9, 2, 0),
        "common/user-namespace/base": (1, 1, 0, 0),  # Its CRD has come with the profiles.
    }
    applications = [application(path, mode="InPlace") for path in expected]
    await install_upstream(platform, "current", applications, expected, "UnknownKind")
    assert not [each for each in await platform.kube.events("kf") if each[0] == "Repairing"]
    await uninstall(platform)
    assert await far.client.get(CRD, Key("", "profiles.kubeflow.org"))


@needs_upstream
async def test_upstreams_kfdefs_are_accepted_as_they_are(kube):
    # A dry run, because they name addresses on the internet.
    for sample in upstream_manifests("platform/kfdef/*.yaml"):
        kind = Kind(sample["apiVersion"], KFDEF.name, KFDEF.plural, KFDEF.model)
        manifest = sample | {"metadata": {"name": "sample", "namespace": kube.namespace}}
        stored = await kube.client.apply(kind, manifest, dry_run=True)
        assert len(stored.spec.applications) == len(sample["spec"]["applications"])
