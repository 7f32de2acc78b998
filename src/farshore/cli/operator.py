"""`farshore operator`."""

import asyncio
import logging
from typing import Any

import click

from farshore import __version__
from farshore.cli.options import options_for, settings_from
from farshore.cli.running import run_to_end
from farshore.core.logs import configure_logs
from farshore.domains import DOMAINS, default_domains, domains_named
from farshore.runtime.domain import Domain
from farshore.runtime.memory import tune_memory
from farshore.runtime.operator import Operator, OperatorSettings

log = logging.getLogger(__name__)

_IGNORED = sorted(
    {f"zap-{name}" for name in ("devel", "encoder", "log-level", "stacktrace-level")}
    | {"zap-time-encoding"}
    | {name for domain in DOMAINS for name in domain.ignored_flags}
)


ENABLE = click.Option(
    ["--enable"],
    metavar="DOMAINS",
    default=",".join(domain.name for domain in default_domains()),
    show_default=True,
    help=f"Comma-separated, of: {', '.join(domain.name for domain in DOMAINS)}.",
)
OPTIONS = [
    ENABLE,
    *options_for(OperatorSettings),
    *(option for domain in DOMAINS for option in options_for(domain.settings)),
    *(
        click.Option([f"--{name}"], is_flag=False, flag_value="true", hidden=True)
        for name in _IGNORED
    ),
]


def enabled(enable: str) -> list[Domain[Any]]:
    return domains_named(name.strip() for name in enable.split(","))


@click.command(params=list(OPTIONS))
@click.option("--dry-run", is_flag=True, help="List what it would do now, do nothing, and exit.")
def operator(enable: str, dry_run: bool, **values: Any) -> None:
    """Run the controllers, against KUBECONFIG or the cluster that this pod is in."""
    settings = settings_from(OperatorSettings, values)
    domains = [(domain, settings_from(domain.settings, values)) for domain in enabled(enable)]
    if dry_run:
        from farshore.cli.dry_run import print_planned_changes

        configure_logs("error", "console")
        run_to_end(print_planned_changes(settings, domains))
        return
    configure_logs(settings.log_level, settings.log_format)
    for name in _IGNORED:
        if values[name.replace("-", "_")] is not None:
            log.warning("flag ignored: it has no meaning in Farshore", extra={"flag": f"--{name}"})

    tune_memory()
    process = Operator(settings, domains)
    log.info("starting", extra={"version": __version__, "domains": enable})
    run_to_end(process.run(), stopping_is_success=True, new_loop=_new_loop)


def _new_loop() -> asyncio.AbstractEventLoop:
    """uvloop handles TLS outside Python, which is much of what a request costs us."""
    try:
        import uvloop
    except ImportError:  # It comes with the extra `operator`.
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()
