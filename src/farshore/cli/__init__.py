"""The `farshore` command. A subcommand is imported only when it is run, so start-up stays quick."""

import os
from importlib import import_module

import click
from click.shell_completion import CompletionItem

from farshore import __version__

_COMMANDS = {
    "demo": ("demo", "Train a digit classifier on a temporary local cluster."),
    "up": ("local", "Start the local cluster."),
    "down": ("local", "Stop the local cluster and delete its data."),
    "run": ("run", "Run manifests or a module, follow them live and print results."),
    "lint": ("lint", "Check manifests without a cluster."),
    "get": ("verbs", "List jobs, devices, platforms and machines."),
    "tree": ("verbs", "Show an object with its parts, or watch it."),
    "why": ("verbs", "Say what blocks an object, and what to do."),
    "logs": ("verbs", "Print a job's log, or its tasks' output."),
    "suspend": ("verbs", "Suspend a job, task, KfDef or health check."),
    "resume": ("verbs", "Resume what was suspended."),
    "retry": ("verbs", "Try again what has failed."),
    "delete": ("verbs", "Delete objects with their parts."),
    "dashboard": ("dashboard", "Serve a live dashboard on this machine."),
    "device": ("devices", "Add a device, or change or revoke its key."),
    "app": ("apps", "Pack the code that a federated job brings to its devices."),
    "metrics": ("learning", "Print a federated job's figures by round or by device."),
    "compare": ("verbs", "Set runs side by side."),
    "export": ("verbs", "Copy runs to MLflow."),
    "model": ("learning", "Push, list, save or delete models, or undo a rollout."),
    "diff": ("diff", "Show what applying a KfDef would change."),
    "crds": ("crds", "Print the CustomResourceDefinitions."),
    "runtimes": ("runtimes", "Print the runtimes for TrainJobs."),
    "manifests": ("install", "Print all that installs the operator."),
    "check": ("check", "Say whether a cluster is ready for the operator."),
    "operator": ("operator", "Run the controllers."),
    "agent": ("agent", "Run tasks on this device."),
    "completion": ("completion", "Print a shell's completion script."),
}
_CLUSTER_OPTIONS = ("-n", "--namespace", "--context", "--kubeconfig")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        named = (each for each in _COMMANDS.items() if each[0].startswith(incomplete))
        commands = [CompletionItem(name, help=summary) for name, (_, summary) in named]
        return commands or click.Command.shell_complete(self, ctx, incomplete)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """As with kubectl, the cluster may be named before the command too."""
        at = 0
        while at < len(args) and args[at].partition("=")[0] in _CLUSTER_OPTIONS:
            at += 1 if "=" in args[at] else 2
        end = at + (2 if args[at : at + 1] in (["app"], ["device"], ["model"]) else 1)
        return super().parse_args(ctx, [*args[at:end], *args[:at], *args[end:]])

    def invoke(self, ctx: click.Context) -> object:
        from farshore.cli.failures import explained

        with explained():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@click.pass_context
def main(ctx: click.Context) -> None:
    """Run training and compute wherever the data is."""
    if os.environ.get("NO_COLOR"):
        ctx.color = False


def as_kubectl_plugin() -> None:
    from farshore.cli.clusters import AS_PLUGIN

    main(prog_name=AS_PLUGIN)
