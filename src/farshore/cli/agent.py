"""`farshore agent`."""

import logging
import os
from typing import Any

import click

from farshore.agent.settings import AgentSettings
from farshore.agent.stock_config import identity_in_file, ignored_variables
from farshore.cli.options import options_for, settings_from
from farshore.cli.running import run_to_end
from farshore.core.errors import FarshoreError, printable
from farshore.core.logs import configure_logs

log = logging.getLogger(__name__)


class _Command(click.Command):
    """Takes from the stock proplet's `config.toml` what neither a flag nor a variable gives."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        fault = ""
        try:
            ctx.default_map = dict(identity_in_file(os.environ))
        except FarshoreError as error:
            fault = printable(str(error))  # It may be another program's file, and not be needed.
        try:
            return super().parse_args(ctx, args)
        except click.MissingParameter as missing:
            if fault:
                raise click.UsageError(f"{missing.format_message()} {fault}", ctx) from None
            raise


@click.command(cls=_Command, params=options_for(AgentSettings))
def agent(**values: Any) -> None:
    """Run WebAssembly tasks on this device, for Farshore's operator or Propeller's."""
    from farshore.agent.agent import run_agent

    settings = settings_from(AgentSettings, values)
    configure_logs(settings.log_level, settings.log_format)
    if ignored := ignored_variables(os.environ):
        log.warning("these variables are ignored", extra={"variables": ", ".join(ignored)})
    run_to_end(run_agent(settings), stopping_is_success=True)
