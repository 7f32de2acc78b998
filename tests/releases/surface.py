"""Prints, as JSON, all that programs can depend on in the Farshore that runs this script.

Each item is one fact, so a later release keeps its promise if it prints a superset. The argument
is that Farshore's source folder.
"""

import dataclasses
import inspect
import json
import subprocess
import sys
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

import click
import yaml

import farshore

# The names that docs/extending.md and the examples of the first release use.
DOCUMENTED = {
    "farshore.local.demo.digits": ["deal"],
    "farshore.edge.rounds.aggregation": ["Rule", "RULES", "State", "Vector"],
    "farshore.training.api.kinds": ["Job", "Kind", "JAXSpec", "JAX_JOB"],
    "farshore.training.plans.frameworks": ["FRAMEWORKS"],
    "farshore.training.plans.frameworks.jax": ["JAX", "Layout", "Slot", "Env"],
    "farshore.runtime.plan": ["InvalidSpec"],
    "farshore.machines.providers.provider": ["Provider", "Instance"],
    "farshore.machines.plans.instances": ["Instance", "InvalidConfiguration"],
    "farshore.errors": ["FarshoreError"],
    "farshore.flags": ["flag"],
    "farshore.machines.providers.local": [],
    "farshore.machines.domain": ["MachinesSettings", "_providers"],
}
DOCUMENTED_METHODS = {
    "Rule": ["combine", "step"],
    "Layout": ["env", "check", "goal", "waits_for", "complete", "companions", "pod_name"],
    "Provider": ["serves", "find", "create", "delete"],
}


def commands(command, path):
    yield f"command {path}"
    for each in command.get_params(click.Context(command)):
        is_option = isinstance(each, click.Option)
        variables = [each.envvar] if isinstance(each.envvar, str) else each.envvar or ()
        for name in (*each.opts, *each.secondary_opts) if is_option else ():
            yield f"command {path} {name}"
            if isinstance(each.default, str | int | bool) and each.default:
                yield f"command {path} {name} defaults to {each.default}"
            if not each.required:
                yield f"command {path} {name} is optional"
            choices = getattr(each.type, "choices", ())
            yield from (f"command {path} {name}={choice}" for choice in choices)
            yield from (f"command {path} {name} reads {variable}" for variable in variables)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def fields(schema, path):
    """A bound is one fact with the field, so loosening one shows too, and needs a second look."""
    keywords = ("type", "default", "pattern", "minimum", "maximum", "maxItems", "maxLength")
    yield f"{path} { ({key: schema[key] for key in keywords if key in schema}) }"
    yield f"{path} requires {sorted(schema.get('required', ()))}"
    yield from (f"{path} may be {value}" for value in schema.get("enum", ()))
    if "enum" not in schema:
        yield f"{path} has no enum"
    for name, inner in schema.get("properties", {}).items():
        yield from fields(inner, f"{path}.{name}")
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from fields(schema[key], f"{path}[]")


def resources(source):
    printed = subprocess.check_output([sys.executable, "-P", "-m", "farshore", "crds"])
    charted = [path.read_bytes() for path in (source / "charts/farshore/generated/crds").iterdir()]
    for crd in yaml.load_all(b"\n---\n".join([printed, *charted]), yaml.CSafeLoader):
        for version in crd["spec"]["versions"] if crd else ():
            path = f"resource {crd['metadata']['name']}/{version['name']}"
            yield from (f"{path} is {each}" for each in crd["spec"]["names"].get("shortNames", ()))
            yield from fields(version["schema"]["openAPIV3Schema"], path)


def chart(source):
    def defaults(value, path):
        if isinstance(value, dict) and value:
            for name, inner in value.items():
                yield from defaults(inner, f"{path}.{name}")
        else:
            yield f"{path} defaults to {value}"

    folder = source / "charts/farshore"
    yield from fields(json.loads((folder / "values.schema.json").read_text()), "chart")
    yield from defaults(yaml.safe_load((folder / "values.yaml").read_text()), "chart")


def python_name(value, path, members):
    yield f"python {path}"
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        required = [each.name for each in parameters if each.default is each.empty]
        yield f"python {path} needs {required}"
        for place, each in enumerate(parameters):
            at = "by keyword" if each.kind is each.KEYWORD_ONLY else f"at {place}"
            # This sentinel's repr holds its address, which differs from run to run.
            default = "MISSING" if each.default is dataclasses.MISSING else repr(each.default)
            yield f"python {path} takes {each.name} {at}, by default {default}"
    if dataclasses.is_dataclass(value):
        yield from (f"python {path}.{each.name}" for each in dataclasses.fields(value))
    for name in members:
        yield from python_name(getattr(value, name), f"{path}.{name}", ())


def python_names():
    for name in farshore.__all__:
        value = getattr(farshore, name)
        members = vars(value) if inspect.isclass(value) else ()
        yield from python_name(value, name, [each for each in members if each[0] != "_"])
    for module, names in DOCUMENTED.items():
        loaded = import_module(module)
        for name in names:
            value = getattr(loaded, name)
            yield from python_name(value, f"{module}.{name}", DOCUMENTED_METHODS.get(name, ()))


if __name__ == "__main__":
    source = Path(sys.argv[1])
    scripts = {each.name: each.load() for each in distribution("farshore").entry_points}
    facts = [
        *(f"program {name}" for name in scripts),
        *(f"extra {name}" for name in distribution("farshore").metadata.get_all("Provides-Extra")),
        *commands(scripts["farshore"], "farshore"),
        *resources(source),
        *chart(source),
        *python_names(),
    ]
    json.dump(facts, sys.stdout)
