"""`farshore check`."""

from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from typing import Any

import click
from click.core import ParameterSource

from farshore.cli.clusters import chosen_cluster
from farshore.cli.operator import enabled, operator, operator_options
from farshore.cli.options import settings_from
from farshore.cli.running import run_to_end
from farshore.core.errors import printable
from farshore.domains import load_domains
from farshore.install import jobset, objects, predecessors, readiness
from farshore.install.broker import ChartBroker
from farshore.install.predecessors import DEPLOYMENT, Deployment, installed_operator
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden
from farshore.kube.objects import Key
from farshore.kube.reviews import User, service_account
from farshore.runtime.domain import CheckResult, Domain

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}
_INHERITED = ("enable", "namespace", "enable_scheme", "disable_scheme", "default_service_account")
"""The flags of an installed operator that decide what it needs from the cluster."""


@click.command(params=operator_options(load_domains()))
@click.pass_context
def check(context: click.Context, /, **values: Any) -> None:
    """Say whether the cluster is ready for an operator with these flags. Exits 1 if it isn't.

    If Farshore is installed, its domains and its service account are checked. If not, your own
    rights are.
    """
    given = {n for n in values if context.get_parameter_source(n) is not ParameterSource.DEFAULT}
    if not run_to_end(_report(values, given)):
        raise click.ClickException("the cluster is not ready")
    click.echo("The cluster is ready.")


async def _report(values: dict[str, Any], given: set[str]) -> bool:
    ready = True
    async with Client(chosen_cluster(None, values["kubeconfig"], values["context"])) as client:
        async for subject, finding in _findings(client, values, given):
            mark = click.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict])
            click.echo(f"{mark}  {subject}: {printable(finding.message)}")
            if finding.advice:
                click.echo(f"      {printable(finding.advice)}")
            ready &= finding.verdict != "fail"
    return ready


async def _findings(
    client: Client, values: dict[str, Any], given: set[str]
) -> AsyncIterator[tuple[str, CheckResult]]:
    yield "cluster", await readiness.check_version(client)
    deployments: Sequence[Deployment] = ()
    try:
        deployments = await client.find(DEPLOYMENT)
    except Forbidden as error:
        yield "cluster", CheckResult("warn", f"cannot look for running operators: {error}")
    installed, user = installed_operator(deployments, values["namespace"]), None
    if installed:
        yield "cluster", _about(installed)
        if broker := ChartBroker.beside(installed, deployments):
            for finding in broker.check():
                yield "cluster", finding
            if broker.settings.acl:  # It has one session for each login, so ours would evict.
                values["mqtt_address"] = ""
        user = service_account(Key(installed.namespace, installed.pod["serviceAccountName"]))
        arguments = installed.pod["containers"][0].get("args", [])
        theirs = operator.make_context("", list(arguments), resilient_parsing=True).params
        values |= {name: theirs[name] for name in (theirs.keys() & _INHERITED) - given}
    for domain in enabled(values["enable"]):
        settings = settings_from(domain.settings, values)
        for step in _steps(client, domain, settings, values["namespace"], deployments, user):
            try:
                findings = await step
            except Forbidden as error:
                findings = [CheckResult("warn", f"not checked: {error}")]
            for finding in findings:
                yield domain.name, finding


def _steps(
    client: Client,
    domain: Domain[Any],
    settings: object,
    namespace: str,
    deployments: Sequence[Deployment],
    user: User | None,
) -> Iterator[Awaitable[list[CheckResult]]]:
    options = [each.name for each in domain.options if each.is_on(settings)]
    yield readiness.check_crds(client, domain, options)
    yield readiness.check_permissions(
        client, objects.policy_rules_of(domain, options), namespace, user
    )
    if old := domain.replaces:
        lease = domain.lease_name(settings)
        yield predecessors.check_predecessor(client, old, lease, deployments, namespace)
    for option in (each for each in domain.options if each.name in options):
        yield predecessors.check_rival(client, domain, option, deployments, namespace)
    if domain.name == "training":  # Kueue is stopped by TrainJob's CRD, whoever serves it.
        yield jobset.check_kueue(client, wanted="trainJobs" in options)
    yield predecessors.check_webhooks(client, domain)
    if domain.probe:
        yield domain.probe(settings)


def _about(installed: Deployment) -> CheckResult:
    ready, wanted = installed.status.get("readyReplicas", 0), installed.spec["replicas"]
    message = f"Farshore is installed as {installed.key}, with {ready} of {wanted} replicas ready"
    if ready < wanted:
        logs = f"kubectl -n {installed.namespace} logs deployment/{installed.name}"
        return CheckResult("warn" if ready else "fail", message, logs)
    return CheckResult("ok", message)
