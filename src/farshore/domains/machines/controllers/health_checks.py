"""The MachineHealthCheck controller."""

from collections.abc import Sequence

import msgspec

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.health_check import HEALTH_CHECK, HealthCheck
from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.plans.claims import Responsibility
from farshore.domains.machines.plans.health_check import (
    ObservedCheck,
    Remediator,
    plan_check,
    refuse_check,
)
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, NotFound
from farshore.kube.objects import Manifest, Object, ObjectReference
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


class _Unusable(FarshoreError):
    pass


class _TemplateSpec(msgspec.Struct):
    template: Manifest


class _Template(msgspec.Struct):
    spec: _TemplateSpec


def check_controller(
    cluster: Cluster, caches: MachineCaches
) -> Controller[HealthCheck, ObservedCheck | None]:
    checks = cluster.cache(HEALTH_CHECK)

    async def observe(check: HealthCheck, outcomes: Sequence[Outcome]) -> ObservedCheck | None:
        if not caches.is_ours(Responsibility.NEUTRAL, check):
            return None
        remediator, problem = None, ""
        if ref := check.spec.remediation_template:
            try:
                remediator = await _remediator(cluster.client, check, ref)
            except (_Unusable, NotFound, Forbidden, msgspec.ValidationError) as error:
                problem = f"spec.remediationTemplate: {error}"
        machines = caches.machines.in_namespace(check.namespace)
        return ObservedCheck(machines, caches.nodes_of(machines), remediator, problem, outcomes)

    return Controller(
        name="machinehealthcheck",
        objects=checks,
        triggers=caches.group_triggers(checks),
        observe=observe,
        plan=plan_check,
        refuse=refuse_check,
    )


async def _remediator(client: Client, check: Object, ref: ObjectReference) -> Remediator:
    if ref.namespace not in ("", check.namespace):
        raise _Unusable("it must be in the health check's own namespace")
    # Require a group, so that no core kind, such as PodTemplate, can serve as a template.
    if not (ref.name and ref.kind.endswith("Template") and ref.api_version.count("/") == 1):
        raise _Unusable(
            "it needs a name, an apiVersion with a group, and a kind ending in Template"
        )
    served = await client.served(ref.api_version)
    names = (ref.kind, ref.kind.removesuffix("Template"))
    if lacking := [name for name in names if name not in served or not served[name].namespaced]:
        raise _Unusable(f"{ref.api_version} has no namespaced kind {lacking[0]}")
    template_kind, kind = (served[name] for name in names)
    reply = await client.transport.request("GET", template_kind.path(check.namespace, ref.name))
    template = msgspec.json.decode(reply, type=_Template).spec.template
    requests = await client.find(kind, check.namespace)
    return Remediator(kind, template, {each.name: each for each in requests})
