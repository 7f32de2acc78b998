"""The `farshore` command. A subcommand is imported only when it is run, so start-up stays quick."""

from importlib import import_module

import click

from farshore import __version__

_COMMANDS = {
    "demo": ("demo", "Train a digit classifier on a temporary local cluster."),
    "up": ("local", "Start the local cluster."),
    "down": ("local", "Stop the local cluster and delete its data."),
    "run": ("run", "Apply manifests, follow them live and print their results."),
    "device": ("local", "Join a real device to the local cluster."),
    "metrics": ("learning", "Print a federated job's figures by round."),
    "model": ("learning", "Save or delete a federated model."),
    "diff": ("diff", "Show what applying a KfDef would change."),
    "crds": ("install", "Print the CustomResourceDefinitions."),
    "manifests": ("install", "Print all that installs the operator."),
    "check": ("check", "Say whether a cluster is ready for the operator."),
    "operator": ("operator", "Run the controllers."),
    "agent": ("agent", "Run tasks on this device."),
}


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

    def invoke(self, ctx: click.Context) -> object:
        from farshore.cli.failures import explained

        with explained():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Run training and compute wherever the data is."""
