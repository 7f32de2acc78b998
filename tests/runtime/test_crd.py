from typing import Annotated, Any, ClassVar, Literal

import pytest
from msgspec import Meta
from msgspec.inspect import type_info

from farshore.domains import load_domains
from farshore.kube.objects import Model
from farshore.runtime.crd import ValidationRule, schema_of


class Sample(Model, frozen=True):
    """A sample
    model."""

    rules: ClassVar = [ValidationRule("self.maxCount > 0", "too few")]

    name: Annotated[str, Meta(min_length=1)]
    """Its name."""
    max_count: Annotated[int, Meta(le=9)] | None = 3
    mode: Literal["a", "b"] | None = None
    ports: tuple[int | str, ...] = ()
    template: dict[str, Any] = {}


def test_a_model_becomes_a_structural_schema():
    assert schema_of(type_info(Sample)) == {
        "type": "object",
        "description": "A sample model.",
        "required": ["name"],
        "x-kubernetes-validations": [{"rule": "self.maxCount > 0", "message": "too few"}],
        "properties": {
            "name": {"type": "string", "minLength": 1, "description": "Its name."},
            "maxCount": {"type": "integer", "format": "int64", "maximum": 9, "default": 3},
            "mode": {"type": "string", "enum": ["a", "b"]},
            "ports": {"type": "array", "items": {"x-kubernetes-int-or-string": True}},
            "template": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        },
    }


def undescribed(schema, path):
    for name, field in schema.get("properties", {}).items():
        if "description" not in field:
            yield f"{path}.{name}"
        yield from undescribed(field.get("items", field), f"{path}.{name}")


DEFINITIONS = [definition for domain in load_domains() for definition in domain.definitions]


@pytest.mark.parametrize("definition", DEFINITIONS, ids=lambda each: each.kind.name)
def test_every_field_has_a_description(definition):
    assert set(undescribed(definition.outline(), "")) == {".apiVersion", ".kind", ".metadata"}
