"""Sites through OCM, and the takeover of what upstream made."""

from contextlib import nullcontext

import pytest

from farshore.domains.federation.api.builtin import JOB, Runner, Service
from farshore.domains.federation.api.ocm import WORK_SET, Work
from farshore.domains.federation.plans.children import OWNER_UID, Children, Taken, adoption
from farshore.domains.federation.plans.effects import Put
from farshore.domains.federation.plans.sites.ocm import GATE_PATIENCE, OcmSites
from tests.domains.federation.plans import a_child, a_learning, plan
from tests.support.federation import (
    openfl_spec,
    shared_spec,
)
from tests.support.plans import NOW, build, described


def through_ocm(learning, now, children=(), **more):
    sites = OcmSites(learning=learning, children=Children(learning, children), **more)
    return plan(learning, now, sites=sites)


def test_a_set_that_the_hub_ignores_gives_way_to_plain_works():
    learning, ignored = a_learning(shared_spec()), [a_child(WORK_SET, Work, "fl-clientapp")]
    first = through_ocm(learning, NOW, ignored)
    assert "feature gate" in first.status.message and first.wake_at == NOW + GATE_PATIENCE
    assert through_ocm(learning, first.wake_at, ignored).status.plain_works
    assert through_ocm(learning, NOW, serves_sets=False).status.plain_works
    last = through_ocm(a_learning(shared_spec(), plainWorks=True), NOW, ignored)
    assert {"remove ManifestWorkReplicaSet fl-clientapp", "put ManifestWork a/fl"} <= {
        *described(last.effects)
    }


def test_a_namesake_in_another_namespace_keeps_its_executors():
    _, elder = a_child(WORK_SET, Work, "fl-clientapp", {OWNER_UID: "OTHER"}, "other")
    found = through_ocm(a_learning(shared_spec()), NOW, namesakes=[elder])
    assert found.status.condition("Blocked").reason == "NameTaken"
    assert "ManifestWork" not in str(described(found.effects))


@pytest.mark.parametrize(
    ("namespace", "pod", "needs_trust"),
    [
        ("flower-addon", {"volumes": [{"name": "v", "hostPath": {"path": "/"}}]}, True),
        ("flower-addon", {"volumes": [{"name": "v", "persistentVolumeClaim": {}}]}, False),
        ("ns", {"serviceAccountName": "ours"}, False),
        ("other", {"env": [{"name": "A", "value": "1"}]}, False),
        ("other", {"serviceAccountName": "theirs"}, True),
        ("other", {"volumes": [{"name": "v", "secret": {}}]}, True),
        ("other", {"env": [{"name": "A", "valueFrom": {}}]}, True),
        ("other", {"envFrom": [{"secretRef": {}}]}, True),
    ],
)
def test_ocms_agents_lend_their_rights_only_to_a_trusted_namespace(namespace, pod, needs_trust):
    spec = shared_spec(client={"supernode": f"node.{namespace}:9094", "pod": pod})
    messages = [
        through_ocm(a_learning(spec, sites=[]), NOW, is_trusted=each).status.message
        for each in (False, True)
    ]
    assert ["--trust-namespace=ns" in each for each in messages] == [needs_trust, False]


def holding(namespace):
    job = {"metadata": {"namespace": namespace, "name": "fl-client"}}
    return build(Work, "fl", spec={"workload": {"manifests": [job]}})


@pytest.mark.parametrize(
    ("live", "adopted"),
    [
        (holding("ns"), True),
        (holding("a-namesakes"), False),
        (build(Service, "fl-server", spec={"selector": {"job-name": "fl-server"}}), True),
        (build(Service, "fl-server", spec={"selector": {"app": "shop"}}), False),
        (build(Runner, "fl-server"), False),
    ],
)
def test_a_takeover_adopts_only_what_upstream_made_for_that_resource(live, adopted):
    effect = Put(a_learning(openfl_spec(), inherited="Waiting"), JOB, {})
    with nullcontext() if adopted else pytest.raises(Taken):
        assert adoption(effect, live)
