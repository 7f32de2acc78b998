"""What gets imported, and the import paths of earlier releases."""

import subprocess
import sys
from importlib import import_module

import pytest

from farshore.moved import MOVED

EVERY_HELP = """
import click
from farshore.cli import main

def show(command, path):
    main([*path, "--help"], standalone_mode=False)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            show(command.get_command(context, name), [*path, name])

show(main, [])
"""
ONE_DOMAIN = """
from farshore.cli import main
try:
    main(["operator", "--enable=training", "--kubeconfig=absent"])
except SystemExit:
    pass
"""


def imported_by(script):
    report = "\nimport sys; print('\\n', *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script + report], text=True)
    return [name for name in output.splitlines()[-1].split() if name.startswith("farshore.")]


def test_no_help_imports_a_controller():
    modules = imported_by(EVERY_HELP)
    assert {"farshore.cli.operator", "farshore.domains.machines.domain"} <= set(modules)
    assert [name for name in modules if "controller" in name or "reconciler" in name] == []


def test_the_operator_imports_only_the_domains_that_are_enabled():
    modules = imported_by(ONE_DOMAIN)
    domains = {name.split(".")[2] for name in modules if name.startswith("farshore.domains.")}
    assert domains == {"training"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *MOVED.items(),
        ("farshore.edge.rounds.aggregation", "farshore.ml.aggregation"),
        ("farshore.training.plans.frameworks", "farshore.domains.training.plans.frameworks"),
    ],
)
def test_an_old_path_gives_the_very_same_module(old, new):
    assert import_module(old) is import_module(new)


def test_an_old_path_that_never_existed_is_still_missing():
    with pytest.raises(ModuleNotFoundError):
        import_module("farshore.edge.absent")
