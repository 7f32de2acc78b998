"""Labels, builds and recognizes a resource's children, in any cluster.

A child belongs to one generation of the spec and is never edited, since that would restart a pod
in the middle of a run. Only a ConfigMap is kept current.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from farshore.core.errors import FarshoreError
from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB, SERVICE, Service
from farshore.domains.federation.api.learning import LEARNING, FederatedLearning, Phase
from farshore.domains.federation.api.ocm import PLACEMENT, WORK, WORK_SET, Work
from farshore.domains.federation.plans.effects import Put, Remove
from farshore.kube.kinds import CLAIM, CONFIG_MAP, SECRET
from farshore.kube.objects import Key, Kind, Manifest, Object, T
from farshore.kube.pods import POD, Pod
from farshore.runtime.plan import Effect
from farshore.runtime.specs import fingerprint

OWNER_UID = "farshore/learning-uid"
GENERATION = "farshore/learning-generation"
OWNER_KEY = "farshore/learning"
"""This annotation names the owner, as owner references cannot cross namespaces or clusters."""
_DIGEST = "farshore/spec-hash"

SITE_KINDS: Sequence[Kind[Object]] = (DEPLOYMENT, JOB, CONFIG_MAP, SECRET)
HUB_KINDS: Sequence[Kind[Object]] = (*SITE_KINDS, SERVICE, CLAIM)
_KINDS = {kind.name: kind for kind in (*HUB_KINDS, PLACEMENT, WORK, WORK_SET)}


def marks(owner: FederatedLearning) -> Manifest:
    return {
        "labels": {OWNER_UID: owner.uid, GENERATION: str(owner.status.observed_generation)},
        "annotations": {OWNER_KEY: str(owner.key)},
    }


def child(
    owner: FederatedLearning,
    kind: Kind[Object],
    key: Key,
    *,
    labels: dict[str, str] | None = None,
    **fields: object,
) -> Manifest:
    metadata = marks(owner)
    metadata["labels"] |= labels or {}
    if kind is CONFIG_MAP:
        metadata["annotations"][_DIGEST] = fingerprint(fields, sort=True)
    return kind.manifest(key, metadata=metadata, **fields)


def owned(owner: FederatedLearning, manifest: Manifest) -> Manifest:
    """Add an owner reference to a child in the owner's namespace, for the garbage collector."""
    references = msgspec.to_builtins([LEARNING.owner_reference(owner)])
    return manifest | {"metadata": manifest["metadata"] | {"ownerReferences": references}}


def kind_of(manifest: Manifest) -> Kind[Object]:
    return _KINDS[manifest["kind"]]


def owner_uid(obj: Object) -> list[str]:
    return [uid] if (uid := obj.metadata.labels.get(OWNER_UID)) else []


def owner_key(obj: Object) -> list[Key]:
    namespace, _, name = obj.metadata.annotations.get(OWNER_KEY, "").partition("/")
    return [Key(namespace, name)] if name else []


@dataclass(frozen=True)
class Children:
    """The children of one resource in one cluster."""

    owner: FederatedLearning
    objects: Sequence[tuple[Kind[Any], Object]] = ()
    site: str = ""

    def get(self, kind: Kind[T], name: str, namespace: str = "") -> T | None:
        found = (each for each in self._current(kind) if each.name == name)
        return next((each for each in found if namespace in ("", each.namespace)), None)

    def pods_of(self, runner: str) -> list[Pod]:
        """Return the pods of a Deployment or Job, oldest first."""
        names = ("app.kubernetes.io/instance", "job-name")
        pods = [p for p in self._current(POD) if runner in map(p.metadata.labels.get, names)]
        return sorted(pods, key=lambda pod: (str(pod.metadata.creation_timestamp), pod.name))

    def ensure(self, wanted: Iterable[Manifest]) -> list[Effect]:
        effects: list[Effect] = []
        present = {(kind, obj.key): obj for kind, obj in self.objects}
        for manifest in wanted:
            kind, digest = kind_of(manifest), manifest["metadata"]["annotations"].get(_DIGEST)
            live = present.get((kind, Key.of(manifest)))
            if live and not self._is_current(live):
                effects += [] if live.deleting else [Remove(self.owner, kind, live, self.site)]
            elif live is None or digest not in (None, live.metadata.annotations.get(_DIGEST)):
                effects.append(Put(self.owner, kind, manifest, self.site))
        return effects

    def removals(self, *kinds: Kind[Object]) -> list[Remove]:
        """Return deletions of these kinds' children, or of all, even ones being deleted."""
        return [
            Remove(self.owner, kind, obj, self.site)
            for kind, obj in self.objects
            if not kinds or kind in kinds
        ]

    def _current(self, kind: Kind[T]) -> list[T]:
        alike = (obj for each, obj in self.objects if each == kind and isinstance(obj, kind.model))
        return [obj for obj in alike if self._is_current(obj)]

    def _is_current(self, obj: Object) -> bool:
        return obj.metadata.labels.get(GENERATION) == str(self.owner.status.observed_generation)


class Taken(FarshoreError):
    """A child's name is used by an object that belongs to something else."""


class HeldByEarlierRun(Taken):
    """A child's name is used by an object of a deleted resource of the same name."""


def is_legacy_child(owner: FederatedLearning, obj: Object) -> bool:
    """Whether upstream's controller made this for `owner`. Its Service and works have no owner."""
    if owner_uid(obj):
        return False
    if obj.owner:
        return obj.owner.uid == owner.uid
    if not owner.status.from_upstream:
        return False
    if isinstance(obj, Service):
        return obj.spec.selector == {"job-name": f"{owner.name}-server"}
    # A resource of this name in another namespace has works of the same name. Check their Job.
    return isinstance(obj, Work) and obj.holds(Key(owner.namespace, f"{owner.name}-client"))


def adoption(effect: Put, live: Object) -> Manifest | None:
    """Return the patch that adopts upstream's object, or None if it is ours already."""
    owner = effect.owner
    if owner_uid(live) == [owner.uid]:
        return None
    if not is_legacy_child(owner, live):
        holder = live.metadata.annotations.get(OWNER_KEY)
        if holder == str(owner.key):
            raise HeldByEarlierRun("an earlier FederatedLearning of this name has left one")
        whose = f"the FederatedLearning {holder}" if holder else "something else"
        raise Taken(f"the name is taken by {whose}")
    patch: Manifest = {"metadata": marks(owner)}
    if owner.status.inherited is not Phase.RUNNING:
        # Upstream starts its server before it has enough sites, so that server is replaced.
        patch["metadata"]["labels"][GENERATION] = "0"
    spec = effect.manifest.get("spec", {})
    if effect.kind is WORK:
        patch["spec"] = {"manifestConfigs": spec["manifestConfigs"]}
    elif effect.kind is WORK_SET:
        rules = spec["manifestWorkTemplate"]["manifestConfigs"]
        patch["spec"] = {"manifestWorkTemplate": {"manifestConfigs": rules}}
    return patch
