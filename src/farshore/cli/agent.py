"""`farshore agent`."""

from typing import Any

import click

from farshore.agent.settings import AgentSettings
from farshore.cli.options import options_for, settings_from
from farshore.cli.running import run_to_end
from farshore.core.logs import configure_logs


@click.command(params=options_for(AgentSettings))
def agent(**values: Any) -> None:
    """Run WebAssembly tasks on this device, for Farshore's operator or Propeller's."""
    from farshore.agent.agent import run_agent

    settings = settings_from(AgentSettings, values)
    configure_logs(settings.log_level, settings.log_format)
    run_to_end(run_agent(settings), stopping_is_success=True)
