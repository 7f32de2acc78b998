"""Finds what a replaced operator has left in a cluster: itself, its Lease and its webhooks."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from farshore.install.deployment import LABELS
from farshore.install.readiness import is_ours
from farshore.kube import kinds
from farshore.kube.client import Client
from farshore.kube.objects import Key, Kind, Manifest, Model, Object
from farshore.runtime.domain import CheckResult, Domain, Option, Predecessor
from farshore.runtime.election import LEASE, OURS

_NAMESPACE_VARIABLES = ("WATCH_NAMESPACE", "KUBEFLOW_NAMESPACE")


class Deployment(Object, frozen=True):
    spec: Manifest = {}
    status: Manifest = {}

    @property
    def pod(self) -> Manifest:
        pod: Manifest = self.spec["template"]["spec"]
        return pod

    @property
    def is_farshore(self) -> bool:
        return LABELS.items() <= self.metadata.labels.items()

    @property
    def watched(self) -> str:
        """Return the one namespace that an operator serves, if its manifest shows one."""
        for container in self.pod["containers"]:
            words = [part for each in container.get("args", ()) for part in each.split("=", 1)]
            if "--namespace" in words[:-1]:
                return str(words[words.index("--namespace") + 1])
            for variable in container.get("env", ()):
                if variable["name"] in _NAMESPACE_VARIABLES:
                    return str(variable.get("value", ""))
        return ""


def installed_operator(deployments: Sequence[Deployment], namespace: str) -> Deployment | None:
    """Return the Farshore operator that serves a namespace, or any if that is empty."""
    ours = (each for each in deployments if each.is_farshore)
    return next((each for each in ours if not namespace or each.watched in ("", namespace)), None)


class _Rule(Model, frozen=True):
    api_groups: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()

    def covers(self, kind: Kind[Object]) -> bool:
        names = {each.partition("/")[0] for each in self.resources}
        return bool({kind.group, "*"} & {*self.api_groups} and {kind.plural, "*"} & names)


class _Webhook(Model, frozen=True):
    client_config: Manifest
    failure_policy: str = "Fail"
    rules: tuple[_Rule, ...] = ()


class _Webhooks(Object, frozen=True):
    webhooks: tuple[_Webhook, ...] = ()


class _Endpoints(Object, frozen=True):
    endpoints: tuple[Manifest, ...] | None = None


DEPLOYMENT = kinds.DEPLOYMENT.read_as(Deployment)
_SLICE = kinds.ENDPOINT_SLICE.read_as(_Endpoints)
_WEBHOOK_KINDS = [kind.read_as(_Webhooks) for kind in (kinds.VALIDATING, kinds.MUTATING)]


async def check_predecessor(
    client: Client,
    old: Predecessor,
    lease: str,
    deployments: Sequence[Deployment],
    namespace: str,
) -> list[CheckResult]:
    """Check for a replaced operator. `namespace` is Farshore's, if it serves only one."""
    found = [each for each in deployments if _is_live(each, old)]
    findings = [_about(each, old, namespace) for each in found]
    for name in (lease, *old.earlier_leases):
        for held in await client.find(LEASE, fields=f"metadata.name={name}"):
            holder, renewed = held.spec.holder_identity, held.spec.renew_time
            term = timedelta(seconds=held.spec.lease_duration_seconds)
            is_fresh = holder and renewed and datetime.now(UTC) < renewed + term
            is_known = holder.startswith(OURS) or held.namespace in (d.namespace for d in found)
            if is_fresh and not is_known:
                advice = "Stop it, or both operators will act on the same objects."
                message = f"{old.title} holds the Lease {held.key}, as {holder}"
                findings.append(CheckResult("fail", message, advice))
    return findings or [CheckResult("ok", f"{old.title} is not running")]


async def check_rival(
    client: Client,
    domain: Domain[Any],
    option: Option,
    deployments: Sequence[Deployment],
    namespace: str,
) -> list[CheckResult]:
    """Check for another operator that would act on the kinds of an option that is on."""
    if (rival := option.rival) is None:
        return []
    kind, findings = option.kinds[0], []
    definition = next(each for each in domain.definitions if each.kind == kind)
    for each in (each for each in deployments if _is_live(each, rival)):
        finding = _about(each, rival, namespace)
        if finding.verdict == "fail":
            # While the CRD is that operator's own, we leave its jobs alone.
            clashes = await is_ours(client, definition)
            verdict: Literal["fail", "warn"] = "fail" if clashes else "warn"
            advice = (
                f"To keep it, leave the option {option.name} off, which is "
                f"{' '.join(option.otherwise)}. To replace it: {finding.advice}"
            )
            finding = CheckResult(verdict, f"{finding.message}, and serves {kind.name} too", advice)
        findings.append(finding)
    return findings


def _is_live(deployment: Deployment, old: Predecessor) -> bool:
    images = [each.get("image", "") for each in deployment.pod["containers"]]
    signs = [deployment.name, *deployment.metadata.labels.values(), *images]
    return (
        any(mark in sign for mark in old.marks for sign in signs)
        and not (deployment.is_farshore or deployment.name in old.operands)
        and bool(deployment.spec["replicas"] or deployment.status.get("replicas"))
    )


def _about(deployment: Deployment, old: Predecessor, namespace: str) -> CheckResult:
    message = f"{old.title} runs as the Deployment {deployment.key}"
    if namespace and deployment.watched not in ("", namespace):
        return CheckResult("ok", f"{message}, but serves only {deployment.watched}")
    stop = f"kubectl -n {deployment.namespace} scale deployment {deployment.name} --replicas=0"
    return CheckResult("fail", message, stop)


async def check_webhooks(client: Client, domain: Domain[Any]) -> list[CheckResult]:
    marks = domain.replaces.marks if domain.replaces else ()
    findings = []
    for kind in _WEBHOOK_KINDS:
        for each in await client.find(kind):
            title = f"the {kind.name} {each.name}"
            advice = f"kubectl delete {kind.name.lower()} {each.name}"
            for service, guarded in _required_services(each, domain.kinds).items():
                is_predecessors = any(mark in service.name for mark in marks)
                if not await _answers(client, service):
                    message = f"{title} refuses every {guarded}: its Service {service} has no pods"
                    # Another program's webhook may be down for just a moment.
                    fix = f"Start that Service's pods or, if they have gone for good: {advice}"
                    findings.append(
                        CheckResult("fail", message, advice if is_predecessors else fix)
                    )
                elif is_predecessors:
                    message = f"{title} will refuse every {guarded} once its operator stops"
                    findings.append(CheckResult("warn", message, advice))
    return findings or [CheckResult("ok", "no webhook is in the way")]


def _required_services(configuration: _Webhooks, ours: Sequence[Kind[Object]]) -> dict[Key, str]:
    """Return the webhook Services that writes to `ours` depend on, each with one such kind."""
    found: dict[Key, str] = {}
    for webhook in configuration.webhooks:
        guarded = [kind.name for kind in ours if any(rule.covers(kind) for rule in webhook.rules)]
        service = webhook.client_config.get("service")
        if guarded and service and webhook.failure_policy == "Fail":
            found.setdefault(Key(service["namespace"], service["name"]), guarded[0])
    return found


async def _answers(client: Client, service: Key) -> bool:
    return any(
        endpoint.get("conditions", {}).get("ready", True)
        for each in await client.find(_SLICE, service.namespace)
        if each.metadata.labels.get("kubernetes.io/service-name") == service.name
        for endpoint in each.endpoints or ()
    )
