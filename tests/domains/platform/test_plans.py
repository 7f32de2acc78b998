"""What is decided about a KfDef, given what a cluster has."""

import json
from dataclasses import dataclass, field
from datetime import timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from farshore.domains.platform.api import REFRESH, KfDef
from farshore.domains.platform.plans import revision as revisions
from farshore.domains.platform.plans.builds import Build
from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.install import Attempt
from farshore.domains.platform.plans.objects import MARK, PRUNE, REPAIR, Owner, wanted_by
from farshore.domains.platform.plans.revision import Built, Revision
from farshore.domains.platform.plans.spec import applications_of, build_inputs_digest, check_spec
from farshore.kube.objects import Key
from farshore.runtime.blocker import Blocker, Severity
from farshore.runtime.plan import THEN, InvalidSpec
from tests.domains.platform.repos import an_object, application, config_map, crd, deployment
from tests.domains.platform.world import (
    CLAIM,
    HOOK,
    KINDS,
    OWNER,
    RBAC,
    SPACE,
    WIDGET,
    World,
    installed,
)
from tests.support.plans import NOW, build, described


def test_applications_go_in_order_and_each_in_safe_stages():
    first = [WIDGET, HOOK, deployment("d"), config_map("a"), config_map("b"), SPACE]
    plan = World().wants(one=first, two=[crd("b.test")]).plan()
    assert ["|" if each is THEN else each.ref.name for each in plan.after] == [
        *("space", "|", "a", "b", "|", "d", "|", "h", "|", "w", "|", "widgets.b.test")
    ]
    assert len(plan.status.inventory) == 7, "recorded before anything is applied"
    assert (plan.keep_finalizer, plan.effects) == (True, [])


def test_later_applications_wait_for_a_crd_of_ours_but_not_for_ever_nor_for_a_strangers():
    world = World().wants(one=[crd("a.test"), WIDGET], two=[config_map("a")])
    del world.kinds["a.test/v1", "Widget"]
    assert world.settle() == [["install CustomResourceDefinition widgets.a.test"]]
    assert world.step(now=NOW + timedelta(minutes=1)) == ["install ConfigMap ns/a"]

    assert world.wants(one=[WIDGET], two=[config_map("b")]).step() == ["install ConfigMap ns/b"]


def test_an_installed_kfdef_needs_no_further_pass():
    world = installed(config_map("a"))
    plan = world.plan(NOW + timedelta(days=1))
    assert (plan.status, plan.after, plan.effects) == (world.kfdef.status, [], [])
    assert (plan.events, plan.wake_at) == ([], None)
    assert world.ready.status == "True"


MARKS = {
    "other.ns": False,
    "kf.other": False,
    "a.b.ns": False,
    "kf.ns": True,
    "nodot": True,
    ".": True,
}


@pytest.mark.parametrize(("mark", "is_taken"), MARKS.items())
def test_an_object_is_taken_over_unless_a_well_formed_mark_names_another(mark, is_taken):
    world = World().wants(config_map("a")).finds(config_map("a", annotations={MARK: mark}))
    assert bool(world.settle()) == bool(world.kfdef.status.inventory) == is_taken
    assert world.ready.reason == ("Installed" if is_taken else "OwnedByAnother")


def test_what_has_passed_to_another_kfdef_is_released_and_not_deleted():
    world = installed(config_map("a"))
    world.annotate("a", {MARK: "other.ns"})
    assert world.settle(deleting=True) == [["release ConfigMap ns/a"]]


def test_an_object_that_moves_between_applications_or_is_in_two_is_not_pruned():
    world = World().wants(one=[config_map("a")], two=[config_map("a", "2")])
    assert world.settle() == [["install ConfigMap ns/a"]]
    assert [each.objects for each in world.kfdef.status.applications] == [1, 1]
    assert world.wants(three=[config_map("a", "2")]).settle() == []


def test_an_object_whose_new_version_is_not_served_is_not_pruned():
    world = installed(WIDGET).wants(WIDGET | {"apiVersion": "a.test/v2"})
    assert (world.settle(), world.ready.reason) == ([], "UnknownKind")
    assert len(world.kfdef.status.inventory) == 1


