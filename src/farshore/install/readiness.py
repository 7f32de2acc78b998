"""Whether a cluster is ready for Farshore: its version, CRDs, rights and what a domain needs."""

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from farshore.core.errors import some_of
from farshore.install import objects
from farshore.kube import kinds
from farshore.kube.client import Client
from farshore.kube.decoding import decode
from farshore.kube.objects import Key, Manifest, Object
from farshore.kube.reviews import User, is_allowed
from farshore.runtime.crd import Definition, Schema
from farshore.runtime.domain import CheckResult, Domain, PolicyRule

OLDEST = (1, 29)
"""The oldest supported Kubernetes, in which CRD validation rules became stable."""


class _Crd(Object, frozen=True):
    spec: Manifest = {}


_CRD = kinds.CRD.read_as(_Crd)


async def check_version(client: Client) -> CheckResult:
    version = decode(await client.transport.request("GET", "/version"), Manifest)["gitVersion"]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST:
        return CheckResult("fail", f"Kubernetes {version} is older than {OLDEST[0]}.{OLDEST[1]}")
    return CheckResult("ok", f"Kubernetes {version}")


async def check_crds(
    client: Client, domain: Domain[Any], options: Collection[str]
) -> list[CheckResult]:
    needed = objects.definitions_of(domain, options)
    found = {
        each: await client.get(_CRD, Key("", f"{each.kind.plural}.{each.kind.group}"))
        for each in (*needed, *domain.legacy_definitions)
    }
    schemas = {each: _served_schema(crd, each) for each, crd in found.items() if crd}
    # Another operator's CRD must not be replaced.
    foreign = [each for each in schemas if each.optional and not await is_ours(client, each)]
    uninstalled = [each.kind.name for each in needed if each.optional and each not in schemas]
    spares = foreign or len(needed) < len(domain.definitions)
    legacy = " --legacy" if schemas.keys() - set(needed) else ""
    selector = " --selector '!farshore-optional'" if spares else ""
    advice = (
        f"farshore crds {domain.name}{legacy} | "
        f"kubectl apply --server-side --force-conflicts{selector} -f -"
    )

    findings = []
    for each, schema in schemas.items():
        title = f"the CRD of {each.kind.name} in {each.kind.group}"
        if each in foreign:
            findings.append(
                CheckResult("warn", f"{title} is another operator's, and is left to it")
            )
        elif schema is None:
            findings.append(CheckResult("fail", f"{title} lacks {each.kind.api_version}", advice))
        elif lost := list(dropped_fields(each.outline(), schema)):
            findings.append(CheckResult("fail", f"{title} would drop {some_of(lost, 3)}", advice))
    if uninstalled:
        findings.append(CheckResult("warn", f"no CRD for the optional {', '.join(uninstalled)}"))
    if absent := [each.kind.name for each in needed if not each.optional and each not in schemas]:
        findings.append(CheckResult("fail", f"no CRD for {', '.join(absent)}", advice))
    return findings or [CheckResult("ok", "the CRDs are up to date")]


async def is_ours(client: Client, definition: Definition) -> bool:
    """Whether the cluster serves a kind in the version and the category that we give it."""
    return await client.serves(definition.kind, definition.category)


def _served_schema(crd: _Crd, definition: Definition) -> Schema | None:
    wanted = definition.kind.api_version.rpartition("/")[2]
    served = (each for each in crd.spec["versions"] if each["name"] == wanted and each["served"])
    return next((each["schema"]["openAPIV3Schema"] for each in served), None)


def dropped_fields(ours: Schema, theirs: Schema, path: str = "") -> Iterator[str]:
    """Return the fields of our schema that a CRD with their schema would prune."""
    if theirs.get("x-kubernetes-preserve-unknown-fields") or path == ".metadata":
        return
    for name, field in ours.get("properties", {}).items():
        known = theirs.get("properties", {}).get(name) or theirs.get("additionalProperties")
        if isinstance(known, dict):
            yield from dropped_fields(field, known, f"{path}.{name}")
        elif path or name not in ("apiVersion", "kind", "metadata"):
            yield f"{path}.{name}"[1:]
    for part, mark in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(ours.get(part), dict) and isinstance(theirs.get(part), dict):
            yield from dropped_fields(ours[part], theirs[part], path + mark)


async def check_permissions(
    client: Client, policy_rules: Sequence[PolicyRule], namespace: str, user: User | None
) -> list[CheckResult]:
    """Check the permissions of `user`, or else of the client. No namespace means all."""

    def question(rule: PolicyRule, verb: str) -> Manifest:
        return {
            "verb": verb,
            "group": rule.kind.group,
            "resource": rule.kind.plural,
            "subresource": rule.subresource,
            "namespace": "" if objects.needs_cluster_role(rule) else namespace,
        }

    questions = {
        f"{verb} {rule.kind.plural}/{rule.subresource}".rstrip("/"): question(rule, verb)
        for rule in sorted(policy_rules, key=objects.needs_cluster_role)
        for verb in rule.verbs
    }
    answers = await asyncio.gather(
        *(is_allowed(client, {"resourceAttributes": each}, user) for each in questions.values())
    )
    who = user.username if user else "this user"
    if lacking := [name for name, allowed in zip(questions, answers, strict=True) if not allowed]:
        advice = "`farshore manifests` prints the roles that the operator needs."
        return [CheckResult("fail", f"{who} may not {some_of(lacking, 5)}", advice)]
    return [CheckResult("ok", f"{who} has the {len(questions)} rights needed")]
