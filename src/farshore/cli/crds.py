"""`farshore crds`."""

import json

import click
import yaml

from farshore.domains import DOMAINS, domains_named
from farshore.install import objects


@click.command()
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
@click.option("--legacy", is_flag=True, help="Add those of Propeller's earlier API group.")
def crds(domains: tuple[str, ...], legacy: bool) -> None:
    """Print the CustomResourceDefinitions of the named domains, or of all, as YAML."""
    manifests = objects.crds(domains_named(domains) or DOMAINS, legacy=legacy)
    # Through JSON, or parts that are shared in memory would be written as YAML aliases.
    click.echo(yaml.safe_dump_all(json.loads(json.dumps(manifests)), sort_keys=False), nl=False)
