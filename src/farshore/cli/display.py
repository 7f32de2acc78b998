"""Shows steps as they change: as a live tree on a terminal, and as plain lines elsewhere."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Protocol

import click
import yaml
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from farshore.client.outputs import with_paths
from farshore.core.errors import printable
from farshore.runtime.progress import State, Step, Why

_MARKS = {
    State.WAITING: ("○", "yellow"),
    State.RUNNING: ("●", "cyan"),
    State.SUCCEEDED: ("✔", "green"),
    State.SKIPPED: ("-", "dim"),
    State.FAILED: ("✘", "red"),
}
COLOURS = {state: None if colour == "dim" else colour for state, (_, colour) in _MARKS.items()}
_MOST_BRANCHES = 20
_LONGEST_PATH = 12


class Show(Protocol):
    def __call__(self, steps: Sequence[Step]) -> None: ...


def progress_display() -> AbstractContextManager[Show]:
    console = Console(highlight=False)
    return _live_tree(console) if console.is_interactive else _plain_lines()


def print_data(data: object, format: str) -> None:
    """Print JSON or YAML. Both formats escape control characters."""
    if format == "json":
        click.echo(json.dumps(data, indent=2))
    else:
        click.echo(yaml.safe_dump(data, sort_keys=False), nl=False)


def print_tree(root: Step) -> None:
    """Print a tree in full, with nothing left out or cut short."""
    root_line = replace(root, name=str(root.about or root.name))
    click.echo(_rendered(_tree(root_line, in_full=True)))
    if root.summary:
        click.echo(f"\n{printable(root.summary)}")
    _print_warnings(root.warnings.values())


def _print_warnings(warnings: Iterable[str]) -> None:
    for each in warnings:
        click.echo(f"{click.style('Warning:', fg='yellow')} {one_line(each)}", err=True)


def table(rows: Sequence[Sequence[str | Text]], gap: int = 3) -> str:
    """Align the columns of some rows. No cell is wrapped, and none is read as markup."""
    cells = [[Text(each) if isinstance(each, str) else each for each in row] for row in rows]
    grid = Table.grid(padding=(0, gap, 0, 0))
    for column in zip(*cells, strict=True):
        grid.add_column(no_wrap=True, width=max(1, *(cell_len(each.plain) for each in column)))
    for row in cells:
        grid.add_row(*row)
    return _rendered(grid)


def _rendered(renderable: RenderableType) -> str:
    """Render with colours, which click leaves out unless the output is a terminal."""
    console = Console(width=2**20, force_terminal=True, color_system="standard")
    with console.capture() as capture:
        console.print(renderable)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def print_why(why: Why) -> None:
    # The cause is printed in full below, so the lines that lead to it needn't repeat it.
    lines = [
        _line(step, str(step.about or step.name), "" if why.cause else step.detail)
        for step in why.path
    ]
    if len(lines) > _LONGEST_PATH:
        half = _LONGEST_PATH // 2
        lines[half:-half] = [f"... {len(lines) - _LONGEST_PATH} more"]
    for depth, line in enumerate(lines):
        click.echo(f"{'   ' * (depth - 1)}└─ {line}" if depth else line)
    click.echo()
    if not why.cause:
        click.echo("Nothing is in the way.")
    for title, text in ("Cause:", why.cause), ("Next: ", why.cause and why.advice):
        if text:
            indented = printable(text).strip().replace("\n", "\n       ")
            click.echo(f"{click.style(title, bold=True)} {indented}")
    _print_warnings(why.path[0].warnings.values())


def _line(step: Step, name: str, detail: str) -> str:
    mark, colour = _MARKS[step.state][0], COLOURS[step.state]
    name = printable(name).replace("\n", " ")
    head = f"{click.style(mark, fg=colour)} {click.style(name, bold=True)}"
    return f"{head}  {click.style(one_line(step.phase), fg=colour)}  {one_line(detail)}".rstrip()


def print_results(steps: Sequence[Step]) -> None:
    """Results in full on standard output, and the causes of failures on standard error."""
    named = [(path, step) for root in steps for path, step in with_paths(root)]
    results = [(path, step.result) for path, step in named if step.result is not None]
    for step in steps:
        if step.summary:
            click.echo(f"\n{printable(step.summary)}")
        _print_warnings(step.warnings.values())
    if results:
        click.echo("\nResults:")
    for path, result in results:
        text = printable(result).rstrip("\n")
        click.echo(f"{printable(path)}:{chr(10) if chr(10) in text else ' '}{text}")
    for path, step in named:
        if step.state is State.FAILED:
            cause = f": {step.detail}" if step.detail else ""
            phase = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", step.phase).lower()
            click.echo(printable(f"Error: {path} {phase}{cause}"), err=True)


@contextmanager
def _plain_lines() -> Iterator[Show]:
    shown: dict[tuple[int, str], str] = {}
    warned: set[tuple[int, str]] = set()

    def show(steps: Sequence[Step]) -> None:
        for number, root in enumerate(steps):
            named = list(with_paths(root))
            # A job's verdict reads best after the steps that led to it.
            for path, step in named[1:] + named[:1] if root.state.finished else named:
                line = one_line(f"{path} {step.phase} {step.detail}")
                earlier = shown.get((number, path), "")
                # A finished round's line gets shorter when it is archived. Do not print it again.
                is_record = step.state is State.SUCCEEDED and step.about is None
                if earlier != line and not (
                    is_record and earlier.startswith(f"{path} {step.phase}")
                ):
                    shown[number, path] = line
                    click.echo(line)
            if not root.state.finished:  # At the end, warnings are printed with the results.
                _print_warnings(m for r, m in root.warnings.items() if (number, r) not in warned)
                warned.update((number, reason) for reason in root.warnings)

    yield show


@contextmanager
def _live_tree(console: Console) -> Iterator[Show]:
    with Live(console=console, auto_refresh=False) as live:
        yield lambda steps: live.update(Group(*map(_tree, steps)), refresh=True)


def _tree(step: Step, width: int = 0, *, in_full: bool = False) -> Tree:
    most = len(step.steps) if in_full else _MOST_BRANCHES
    mark, colour = _MARKS[step.state]
    label = Text.assemble(
        (f"{mark} ", colour),
        (one_line(step.name).ljust(width), "bold"),
        (f"  {one_line(step.phase)}", colour),
        (f"  {one_line(step.detail)}".rstrip(), "dim"),
        no_wrap=True,
        overflow="ellipsis",
    )
    tree = Tree(label, guide_style="dim")
    # If a job is too large for the screen, show what needs attention and what ended last.
    urgency = [State.FAILED, State.RUNNING, State.WAITING, State.SKIPPED, State.SUCCEEDED]
    ranked = sorted(
        enumerate(step.steps),
        key=lambda pair: (urgency.index(pair[1].state), -pair[0] if pair[1].state.finished else 0),
    )
    visible = [child for _, child in sorted(ranked[:most], key=lambda pair: pair[0])]
    width = max((len(child.name) for child in visible), default=0)
    tree.children = [_tree(child, width, in_full=in_full) for child in visible]
    if hidden := Counter(child.phase for _, child in ranked[most:]):
        counts = ", ".join(f"{count} {phase}" for phase, count in hidden.items())
        tree.add(Text(f"and {counts}", "dim"))
    for warning in () if step.state.finished or in_full else step.warnings.values():
        tree.add(Text(f"Warning: {one_line(warning)}", "yellow"))
    return tree


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
