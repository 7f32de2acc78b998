"""`farshore operator`."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

import click

from farshore import __version__
from farshore.cli.options import options_for, settings_from
from farshore.cli.running import run_to_end
from farshore.core.logs import configure_logs
from farshore.domains import DEFAULT_NAMES, NAMES, load_domains
from farshore.runtime.domain import Domain
from farshore.runtime.memory import tune_memory
from farshore.runtime.settings import OperatorSettings

log = logging.getLogger(__name__)

_ZAP_FLAGS = ("devel", "encoder", "log-level", "stacktrace-level", "time-encoding")

ENABLE = click.Option(
    ["--enable"],
    metavar="DOMAINS",
    default=",".join(DEFAULT_NAMES),
    show_default=True,
    help=f"Comma-separated, of: {', '.join(NAMES)}.",
)


def enabled(enable: str) -> list[Domain[Any]]:
    return load_domains(name.strip() for name in enable.split(","))


def operator_options(domains: Sequence[Domain[Any]]) -> list[click.Parameter]:
    ignored = {f"zap-{name}" for name in _ZAP_FLAGS}.union(
        *(each.ignored_flags for each in domains)
    )
    return [
        ENABLE,
        *options_for(OperatorSettings),
        *(option for domain in domains for option in options_for(domain.settings)),
        *(click.Option([f"--{n}"], is_flag=False, flag_value="true", hidden=True) for n in ignored),
    ]


class _OperatorCommand(click.Command):
    """Takes the flags of every domain, but imports the disabled ones only if a flag needs them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        probe = click.Command("", params=[ENABLE], add_help_option=False)
        given = probe.make_context(
            "", list(args), ignore_unknown_options=True, resilient_parsing=True
        )
        options = operator_options(enabled(given.params["enable"] or str(ENABLE.default)))
        known = {"--dry-run", *(name for option in options for name in option.opts)}
        if known.issuperset(each.partition("=")[0] for each in args if each.startswith("-")):
            ctx.meta["options"] = options
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if "options" not in ctx.meta:
            ctx.meta["options"] = operator_options(load_domains())
        return [*ctx.meta["options"], *super().get_params(ctx)]


@click.command(cls=_OperatorCommand)
@click.option("--dry-run", is_flag=True, help="List what it would do now, do nothing, and exit.")
@click.pass_context
def operator(context: click.Context, /, enable: str, dry_run: bool, **values: Any) -> None:
    """Run the controllers, against KUBECONFIG or the cluster that this pod is in."""
    from farshore.runtime.operator import Operator

    settings = settings_from(OperatorSettings, values)
    domains = [(domain, settings_from(domain.settings, values)) for domain in enabled(enable)]
    if dry_run:
        from farshore.cli.dry_run import print_planned_changes

        configure_logs("error", "console")
        run_to_end(print_planned_changes(settings, domains))
        return
    configure_logs(settings.log_level, settings.log_format)
    for option in context.meta["options"]:
        if option.hidden and values[option.name] is not None:
            log.warning(
                "flag ignored: it has no meaning in Farshore", extra={"flag": option.opts[0]}
            )

    tune_memory()
    process = Operator(settings, domains)
    log.info("starting", extra={"version": __version__, "domains": enable})
    run_to_end(process.run(), stopping_is_success=True, new_loop=_new_loop)


def _new_loop() -> asyncio.AbstractEventLoop:
    """Prefer uvloop, which handles TLS outside Python. That is much of what a request costs."""
    try:
        import uvloop
    except ImportError:  # It comes with the extra `operator`.
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()
