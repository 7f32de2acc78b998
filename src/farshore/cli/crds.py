"""`farshore crds`."""

import click


@click.command()
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
@click.option("--legacy", is_flag=True, help="Add those of Propeller's earlier API group.")
@click.option(
    "--jobset-stand-in",
    is_flag=True,
    help="Print only a stand-in for JobSet's CRD, which Kueue needs beside TrainJob. "
    "Pipe it to `kubectl create`, which never replaces JobSet's own.",
)
def crds(domains: tuple[str, ...], legacy: bool, jobset_stand_in: bool) -> None:
    """Print the CustomResourceDefinitions of the named domains, or of all, as YAML."""
    from farshore.domains import NAMES, load_domains
    from farshore.install import jobset, objects
    from farshore.install.chart import as_yaml

    if jobset_stand_in:
        documents = [jobset.stand_in_crd()]
    else:
        documents = objects.crds(load_domains(domains or NAMES), legacy=legacy)
    click.echo(as_yaml(documents), nl=False)
