"""The commands that work on every kind. They import their code late, so that help is quick."""

from typing import Any

import click

from farshore.cli.clusters import cluster_options, on_cluster
from farshore.cli.completion import complete_objects

_ONE = click.argument(
    "words", nargs=-1, required=True, metavar="[KIND/]NAME", shell_complete=complete_objects
)
_SOME = click.argument(
    "words", nargs=-1, required=True, metavar="[KIND/]NAME...", shell_complete=complete_objects
)
_OUTPUT = click.option("-o", "--output", type=click.Choice(["json", "yaml"]), help="For programs.")


@click.command()
@click.argument("words", nargs=-1, metavar="[KIND] [NAME]...", shell_complete=complete_objects)
@click.option("-A", "--all-namespaces", is_flag=True, help="List objects in every namespace.")
@click.option("-l", "--selector", default="", help="List only objects with these labels.")
@click.option(
    "-o", "--output", type=click.Choice(["wide", "name", "json", "yaml"]), help="Another format."
)
@cluster_options
def get(
    words: tuple[str, ...], all_namespaces: bool, selector: str, output: str | None, **cluster: Any
) -> None:
    """List objects with their state, and what each waits for.

    KIND is any name that kubectl takes for one, or jobs, devices or platforms. With no KIND, it
    lists everything but the parts of jobs and sets.
    """
    from farshore.cli.listing import list_objects

    on_cluster(cluster, lambda c: list_objects(c, words, all_namespaces, selector, output))


@click.command()
@_ONE
@click.option("-w", "--watch", is_flag=True, help="Follow it, until it ends.")
@_OUTPUT
@cluster_options
def tree(words: tuple[str, ...], watch: bool, output: str | None, **cluster: Any) -> None:
    """Show an object with its parts: a job's tasks, rounds or pods, or a set's machines."""
    from farshore.cli.inspecting import show_tree, watch_tree

    if watch and output:
        raise click.UsageError("--watch and --output exclude each other")
    on_cluster(cluster, lambda c: watch_tree(c, words) if watch else show_tree(c, words, output))


@click.command()
@_ONE
@_OUTPUT
@cluster_options
def why(words: tuple[str, ...], output: str | None, **cluster: Any) -> None:
    """Follow an object down to its first blocker, and print the cause and the next step."""
    from farshore.cli.inspecting import show_why

    on_cluster(cluster, lambda client: show_why(client, words, output))


@click.command()
@_ONE
@click.option("-s", "--step", default="", help="One part, by its name in the tree: worker-1.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing until it ends.")
@click.option("--tail", type=click.IntRange(0), help="Start this many lines from the end.")
@click.option("--device", default="", help="For a FederatedJob: the Proplet whose log to print.")
@cluster_options
def logs(
    words: tuple[str, ...], step: str, follow: bool, tail: int | None, device: str, **cluster: Any
) -> None:
    """Print the log of a training job's rank 0, or what tasks have printed and returned.

    With --device, print what a FederatedJob's trainer has printed there, with its tracebacks.
    """
    from farshore.cli.device_logs import show_device_log
    from farshore.cli.inspecting import show_logs

    if device and step:
        raise click.UsageError("--device and --step exclude each other")
    show = show_device_log if device else show_logs
    on_cluster(cluster, lambda client: show(client, words, device or step, follow, tail))


@click.command()
@_SOME
@click.option("--metric", default="", help="The one to draw. By default, accuracy or else loss.")
@click.option("-o", "--output", type=click.Choice(["table", "csv", "json"]), default="table")
@cluster_options
def compare(words: tuple[str, ...], metric: str, output: str, **cluster: Any) -> None:
    """Set runs side by side: the settings that differ, the metrics, the time and the bytes."""
    from farshore.cli.comparing import compare_runs

    on_cluster(cluster, lambda client: compare_runs(client, words, metric, output))


@click.command()
@_SOME
@click.option(
    "--tracking-uri",
    required=True,
    envvar="MLFLOW_TRACKING_URI",
    show_envvar=True,
    help="The MLflow server.",
)
@click.option(
    "--experiment",
    default="farshore",
    show_default=True,
    envvar="MLFLOW_EXPERIMENT_NAME",
    show_envvar=True,
    help="The MLflow experiment, which is created if it is missing.",
)
@click.option("-f", "--follow", is_flag=True, help="Keep exporting rounds until the runs end.")
@cluster_options
def export(
    words: tuple[str, ...], tracking_uri: str, experiment: str, follow: bool, **cluster: Any
) -> None:
    """Copy the settings, metrics and models of runs to MLflow. A repeat adds only what is new."""
    from farshore.cli.exporting import export_runs

    on_cluster(cluster, lambda client: export_runs(client, words, tracking_uri, experiment, follow))


@click.command()
@_SOME
@cluster_options
def suspend(words: tuple[str, ...], **cluster: Any) -> None:
    """Suspend a job, task, KfDef or health check until it is resumed.

    A training job loses its pods. On devices, running tasks continue and no new ones start.
    """
    from farshore.cli.steering import set_suspended

    on_cluster(cluster, lambda client: set_suspended(client, words, True))


@click.command()
@_SOME
@cluster_options
def resume(words: tuple[str, ...], **cluster: Any) -> None:
    """Resume a job, task, KfDef or health check that was suspended."""
    from farshore.cli.steering import set_suspended

    on_cluster(cluster, lambda client: set_suspended(client, words, False))


@click.command()
@_SOME
@cluster_options
def retry(words: tuple[str, ...], **cluster: Any) -> None:
    """Try again what has failed.

    Completed tasks and rounds are kept. A training job is recreated, without its old pods.
    """
    from farshore.cli.steering import retry_all

    on_cluster(cluster, lambda client: retry_all(client, words))


@click.command()
@_SOME
@click.option("--wait/--no-wait", default=True, help="Wait until it is gone, which is the default.")
@cluster_options
def delete(words: tuple[str, ...], wait: bool, **cluster: Any) -> None:
    """Delete objects with their parts, and say what holds a deletion up."""
    from farshore.cli.steering import delete_all

    on_cluster(cluster, lambda client: delete_all(client, words, wait))
