"""`farshore manifests`."""

import re
from typing import Any

import click

from farshore.cli.operator import ENABLE, enabled, operator
from farshore.core.errors import FarshoreError
from farshore.domains import load_domains
from farshore.install import deployment
from farshore.install.chart import as_yaml

_OPTIONS = {each.name: each.help for domain in load_domains() for each in domain.options}
_SECRET_FLAGS = ("--api-key", "--client-key")


def _namespace(context: click.Context, option: click.Parameter, name: str) -> str:
    if name != option.default and not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise click.BadParameter(f"{name!r} cannot name a namespace")
    return name


@click.command(params=[ENABLE])
@click.option(
    "-n", "--namespace", default=deployment.NAME, callback=_namespace, help="Where it runs."
)
@click.option(
    "--watch-namespace", default="", callback=_namespace, help="Serve only this namespace."
)
@click.option("--image", default=deployment.DEFAULT_IMAGE, show_default=True)
@click.option("--replicas", type=click.IntRange(0), default=1, show_default=True)
@click.option("--secret", default="", help="A Secret of variables: FARSHORE_API_KEY, AWS_*.")
@click.option(
    "--s3",
    default="",
    metavar="s3://BUCKET/PREFIX",
    help="Keep payloads in S3, and not on a volume.",
)
@click.option("--shared-volume", is_flag=True, help="Claim a volume that many nodes can write.")
@click.option("--secure-metrics", is_flag=True, help="Serve /metrics with TLS and authorization.")
@click.option(
    "--with",
    "options",
    multiple=True,
    type=click.Choice(list(_OPTIONS)),
    help=" ".join(f"{name}: {help}" for name, help in _OPTIONS.items()),
)
@click.argument("flags", nargs=-1, metavar="[-- OPERATOR_FLAG...]")
def manifests(enable: str, **values: Any) -> None:
    """Print all that installs the operator, for `kubectl apply --server-side -f -`."""
    if any(flag.partition("=")[0] in _SECRET_FLAGS for flag in values["flags"]):
        raise FarshoreError("put the broker's password in a Secret, and name that with --secret")
    if values["s3"] and not values["s3"].startswith("s3://"):
        raise FarshoreError("--s3 must be of the form s3://BUCKET/PREFIX")
    operator.make_context("operator", list(values["flags"]))  # Fail now, and not later in a pod.
    wanted = deployment.Installation(domains=enabled(enable), **values)
    click.echo(as_yaml(deployment.manifests(wanted)), nl=False)
