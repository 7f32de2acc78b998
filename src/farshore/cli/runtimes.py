"""`farshore runtimes`."""

import click


@click.command()
@click.option(
    "--image",
    "images",
    multiple=True,
    metavar="FRAMEWORK=IMAGE",
    help="The image of the torch, jax or xgboost runtime; repeatable.",
)
def runtimes(images: tuple[str, ...]) -> None:
    """Print the ClusterTrainingRuntimes that come with Farshore, as YAML."""
    from farshore.domains.training import runtimes as ours
    from farshore.install.chart import as_yaml

    chosen = dict(each.partition("=")[::2] for each in images)
    if chosen.keys() - ours.IMAGES.keys() or not all(chosen.values()):
        known = ", ".join(ours.IMAGES)
        raise click.BadParameter(f"give FRAMEWORK=IMAGE, with one of {known}", param_hint="--image")
    click.echo(as_yaml(ours.runtimes(chosen)), nl=False)
