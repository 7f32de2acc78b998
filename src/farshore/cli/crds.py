"""`farshore crds`."""

import json

import click
import yaml

from farshore.domains import DOMAINS, domains_named
from farshore.install import objects


@click.command()
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
def crds(domains: tuple[str, ...]) -> None:
    """Print the CustomResourceDefinitions of the named domains, or of all, as YAML."""
    manifests = objects.crds(domains_named(domains) or DOMAINS)
    # Through JSON, or parts that are shared in memory would be written as YAML aliases.
    click.echo(yaml.safe_dump_all(json.loads(json.dumps(manifests)), sort_keys=False), nl=False)
