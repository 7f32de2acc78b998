"""Tasks that wait for other tasks, and take their results."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.edge.api.task import Phase, Task, TaskSpec
from farshore.domains.edge.plans.steering import SUSPEND
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

Dependencies = Mapping[str, Task | None]
"""What a task's `dependsOn` names; None where there is no such task."""

_REFERENCE = re.compile(r"\$\(tasks\.([^()]{1,253})\.results\)")


@dataclass(frozen=True)
class Skip:
    message: str


def gate(task: Task, dependencies: Dependencies) -> Blocker | Skip | None:
    """Return what keeps a task from running, if anything does."""
    if SUSPEND in task.metadata.annotations:
        return Blocker("Suspended", "It is suspended")
    missing = [name for name, other in dependencies.items() if other is None]
    # A job creates its tasks concurrently, and itself reports those that stay missing.
    if missing and task.owner is None:
        return Blocker("DependencyMissing", f"Waiting for {some_of(missing)} to be created")
    found = [other for other in dependencies.values() if other is not None]
    if missing or not all(other.status.phase.ended for other in found):
        # Name them all, so that the message is not rewritten as each one ends.
        return Blocker("DependenciesPending", f"Waiting for {some_of(list(dependencies))}")

    unsuccessful = [other.name for other in found if other.status.phase is not Phase.COMPLETED]
    if task.spec.run_if == "failure":
        return Skip("Every dependency completed") if found and not unsuccessful else None
    return Skip(f"{some_of(unsuccessful)} did not complete") if unsuccessful else None


def find_cycle(starts: Sequence[str], edges: Callable[[str], Sequence[str]]) -> list[str]:
    """Find a cycle that `starts` can reach. Its first name is repeated at its end."""
    cleared: set[str] = set()
    path: dict[str, None] = {}
    branches = [iter(starts)]
    while branches:
        name = next(branches[-1], None)
        if name is None:
            branches.pop()
            if path:
                cleared.add(path.popitem()[0])
        elif name in path:
            names = list(path)
            return [*names[names.index(name) :], name]
        elif name not in cleared:
            path[name] = None
            branches.append(iter(edges(name)))
    return []


def reference_to(name: str) -> str:
    return f"$(tasks.{name}.results)"


def referenced(spec: TaskSpec) -> set[str]:
    """Return the names of the tasks whose results a spec uses."""
    texts = [*map(str, spec.inputs), *spec.env.values()]
    return {name for text in texts for name in _REFERENCE.findall(text)}


def with_references_replaced(spec: TaskSpec, value_of: Callable[[str], str]) -> TaskSpec:
    """Put `value_of(name)` wherever inputs or env refer to the result of the task `name`."""

    def substitute(match: re.Match[str]) -> str:
        if match[1] not in spec.depends_on:
            raise InvalidSpec(f"{match[0]} is used by {spec.name}, but is not in its dependsOn")
        return value_of(match[1])

    return replace(
        spec,
        inputs=tuple(_REFERENCE.sub(substitute, str(each)) for each in spec.inputs),
        env={name: _REFERENCE.sub(substitute, value) for name, value in spec.env.items()},
    )


def result_text(results: object) -> str:
    if results is None:
        return ""
    return results if isinstance(results, str) else msgspec.json.encode(results).decode()
