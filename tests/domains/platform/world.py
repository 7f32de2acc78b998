"""A KfDef and its cluster as plain values."""

import msgspec
from msgspec.structs import replace

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.plans.effects import Install, Release, Remove
from farshore.domains.platform.plans.install import Attempt
from farshore.domains.platform.plans.kfdef import ObservedKfDef, plan_deletion, plan_kfdef
from farshore.domains.platform.plans.objects import ClusterState, LiveObject, Owner, Ref, wanted_by
from farshore.domains.platform.plans.removal import neighbours
from farshore.domains.platform.plans.revision import Built, Revision
from farshore.domains.platform.plans.spec import build_inputs_digest
from farshore.kube.objects import Key, Kind, Object
from farshore.runtime.plan import THEN
from tests.domains.platform.repos import an_object
from tests.support.plans import NOW, build, described

OWNER = Owner(Key("ns", "kf"))
RBAC = "rbac.authorization.k8s.io/v1"
SERVED = {
    ("v1", "Namespace"): False,
    ("v1", "ConfigMap"): True,
    ("v1", "PersistentVolumeClaim"): True,
    ("apps/v1", "Deployment"): True,
    (RBAC, "ClusterRole"): False,
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"): False,
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"): False,
    ("a.test/v1", "Widget"): True,
    ("batch/v1", "Job"): True,
}
KINDS = {named: Kind(*named, "things", LiveObject, scoped) for named, scoped in SERVED.items()}

WIDGET = an_object("a.test/v1", "Widget", "w")
HOOK = an_object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "h")
SPACE = an_object("v1", "Namespace", "space")
CLAIM = an_object("v1", "PersistentVolumeClaim", "data", namespace="space")


class World:
    """Plans can be carried out on it."""

    def __init__(self, **spec):
        self.kfdef = build(KfDef, "kf", metadata={"generation": 1}, spec={"wait": False} | spec)
        self.live, self.attempts, self.kinds = {}, {}, dict(KINDS)
        self.build, self.others = None, []

    def wants(self, *objects, **applications):
        applications = applications or {"app": objects}
        self.revision = Revision.of([Built(k, tuple(v)) for k, v in applications.items()])
        digest, recipe = self.revision.digest, build_inputs_digest(self.kfdef)
        self.record(replace(self.kfdef.status, last_attempted_revision=digest, built_from=recipe))
        return self

    def record(self, status):
        self.kfdef = replace(self.kfdef, status=status or self.kfdef.status)

    def plan(self, now=NOW, *, deleting=False, **more):
        wanted = {} if deleting else wanted_by(self.kfdef, self.revision, self.kinds)
        kinds = {Ref.of(e): KINDS[e.api_version, e.kind] for e in self.kfdef.status.inventory}
        kinds |= {ref: each.kind for ref, each in wanted.items() if each.kind}
        stored = [msgspec.convert(each, Object) for each in self.secrets()]
        live_state = ClusterState(
            wanted, kinds, dict(self.live), neighbours=neighbours(self.kfdef, self.others)
        )
        seen = ObservedKfDef(
            self.revision, self.build, stored, live_state, self.attempts, True, **more
        )
        return (plan_deletion if deleting else plan_kfdef)(self.kfdef, seen, now)

    def secrets(self):
        return [
            {"metadata": msgspec.to_builtins(s["metadata"])}
            for s in self.revision.secrets(self.kfdef)
        ]

    def step(self, most=None, **options):
        """Commit a plan, or as much of it as a crash lets through. Returns what was done."""
        plan = self.plan(**options)
        self.record(plan.status)
        effects = [each for each in plan.after if each is not THEN][:most]
        for each in effects:
            if isinstance(each, Install):
                self.live[each.ref] = msgspec.convert(each.manifest, LiveObject)
                self.attempts[each.ref] = Attempt(each.digest, NOW)
            elif isinstance(each, Remove):
                del self.live[each.ref]
            elif isinstance(each, Release):
                self.change(each.ref.name, labels={}, annotations={})
        return described(effects)

    def settle(self, **options):
        """The effects of each pass, until there are none."""
        return list(iter(lambda: self.step(**options), []))

    def ref(self, name):
        return next(ref for ref in self.live if ref.name == name)

    def change(self, name, **metadata):
        live = self.live[self.ref(name)]
        self.live[self.ref(name)] = replace(live, metadata=replace(live.metadata, **metadata))

    def annotate(self, name, annotations):
        self.change(name, annotations=self.live[self.ref(name)].metadata.annotations | annotations)

    def finds(self, manifest):
        namespace = "ns" if SERVED[manifest["apiVersion"], manifest["kind"]] else ""
        group = manifest["apiVersion"].rpartition("/")[0]
        ref = Ref(group, manifest["kind"], namespace, manifest["metadata"]["name"])
        self.live[ref] = msgspec.convert(manifest, LiveObject)
        return self

    @property
    def ready(self):
        return self.kfdef.status.condition("Ready")


def installed(*objects, **spec):
    world = World(**spec).wants(*objects)
    world.settle()
    return world
