"""The Helm chart's generated files. `make chart` writes them, and a test notices drift."""

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from farshore.domains import load_domains
from farshore.install import jobset, objects
from farshore.kube.objects import Kind, Manifest, Object
from farshore.runtime.crd import Definition
from farshore.runtime.domain import Domain, PolicyRule
from farshore.runtime.settings import ELECTION_RULES, METRICS_AUTH_RULES

_NOTICE = "# Written by `make chart` from the domains' declarations.\n"
_TYPES = {dict: "object", list: "array", bool: "boolean", int: "integer", str: "string"}
_OPEN = ("resources", "podSecurityContext")


def as_yaml(documents: Sequence[Manifest]) -> str:
    # Go through JSON, or parts that are shared in memory would be written as YAML aliases.
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return str(yaml.dump_all(json.loads(json.dumps(documents)), Dumper=dumper, sort_keys=False))


def generated_files(chart: Path) -> dict[str, str]:
    """Return the generated files, by their paths in the chart."""
    parts = {
        "election": objects.rules(ELECTION_RULES),
        "secureMetrics": objects.rules(METRICS_AUTH_RULES),
        "domains": {domain.name: _domain(domain) for domain in load_domains()},
    }
    documents = {"parts.yaml": parts, "jobset-stand-in.yaml": jobset.stand_in_crd()} | {
        _file(definition): definition.manifest()
        for domain in load_domains()
        for definition in (*domain.definitions, *domain.legacy_definitions)
    }
    files = {f"generated/{name}": _NOTICE + as_yaml([each]) for name, each in documents.items()}
    schema = _values_schema(yaml.safe_load((chart / "values.yaml").read_text()))
    return files | {"values.schema.json": json.dumps(schema, indent=2) + "\n"}


def _values_schema(default: object, name: str = "") -> Manifest:
    """Build the values' schema. Each has the type of its default, and unknown ones are refused."""
    if isinstance(default, dict) and default and name not in _OPEN:
        known = {key: _values_schema(each, key) for key, each in default.items()}
        known |= {} if name else {"global": {}}  # A parent chart passes values under this key.
        return {"type": "object", "properties": known, "additionalProperties": False}
    return {"type": _TYPES[type(default)]}


def _domain(domain: Domain[Any]) -> Manifest:
    usual = objects.definitions_of(domain, ())
    kinds = [each.kind for each in (*usual, *domain.legacy_definitions)]
    return _part(domain, kinds, objects.policy_rules_of(domain, ())) | {
        "legacyCrds": [_file(each) for each in domain.legacy_definitions],
        "options": {
            each.name: _part(domain, each.kinds, each.policy_rules) | {"otherwise": each.otherwise}
            for each in domain.options
        },
    }


def _part(
    domain: Domain[Any], kinds: Sequence[Kind[Object]], policy_rules: Sequence[PolicyRule]
) -> Manifest:
    users = objects.user_policy_rules(domain, kinds)
    return {
        "crds": [_file(each) for each in domain.definitions if each.kind in kinds],
        "cluster": objects.rules(filter(objects.needs_cluster_role, policy_rules)),
        "namespace": objects.rules(r for r in policy_rules if not objects.needs_cluster_role(r)),
        **{role: objects.rules(granted) for role, granted in users.items()},
    }


def _file(definition: Definition) -> str:
    return f"crds/{definition.kind.plural}.{definition.kind.group}.yaml"


if __name__ == "__main__":
    chart = Path(sys.argv[1])
    shutil.rmtree(chart / "generated", ignore_errors=True)
    (chart / "generated/crds").mkdir(parents=True)
    for name, text in generated_files(chart).items():
        (chart / name).write_text(text)
