"""Builds the CRDs and the RBAC objects."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from farshore.domains import DEFAULT_NAMES
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING
from farshore.kube.objects import Key, Kind, Manifest, Object
from farshore.runtime.crd import Definition
from farshore.runtime.domain import READ, Domain, PolicyRule
from farshore.runtime.settings import ELECTION_RULES, RUNTIME_RULES

WRITE = ("create", "update", "patch", "delete", "deletecollection")


def crds(domains: Sequence[Domain[Any]], *, legacy: bool = False) -> list[Manifest]:
    return [
        definition.manifest()
        for domain in domains
        for definition in (*domain.definitions, *(domain.legacy_definitions if legacy else ()))
    ]


def definitions_of(domain: Domain[Any], options: Collection[str]) -> list[Definition]:
    """Return the CRDs of an installation with exactly these options."""
    absent = [kind for each in domain.options if each.name not in options for kind in each.kinds]
    return [each for each in domain.definitions if each.kind not in absent]


def policy_rules_of(domain: Domain[Any], options: Collection[str]) -> list[PolicyRule]:
    extra = [rule for each in domain.options if each.name in options for rule in each.policy_rules]
    return [*RUNTIME_RULES, *domain.policy_rules, *extra]


def needs_cluster_role(rule: PolicyRule) -> bool:
    return rule.everywhere or not rule.kind.namespaced


def rules(policy_rules: Iterable[PolicyRule]) -> list[Manifest]:
    """Merge rules, so that a group's resources with the same verbs share one."""
    verbs: dict[tuple[str, str], set[str]] = defaultdict(set)
    for rule in policy_rules:
        resource = "/".join(filter(None, [rule.kind.plural, rule.subresource]))
        verbs[rule.kind.group, resource].update(rule.verbs)
    resources = defaultdict(list)
    for (group, resource), allowed in sorted(verbs.items()):
        resources[group, *sorted(allowed)].append(resource)
    return [
        {"apiGroups": [group], "resources": names, "verbs": allowed}
        for (group, *allowed), names in resources.items()
    ]


def user_policy_rules(
    domain: Domain[Any], kinds: Sequence[Kind[Object]]
) -> dict[str, list[PolicyRule]]:
    """Return users' rules by role. Only admins may edit the powerful opt-in domains' kinds."""
    scalable = [each.kind for each in domain.definitions if each.scale and each.kind in kinds]
    view = [PolicyRule(kind, READ, part) for kind in kinds for part in ("", "status")]
    edit = [*view, *(PolicyRule(kind, WRITE) for kind in kinds)]
    edit += [PolicyRule(kind, ["get", "update", "patch"], "scale") for kind in scalable]
    admin = [*edit, *(PolicyRule(kind, ["update", "patch"], "status") for kind in kinds)]
    return {
        "view": view,
        "edit": view if domain.name not in DEFAULT_NAMES else edit,
        "admin": admin,
    }


def cluster_role(name: str, domains: Sequence[Domain[Any]]) -> Manifest:
    """Build a ClusterRole with all that these domains need, for an operator outside the cluster."""
    policy_rules = [
        rule
        for domain in domains
        for rule in policy_rules_of(domain, [each.name for each in domain.options])
    ]
    return CLUSTER_ROLE.manifest(Key("", name), rules=rules([*ELECTION_RULES, *policy_rules]))


def cluster_role_binding(name: str, subject: Manifest) -> Manifest:
    return binding(CLUSTER_ROLE_BINDING, Key("", name), subject)


def binding(kind: Kind[Object], key: Key, subject: Manifest) -> Manifest:
    """Build a binding to the role of the same name and scope."""
    role = {"apiGroup": kind.group, "kind": kind.name.removesuffix("Binding"), "name": key.name}
    return kind.manifest(key, roleRef=role, subjects=[subject])