def test_the_old_goes_only_after_the_new_is_in():
    world = installed(config_map("old"), deployment("d")).wants(
        config_map("new"), deployment("d", "2")
    )
    assert world.step() == ["install ConfigMap ns/new", "install Deployment ns/d"]
    accepted = world.attempts[ref := world.ref("d")]
    world.attempts[ref] = Attempt(
        accepted.digest, NOW, refusal=Reason.INVALID.blocker("no"), failures=3
    )
    assert world.step(now=NOW + timedelta(days=1)) == []
    assert world.kfdef.status.condition("Stalled").reason == "Invalid"

    world.attempts[ref] = accepted
    assert world.settle() == [["delete ConfigMap ns/old"]]


def test_a_refusal_that_may_pass_is_tried_again_after_a_pause():
    world = installed(config_map("a"))
    digest, refusal = world.attempts[world.ref("a")].digest, Reason.APPLY_FAILED.blocker("quota")
    world.attempts[world.ref("a")] = Attempt(digest, NOW, refusal=refusal, failures=20)
    assert (world.step(), world.plan().wake_at) == ([], NOW + timedelta(seconds=30))
    assert world.step(now=NOW + timedelta(seconds=30)) == ["install ConfigMap ns/a"]


def test_nothing_is_pruned_while_a_build_fails():
    world = installed(config_map("a"), config_map("b")).wants(config_map("a"))
    world.build = Build(
        build_inputs_digest(world.kfdef),
        NOW,
        failure=Blocker("FetchFailed", "404", Severity.RETRYING),
        failures=3,
    )
    assert (world.settle(), world.ready.reason) == ([], "FetchFailed")
    assert world.plan().wake_at == NOW + timedelta(seconds=4)
    assert described(world.plan(NOW + timedelta(seconds=4)).effects) == ["start a build"]


def test_a_build_is_put_on_record_only_once_it_is_stored():
    world = installed(config_map("a"))
    fresh = Revision.of([Built("app", (config_map("b"),))])
    world.build = Build(build_inputs_digest(world.kfdef), NOW, fresh)
    plan = world.plan()
    assert [each.kind.name for each in plan.effects] == ["Secret"]
    assert plan.status.last_attempted_revision == world.revision.digest


def test_a_fight_with_another_controller_is_slowed_and_named():
    world = installed(config_map("a"))
    ref = world.ref("a")
    world.attempts[ref] = Attempt(
        world.attempts[ref].digest, NOW, fields={"f:data": {}}, repairs=(NOW,) * 5
    )
    assert (world.step(), world.ready.reason) == ([], "Contested")
    assert described(world.plan(NOW + timedelta(minutes=1)).after) == ["repair ConfigMap ns/a"]

    world.annotate("a", {REPAIR: "disabled"})
    assert (world.step(now=NOW + timedelta(minutes=1)), world.ready.reason) == ([], "Installed")


def test_a_cluster_that_cannot_be_reached_loses_no_inventory():
    world = installed(config_map("a"))
    world.live.clear()
    for deleting, reason in ((False, "ClusterUnreachable"), (True, "DeletionBlocked")):
        plan = world.plan(deleting=deleting, unreachable="no route")
        assert (plan.keep_finalizer, plan.status.inventory) == (True, world.kfdef.status.inventory)
        assert (plan.status.condition("Ready").reason, plan.after) == (reason, [])


def role(name, part_of=None, aggregates=False):
    rule = {"clusterRoleSelectors": [{"matchLabels": {name: "true"}}]} if aggregates else None
    labels = {"labels": {part_of: "true"} if part_of else {}}
    return an_object(RBAC, "ClusterRole", name, metadata=labels, aggregationRule=rule)


@dataclass
class Deletion:
    objects: list
    passes: list
    spec: dict = field(default_factory=dict)


