"""`farshore diff`."""

import sys
from pathlib import Path
from typing import Any

import click

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.failures import explained
from farshore.cli.options import options_for, settings_from
from farshore.domains.platform.settings import PlatformSettings


@click.command(params=options_for(PlatformSettings))
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@cluster_options
def diff(
    files: tuple[str, ...],
    namespace: str | None,
    kubeconfig: Path | None,
    context: str,
    **values: Any,
) -> None:
    """Show what applying the KfDefs in FILE would change. Nothing is written.

    Exits 0 if nothing would change, 1 if something would, and 2 on an error. Give it the
    operator's flags for the operator's result. The cluster is chosen as by `farshore run`.
    """
    from farshore.cli.diffs import kfdefs_among, show_changes
    from farshore.cli.running import run_to_end
    from farshore.client.manifests import read_manifests

    try:
        with explained():
            settings = settings_from(PlatformSettings, values)
            documents = read_manifests(files)
            access = chosen_cluster(namespace, kubeconfig, context)
            kfdefs = kfdefs_among(documents, access.namespace)
            differs = run_to_end(show_changes(access, kfdefs, settings))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    sys.exit(1 if differs else 0)
