"""The pod and the Service of a replica."""

from typing import Any

from farshore.domains.training.api.pod import INDEX_LABEL, ROLE_LABEL
from farshore.domains.training.plans.gang import join_group, scheduler_name
from farshore.domains.training.plans.layout import Env, Layout, ReplicaType, Slot
from farshore.domains.training.plans.master_wait import add_master_wait
from farshore.domains.training.plans.models import add_models
from farshore.domains.training.plans.template import Port
from farshore.kube.kinds import SERVICE
from farshore.kube.objects import Manifest, without_nulls
from farshore.kube.pods import POD
from farshore.models.api import Claim
from farshore.runtime.plan import Create, Event

# The rest of a template's metadata goes to the API server, which refuses what is misspelt.
_NOT_INHERITED = (
    *("name", "generateName", "namespace", "uid", "resourceVersion", "creationTimestamp"),
    "managedFields",
)


def pod_for(layout: Layout[Any], slot: Slot, claim: Claim | None = None) -> Create:
    role = layout.roles[slot.role]
    template = without_nulls(role.raw)
    metadata = {k: v for k, v in template.get("metadata", {}).items() if k not in _NOT_INHERITED}
    metadata["labels"] = role.template.metadata.labels | _labels(layout, slot)
    if layout.is_master(slot):
        metadata["labels"][ROLE_LABEL] = "master"
    layout.mark(slot, metadata)

    spec = template["spec"] | {"restartPolicy": _pod_restart_policy(layout, role)}
    env = layout.env(slot)
    for container, read in zip(spec["containers"], role.template.spec.containers, strict=True):
        if env and layout.gets_env(role, read):
            container["env"] = merged_env(env, container.get("env", []))
        if read is role.main and _lacks_port(layout, role):
            port = {"name": layout.port_name, "containerPort": role.port}
            container.setdefault("ports", []).append(port)
    add_master_wait(layout, slot, spec)
    layout.complete(slot, spec)
    add_models(layout, slot, claim, metadata, spec)
    join_group(layout, slot, metadata, spec)
    return layout.child(POD, slot.name, metadata, spec=spec)


def service_for(layout: Layout[Any], slot: Slot) -> Create:
    role, labels = layout.roles[slot.role], _labels(layout, slot)
    added = [Port(role.port, layout.port_name)] if _lacks_port(layout, role) else []
    # Unlike a container's, a Service's ports must all differ and all have names.
    distinct = {(each.container_port, each.protocol): each for each in (*role.main.ports, *added)}
    ports = [
        {"name": each.name or f"{protocol.lower()}-{number}", "port": number, "protocol": protocol}
        for (number, protocol), each in distinct.items()
    ]
    spec = {"clusterIP": "None", "selector": labels, "ports": ports}
    return layout.child(SERVICE, slot.name, {"labels": labels}, spec=spec)


def template_warnings(layout: Layout[Any]) -> list[Event]:
    """Return warnings for settings that will have no effect."""
    warnings = [Event("Deprecated", message) for message in layout.deprecations]
    gang = scheduler_name(layout)
    for role in layout.roles.values():
        spec, field = role.template.spec, f"{role.field}.template.spec"
        if spec.restart_policy:
            message = f"{field}.restartPolicy is overridden by {role.field}.restartPolicy"
            warnings.append(Event("SetPodTemplateRestartPolicy", message))
        if gang and spec.scheduler_name not in ("", gang):
            message = f"{field}.schedulerName is not {gang}, so these pods may start alone"
            warnings.append(Event("SetPodTemplateSchedulerName", message))
        if clashes := _clashes(layout, role):
            message = f"{field} sets {', '.join(clashes)}, which the operator overrides"
            warnings.append(Event("EnvOverridden", message))
    return warnings


def _labels(layout: Layout[Any], slot: Slot) -> dict[str, str]:
    indexed = slot.name.endswith(f"-{slot.index}")
    return layout.labels(slot.role) | ({INDEX_LABEL: str(slot.index)} if indexed else {})


def _pod_restart_policy(layout: Layout[Any], role: ReplicaType) -> str:
    """Choose the pod's policy, so that the kubelet restarts nothing that we must judge first."""
    ours = ("ExitCode", "OnFailure") if layout.restarts_group else ("ExitCode",)
    return "Never" if role.restart_policy in ours else role.restart_policy


def _lacks_port(layout: Layout[Any], role: ReplicaType) -> bool:
    return bool(layout.port_name) and all(p.name != layout.port_name for p in role.main.ports)


def merged_env(ours: Env, theirs: list[Manifest]) -> list[Manifest]:
    """Merge variables with ours first, since `$(NAME)` can refer only to an earlier one."""
    return [
        *({"name": k, "value" if isinstance(v, str) else "valueFrom": v} for k, v in ours.items()),
        *(each for each in theirs if each["name"] not in ours),
    ]


def _clashes(layout: Layout[Any], role: ReplicaType) -> list[str]:
    slots = layout.of(role.name)
    # A value that is right for the first replica may be wrong for the last.
    envs = [layout.env(slot) for slot in slots[:1] + slots[-1:]]
    containers = (each for each in role.template.spec.containers if layout.gets_env(role, each))
    given = [variable for container in containers for variable in container.env]
    return sorted({v.name for v in given for env in envs if env.get(v.name, v.value) != v.value})