KEPT = {"annotations": {PRUNE: "disabled"}}
DELETIONS = {
    "each stage has gone before the next begins": Deletion(
        [SPACE, crd("a.test"), config_map("a"), deployment("d"), HOOK, WIDGET],
        [
            ["delete ValidatingWebhookConfiguration h"],
            ["delete Widget ns/w"],
            ["delete CustomResourceDefinition widgets.a.test"],
            ["delete Deployment ns/d"],
            ["delete ConfigMap ns/a"],
            ["delete Namespace space"],
        ],
    ),
    "an aggregated role goes before its parts": Deletion(
        [role("admin", aggregates=True), role("edit", "admin", True), role("part", "edit")],
        [["delete ClusterRole admin"], ["delete ClusterRole edit"], ["delete ClusterRole part"]],
    ),
    "data is retained on request": Deletion(
        [CLAIM, config_map("a")],
        [["release PersistentVolumeClaim space/data"], ["delete ConfigMap ns/a"]],
        {"deletionPolicy": "RetainData"},
    ),
    "orphans are only released": Deletion(
        [config_map("a")], [["release ConfigMap ns/a"]], {"deletionPolicy": "Orphan"}
    ),
    "a Namespace stays for what is kept in it": Deletion(
        [SPACE, config_map("a", namespace="space", **KEPT)],
        [["release Namespace space", "release ConfigMap space/a"]],
    ),
    "and so does a CRD": Deletion(
        [crd("a.test"), an_object("a.test/v1", "Widget", "w", **KEPT)],
        [["release CustomResourceDefinition widgets.a.test", "release Widget ns/w"]],
    ),
    "the CRD of Profiles always stays": Deletion(
        [crd("kubeflow.org", "Profile")],
        [["release CustomResourceDefinition profiles.kubeflow.org"]],
    ),
    "the KfDef's own namespace stays": Deletion(
        [an_object("v1", "Namespace", "ns")], [["release Namespace ns"]]
    ),
}


@pytest.mark.parametrize("case", DELETIONS.values(), ids=DELETIONS.keys())
def test_deletion(case):
    world = installed(*case.objects, **case.spec)
    assert world.settle(deleting=True) == case.passes
    assert not world.plan(deleting=True).keep_finalizer


def test_a_namespace_is_not_pruned_from_under_what_is_still_wanted():
    assert installed(SPACE, CLAIM).wants(CLAIM).settle() == [["release Namespace space"]]


def test_a_namespace_that_another_kfdef_uses_too_is_not_deleted():
    world = installed(SPACE)
    world.change("space", labels={OWNER.label: "true", Owner(Key("ns", "other")).label: "true"})
    assert world.settle(deleting=True) == [["release Namespace space"]]


def test_a_suspended_kfdef_is_not_uninstalled():
    world = installed(config_map("a"))
    world.kfdef = replace(world.kfdef, spec=replace(world.kfdef.spec, suspend=True))
    plan = world.plan(deleting=True)
    assert (plan.keep_finalizer, plan.after, plan.effects) == (True, (), ())


POOL = [config_map("a"), config_map("b"), deployment("d"), WIDGET, HOOK, SPACE]


@given(st.lists(st.tuples(st.sets(st.integers(0, 5)), st.integers(0, 6)), min_size=1, max_size=5))
def test_whatever_edits_and_crashes_came_before_it_ends_as_a_fresh_install_would(history):
    world = World()
    for chosen, done_before_the_crash in history:
        world.wants(*(POOL[index] for index in sorted(chosen))).step(done_before_the_crash)
        world.attempts.clear()
    world.settle()
    fresh = installed(*world.revision.applications[0].manifests)
    assert (world.live, world.kfdef.status) == (fresh.live, fresh.kfdef.status)
    world.settle(deleting=True)
    assert world.live == {}


def a_kfdef(metadata=None, **spec):
    valid = {"repos": [{"name": "repo", "uri": ""}], "applications": [application("a")]}
    return build(KfDef, "kf", metadata=metadata, spec=valid | spec)


INVALID = {
    r"repos\[0\].name may not contain": {"repos": [{"name": "../x", "uri": ""}]},
    r"repos\[0\].name: r is given twice": {"repos": [{"name": "r", "uri": ""}] * 2},
    "repoRef.name: there is no repo repo": {"repos": []},
    r"applications\[0\].name may not": {"applications": [application("../a", "a")]},
    "repoRef.path may not": {"applications": [application("a", "a/../../b")]},
    "overlays may not": {"applications": [application("a", overlays=["../../b"])]},
    "parameters: p must be one line": {
        "applications": [application("a", parameters=[{"name": "p", "value": "a\nb=c"}])]
    },
    "envSource is refused": {"secrets": [{"secretSource": {"envSource": {"name": "HOME"}}}]},
    r"secrets\[0\].secretSource.literalSource is missing": {"secrets": [{"name": "s"}]},
}


