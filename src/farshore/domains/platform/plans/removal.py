"""Removes the objects that have left the revision, or all when the KfDef is deleted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from farshore.core.errors import some_of
from farshore.domains.platform.api import GROUP, Entry, KfDef
from farshore.domains.platform.plans.effects import Release, Remove
from farshore.domains.platform.plans.manifests import dig, listed
from farshore.domains.platform.plans.objects import (
    PRUNE,
    ClusterState,
    LiveObject,
    Owner,
    Ref,
)
from farshore.domains.platform.plans.order import deleting_stage, in_stages
from farshore.runtime.plan import Effect, Outcome


@dataclass
class Removal:
    remaining: list[Entry] = field(default_factory=list)
    """The objects that are not yet gone or released."""
    doomed: list[Ref] = field(default_factory=list)
    kept: list[Ref] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    waiting_for: str = ""
    is_refused: bool = False


def leftovers(inventory: Sequence[Entry], live_state: ClusterState) -> list[Entry]:
    # If a kind is not served, we cannot tell whether it is namespaced.
    unplaced = {
        ref._replace(namespace="") for ref, each in live_state.wanted.items() if not each.kind
    }
    return [
        entry
        for entry in inventory
        if (ref := Ref.of(entry)) not in live_state.wanted
        and ref._replace(namespace="") not in unplaced
    ]


def neighbours(kfdef: KfDef, kfdefs: Iterable[KfDef]) -> list[Ref]:
    """Return the objects of the other KfDefs on this one's cluster, and those KfDefs too."""

    def cluster_of(each: KfDef) -> object:
        return each.spec.kube_config and (each.namespace, each.spec.kube_config)

    others = [each for each in kfdefs if each.key != kfdef.key and not each.deleting]
    at_home = [] if kfdef.spec.kube_config else others
    beside = [each for each in others if cluster_of(each) == cluster_of(kfdef)]
    return [
        *(Ref(GROUP, "KfDef", *each.key) for each in at_home),
        *(Ref.of(entry) for each in beside for entry in each.status.inventory),
    ]


def plan_removal(
    kfdef: KfDef,
    entries: Sequence[Entry],
    live_state: ClusterState,
    outcomes: Sequence[Outcome] = (),
    staying: Iterable[Ref] = (),
) -> Removal:
    """Remove one stage at a time. The next begins when all objects of this one have gone."""
    owner = Owner(kfdef.key)
    ours = {
        ref: live
        for ref in map(Ref.of, entries)
        if (live := live_state.live.get(ref))
        and (live.marked_by == owner.key or owner.label in live.metadata.labels)
    }
    hidden = [ref for ref in map(Ref.of, entries) if ref in live_state.hidden]
    marked = {Ref.of(each) for each in entries if each.keep}
    spared = [
        ref for ref, live in ours.items() if ref in marked or _is_spared(kfdef, owner, ref, live)
    ]
    staying = [*staying, *spared, *live_state.wanted, *live_state.neighbours]
    kept = [ref for ref, live in ours.items() if ref in spared or _holds(ref, live, staying)]
    doomed = [ref for ref in ours if ref not in kept]
    remaining = [
        each for each in entries if Ref.of(each) in ours or Ref.of(each) in live_state.hidden
    ]
    removal = Removal(remaining, doomed, kept)

    first = min(map(deleting_stage, [*doomed, *hidden]), default=0)
    stage = {ref: ours[ref] for ref in doomed if deleting_stage(ref) == first}
    now_due = _before_their_parts(stage)
    if kept:
        # Handle Namespaces and CRDs first: once their contents are released, we lose track of them.
        removal.effects = in_stages(
            (int(ref in spared), Release(kfdef, ref, live_state.kinds[ref], ours[ref]))
            for ref in kept
        )
        removal.waiting_for = f"Releasing {some_of([str(ref) for ref in kept])}"
    elif now_due:
        removal.effects = [
            Remove(kfdef, ref, live_state.kinds[ref], ours[ref])
            for ref in now_due
            if not ours[ref].deleting
        ]
        names = [_with_finalizers(ref, ours[ref]) for ref in now_due]
        removal.waiting_for = f"Waiting for the deletion of {some_of(names)}"

    refusals = [f"Cannot see {ref}: {live_state.hidden[ref]}" for ref in hidden] + [
        f"Cannot {each.effect}: {each.error}"
        for each in outcomes
        if isinstance(each.effect, Remove | Release) and each.effect.ref in ours
        if each.fault
    ]
    if refusals:
        removal.waiting_for, removal.is_refused = refusals[0], True
    return removal


def _is_spared(kfdef: KfDef, owner: Owner, ref: Ref, live: LiveObject) -> bool:
    policy = kfdef.spec.deletion_policy
    # Its deletion would wait for the KfDef, and the KfDef for it.
    is_home = ref.is_namespace and ref.name == kfdef.namespace and not kfdef.spec.kube_config
    return (
        live.marked_by != owner.key
        or live.metadata.annotations.get(PRUNE) == "disabled"
        or policy == "Orphan"
        or (policy == "RetainData" and ref.bears_data)
        or is_home
        or (ref.is_namespace and owner.shares(live))
    )


def _holds(ref: Ref, live: LiveObject, staying: Iterable[Ref]) -> bool:
    """Whether deleting a Namespace or a CRD would take along something that is to stay."""
    if ref.is_namespace:
        return any(each.namespace == ref.name for each in staying)
    if ref.is_definition:
        defined = ref.name.partition(".")[2], dig(live.brief.names, "kind")
        return any(each[:2] == defined for each in staying)
    return False


def _before_their_parts(stage: Mapping[Ref, LiveObject]) -> list[Ref]:
    """Delete an aggregated ClusterRole before its parts, or Kubernetes may recreate it."""
    selected = [
        labels.items()
        for live in stage.values()
        for selector in listed(live.aggregation_rule, "clusterRoleSelectors")
        if isinstance(labels := dig(selector, "matchLabels"), dict)
    ]
    return [
        ref
        for ref, live in stage.items()
        if ref.kind != "ClusterRole"
        or not any(labels <= live.metadata.labels.items() for labels in selected)
    ] or list(stage)


def _with_finalizers(ref: Ref, live: LiveObject) -> str:
    finalizers = live.metadata.finalizers if live.deleting else ()
    return f"{ref} (held by {', '.join(finalizers)})" if finalizers else str(ref)
