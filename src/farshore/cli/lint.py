"""`farshore lint`."""

import sys

import click

from farshore.core.errors import FarshoreError, counted, printable


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path())
def lint(files: tuple[str, ...]) -> None:
    """Check manifests without a cluster, and point at the line and field. Exits 1 on a problem.

    FILE is as for `farshore run`. Kinds that aren't Farshore's are counted but not checked. Of a
    pod template, the types are checked, and the rest only by an API server.
    """
    from farshore.client import lint as linter
    from farshore.client.catalog import definition_of
    from farshore.client.manifests import read_manifests

    problems: list[FarshoreError | str] = []
    ours = others = 0
    for name in files:
        try:
            documents = read_manifests([name], problems.append)
        except FarshoreError as error:
            problems.append(error)
            continue
        for document in documents:
            found = linter.lint(document, lambda warning: click.echo(printable(warning), err=True))
            problems += found
            is_ours = bool(found or definition_of(document))
            ours, others = ours + is_ours, others + (not is_ours)
    for problem in problems:
        click.echo(printable(str(problem)))
    skipped = f"; {others} of other kinds not checked" if others else ""
    count = f"{len(problems) or 'No'} problem{'s' * (len(problems) != 1)}"
    click.echo(f"{count} in {counted(ours, 'manifest')}{skipped}", err=True)
    sys.exit(1 if problems else 0)