@pytest.mark.parametrize("message", INVALID)
def test_a_spec_that_cannot_work_is_refused_by_field(message):
    check_spec(a_kfdef(secrets=[{"secretSource": {"literalSource": {"value": "v"}}}]))
    with pytest.raises(InvalidSpec, match=message):
        check_spec(a_kfdef(**INVALID[message]))


def test_a_repeated_application_is_applied_once():
    kfdef = a_kfdef(applications=[application("a", "first"), application("a", "second")])
    assert [each.kustomize_config.repo_ref.path for each in applications_of(kfdef)] == ["first"]


def test_only_what_changes_the_build_brings_on_a_fetch():
    recipe = build_inputs_digest(a_kfdef())
    assert (
        build_inputs_digest(a_kfdef(suspend=True, timeout="1s", version="2", wait=False)) == recipe
    )
    assert build_inputs_digest(a_kfdef(applications=[])) != recipe
    assert build_inputs_digest(a_kfdef({"annotations": {REFRESH: "now"}})) != recipe


def test_a_revision_comes_back_from_its_parts_or_not_at_all(monkeypatch):
    monkeypatch.setattr(revisions, "_PART_SIZE", 40)
    stored = Revision.of([Built("app", (config_map("a", "é"), deployment("d")), ("note",))])
    restored = Revision.restored(stored.digest, stored.parts)
    assert len(stored.parts) > 2
    assert (restored.digest, list(restored.applications)) == (stored.digest, stored.applications)
    assert Revision.restored(stored.digest, stored.parts[:2]) is None
    assert Revision.restored(stored.digest, Revision.of([]).parts) is None


def test_the_largest_status_fits_in_etcd():
    objects = [config_map(f"{'n' * 60}-{number}", namespace="x" * 30) for number in range(4000)]
    world = World().wants(**{"a" * 30: objects})
    for ref, each in wanted_by(world.kfdef, world.revision, KINDS).items():
        world.attempts[ref] = Attempt(each.digest, NOW, refusal=Reason.INVALID.blocker("x" * 1000))
    assert len(json.dumps(msgspec.to_builtins(world.plan().status))) < 1.4 * 2**20


@pytest.mark.parametrize("application", ["app", "renamed"])
def test_a_misspelt_kind_does_not_cost_the_object(application):
    world = installed(CLAIM).wants(**{application: [CLAIM | {"kind": "PersistentVolumeClam"}]})
    assert (world.settle(), world.ready.reason) == ([], "UnknownKind")
    assert [each.name for each in world.kfdef.status.inventory] == ["data"]


def test_the_repo_can_protect_an_object_that_is_never_changed():
    def claim(annotations):
        return an_object("v1", "PersistentVolumeClaim", "data") | {
            "metadata": {"name": "data", "annotations": {REPAIR: "disabled"} | annotations}
        }

    world = installed(claim({}))
    assert world.wants(claim({PRUNE: "disabled"})).settle() == []
    assert world.settle(deleting=True) == [["release PersistentVolumeClaim ns/data"]]


@pytest.mark.parametrize(
    ("where", "fate"), [({}, "release"), ({"kubeConfig": {"secretRef": {"name": "far"}}}, "delete")]
)
def test_a_namespace_and_a_crd_stay_for_another_kfdefs_objects_on_that_cluster(where, fate):
    world = installed(SPACE, crd("a.test"))
    world.others = [
        replace(installed(CLAIM, WIDGET, **where).kfdef, metadata=build(KfDef, "b").metadata)
    ]
    done = [each for step in world.settle(deleting=True) for each in step]
    assert sorted(done) == [
        f"{fate} CustomResourceDefinition widgets.a.test",
        f"{fate} Namespace space",
    ]


def test_a_job_that_deletes_itself_runs_once_for_each_version_even_across_a_restart():
    job = an_object("batch/v1", "Job", "migrate", spec={"ttlSecondsAfterFinished": 0})
    world = installed(job)
    world.live.clear()
    world.attempts.clear()
    assert (world.settle(), world.ready.status) == ([], "True")
    newer = job | {"spec": job["spec"] | {"backoffLimit": 1}}
    assert world.wants(newer).settle() == [["install Job ns/migrate"]]
