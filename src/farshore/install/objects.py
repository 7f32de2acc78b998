"""CRDs and RBAC."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING
from farshore.kube.objects import Key, Manifest
from farshore.runtime.domain import Domain
from farshore.runtime.operator import RUNTIME_RIGHTS


def crds(domains: Sequence[Domain[Any]], *, legacy: bool = False) -> list[Manifest]:
    return [
        definition.manifest()
        for domain in domains
        for definition in (*domain.definitions, *(domain.legacy_definitions if legacy else ()))
    ]


def cluster_role(name: str, domains: Sequence[Domain[Any]]) -> Manifest:
    """All that an operator needs to run these domains, and no more."""
    verbs: dict[tuple[str, str], set[str]] = defaultdict(set)
    for right in [*RUNTIME_RIGHTS, *(right for domain in domains for right in domain.rights)]:
        resource = "/".join(filter(None, [right.kind.plural, right.subresource]))
        verbs[right.kind.group, resource].update(right.verbs)
    rules = [
        {"apiGroups": [group], "resources": [resource], "verbs": sorted(allowed)}
        for (group, resource), allowed in sorted(verbs.items())
    ]
    return CLUSTER_ROLE.manifest(Key("", name), rules=rules)


def cluster_role_binding(name: str, subject: Manifest) -> Manifest:
    role = {"apiGroup": CLUSTER_ROLE.group, "kind": CLUSTER_ROLE.name, "name": name}
    return CLUSTER_ROLE_BINDING.manifest(Key("", name), roleRef=role, subjects=[subject])
