"""The order in which objects are applied and deleted. Those of one stage go concurrently."""

from collections.abc import Iterable
from typing import TypeVar

from farshore.domains.platform.plans.objects import Ref
from farshore.runtime.plan import THEN, Effect

_WORKLOADS = (
    *("DaemonSet", "Pod", "ReplicationController", "ReplicaSet"),
    *("Deployment", "StatefulSet", "Job", "CronJob"),
)
_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_BUILT_IN_GROUPS = {"", "apps", "batch", "autoscaling", "policy"} | {
    f"{name}.k8s.io"
    for name in (
        *("admissionregistration", "apiextensions", "apiregistration", "certificates", "node"),
        *("coordination", "discovery", "flowcontrol.apiserver", "networking", "resource"),
        *("rbac.authorization", "scheduling", "storage"),
    )
}

_CUSTOM, _OTHER = "a custom kind", "any other built-in kind"
_APPLYING = (
    ("Namespace", "CustomResourceDefinition"),
    ("ResourceQuota", "LimitRange"),
    (_OTHER,),
    ("RoleBinding", "ClusterRoleBinding"),  # A tenant may bind only a role that exists.
    _WORKLOADS,
    (*_WEBHOOKS, "APIService"),
    (_CUSTOM,),
)
# Webhooks go first, so that none can refuse what follows. Custom objects, and the CRDs that take
# users' own objects with them, go while the controllers that release their finalizers still run.
_DELETING = (
    _WEBHOOKS,
    (_CUSTOM,),
    ("CustomResourceDefinition", "APIService"),
    _WORKLOADS,
    (_OTHER,),
    ("Namespace",),
)

S = TypeVar("S", int, tuple[int, int])


def is_built_in(ref: Ref) -> bool:
    return ref.group in _BUILT_IN_GROUPS


def applying_stage(ref: Ref) -> int:
    return _stage(ref, _APPLYING)


def deleting_stage(ref: Ref) -> int:
    return _stage(ref, _DELETING)


def in_stages(effects: Iterable[tuple[S, Effect]]) -> list[Effect]:
    stages: dict[S, list[Effect]] = {}
    for stage, effect in effects:
        stages.setdefault(stage, [THEN]).append(effect)
    return [effect for stage in sorted(stages) for effect in stages[stage]][1:]


def _stage(ref: Ref, stages: tuple[tuple[str, ...], ...]) -> int:
    names = (ref.kind, _OTHER) if is_built_in(ref) else (_CUSTOM,)
    return next(index for name in names for index, stage in enumerate(stages) if name in stage)
