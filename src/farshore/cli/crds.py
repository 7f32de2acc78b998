"""`farshore crds`."""

import click


@click.command()
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
@click.option("--legacy", is_flag=True, help="Add those of Propeller's earlier API group.")
def crds(domains: tuple[str, ...], legacy: bool) -> None:
    """Print the CustomResourceDefinitions of the named domains, or of all, as YAML."""
    from farshore.domains import NAMES, load_domains
    from farshore.install import objects
    from farshore.install.chart import as_yaml

    click.echo(as_yaml(objects.crds(load_domains(domains or NAMES), legacy=legacy)), nl=False)
