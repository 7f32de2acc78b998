"""CustomResourceDefinitions, generated from the models that the controllers read.

A field's docstring is its description, `msgspec.Meta` gives its bounds, and a model's `rules`
become CEL validations.
"""

import ast
import dataclasses
import functools
import inspect
import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as shapes

from farshore.kube.kinds import CRD
from farshore.kube.objects import Key, Kind, Manifest, Metadata, Object

Schema = dict[str, Any]

ANYTHING: Schema = {"x-kubernetes-preserve-unknown-fields": True}
POD_SCHEMAS = Path(__file__).with_name("pod_schema.json")
"""Written by `farshore.install.pod_schema`."""


def kubernetes_type(name: str) -> msgspec.Meta:
    """Give a raw mapping the validation and defaults of a part of a pod, such as EnvVar."""
    return msgspec.Meta(extra_json_schema={"$ref": name})


@dataclass(frozen=True)
class ValidationRule:
    """A CEL expression over `self` that must hold, and what to tell the user if it doesn't."""

    rule: str
    message: str


def immutable(name: str) -> msgspec.Meta:
    """Forbid changing a field's value once it is set."""
    rule = ValidationRule("self == oldSelf", f"{name} is immutable")
    return msgspec.Meta(extra_json_schema={"x-kubernetes-validations": [vars(rule)]})


@dataclass(frozen=True)
class Column:
    """A column of `kubectl get`."""

    name: str
    path: str
    type: str = "string"
    wide: bool = False
    """Whether it shows only with `-o wide`."""


AGE = Column("Age", ".metadata.creationTimestamp", "date")


@dataclass(frozen=True)
class Scale:
    """Where `kubectl scale` and autoscalers find what they need, as JSON paths."""

    wanted: str
    actual: str
    selector: str


@dataclass(frozen=True, eq=False)
class Definition:
    kind: Kind[Object]
    columns: Sequence[Column] = (AGE,)
    short_names: Sequence[str] = ()
    earlier_versions: Sequence[str] = ()
    """Other versions that are served with the same schema."""
    scale: Scale | None = None
    optional: bool = False
    """Labels the CRD, so that `kubectl apply --selector` can leave it out."""
    category: str = ""
    """Marks the CRD as ours, where another operator's has the same name and version."""
    spec_defaults: Mapping[str, Manifest] = dataclasses.field(default_factory=dict)
    """By version, the fields of the spec that have another default there."""
    check: Callable[[Any], object] = lambda obj: None
    """For `farshore lint` of a kind that has no view: raises `InvalidSpec` if it can't work."""

    @property
    def api_versions(self) -> list[str]:
        kind = self.kind
        return [kind.api_version, *(f"{kind.group}/{each}" for each in self.earlier_versions)]

    def schema(self, version: str = "") -> Schema:
        schema: Schema = _expanded(self.outline())
        for name, default in self.spec_defaults.get(version, {}).items():
            schema["properties"]["spec"]["properties"][name]["default"] = default
        return schema

    def outline(self) -> Schema:
        """Return the schema of our own fields, in which Kubernetes' types are only named."""
        schema = schema_of(shapes.type_info(self.kind.model))
        schema["required"].remove("metadata")
        if not schema["required"]:  # The server drops an empty list, and a later apply conflicts.
            del schema["required"]
        schema["properties"] |= {"apiVersion": {"type": "string"}, "kind": {"type": "string"}}
        return schema

    def manifest(self) -> Manifest:
        kind = self.kind
        names: Manifest = {
            "kind": kind.name,
            "listKind": f"{kind.name}List",
            "plural": kind.plural,
            "singular": kind.name.lower(),
        }
        if self.short_names:
            names["shortNames"] = list(self.short_names)
        if self.category:
            names["categories"] = [self.category]
        has_status = "status" in kind.model.__struct_fields__
        subresources: Manifest = {"status": {}} if has_status else {}
        if self.scale:
            subresources["scale"] = {
                "specReplicasPath": self.scale.wanted,
                "statusReplicasPath": self.scale.actual,
                "labelSelectorPath": self.scale.selector,
            }
        version = {
            "name": kind.api_version.rpartition("/")[2],
            "served": True,
            "storage": True,
            "subresources": subresources,
            "additionalPrinterColumns": [
                {"name": column.name, "jsonPath": column.path, "type": column.type}
                | ({"priority": 1} if column.wide else {})
                for column in self.columns
            ],
            "schema": {"openAPIV3Schema": self.schema()},
        }
        scope = "Namespaced" if kind.namespaced else "Cluster"
        earlier = [
            version
            | {"name": name, "storage": False, "schema": {"openAPIV3Schema": self.schema(name)}}
            for name in self.earlier_versions
        ]
        spec = {
            "group": kind.group,
            "names": names,
            "scope": scope,
            "versions": [version, *earlier],
        }
        metadata = {"labels": {"farshore-optional": "true"}} if self.optional else {}
        return CRD.manifest(Key("", f"{kind.plural}.{kind.group}"), metadata=metadata, spec=spec)


def _expanded(value: Any) -> Any:
    """Return a copy with Kubernetes' types written out, since a CRD may have no references."""
    if not isinstance(value, dict):
        return value
    own = {key: _expanded(each) for key, each in value.items() if key != "$ref"}
    return own | _expanded(_pod_schemas()[value["$ref"]]) if "$ref" in value else own


@functools.cache
def _pod_schemas() -> dict[str, Schema]:
    return dict(json.loads(POD_SCHEMAS.read_bytes()))


def schema_of(shape: shapes.Type) -> Schema:
    """Build a structural schema: it has no references or unions, and a type everywhere."""
    match shape:
        case shapes.Metadata():
            return schema_of(shape.type) | (shape.extra_json_schema or {})
        case shapes.StructType():
            return {"type": "object"} if shape.cls is Metadata else _object_schema(shape)
        case shapes.UnionType():
            return _union_schema(shape)
        case shapes.VarTupleType():
            items = schema_of(shape.item_type)
            return _given(
                type="array", items=items, minItems=shape.min_length, maxItems=shape.max_length
            )
        case shapes.DictType(value_type=shapes.AnyType()):
            return {"type": "object"} | ANYTHING
        case shapes.DictType():
            return {"type": "object", "additionalProperties": schema_of(shape.value_type)}
        case shapes.StrType():
            lengths = {"minLength": shape.min_length, "maxLength": shape.max_length}
            return _given(type="string", pattern=shape.pattern, **lengths)
        case shapes.IntType():
            return _given(type="integer", format="int64", minimum=shape.ge, maximum=shape.le)
        case shapes.FloatType():
            return _given(type="number", minimum=shape.ge, maximum=shape.le)
        case shapes.BoolType():
            return {"type": "boolean"}
        case shapes.DateTimeType():
            return {"type": "string", "format": "date-time"}
        case shapes.EnumType():
            return {"type": "string", "enum": [member.value for member in shape.cls]}
        case shapes.LiteralType():
            return {"type": "string", "enum": list(shape.values)}
        case shapes.AnyType():
            return dict(ANYTHING)
    raise TypeError(f"a CRD cannot express {shape}")


def _given(**keywords: object) -> Schema:
    return {name: value for name, value in keywords.items() if value is not None}


def _union_schema(shape: shapes.UnionType) -> Schema:
    members = [schema_of(each) for each in shape.types if not isinstance(each, shapes.NoneType)]
    if len(members) == 1:
        return members[0]
    if sorted(member["type"] for member in members) == ["integer", "string"]:
        return {"x-kubernetes-int-or-string": True}
    raise TypeError(f"a CRD cannot express {shape}")


def _object_schema(shape: shapes.StructType) -> Schema:
    descriptions = _field_docstrings(shape.cls)
    properties = {}
    for field in shape.fields:
        schema = schema_of(field.type)
        if field.name in descriptions:
            schema["description"] = descriptions[field.name]
        if isinstance(field.default, str | int | float) and field.default:
            schema["default"] = msgspec.to_builtins(field.default)
        properties[field.encode_name] = schema
    rules = [vars(rule) for rule in getattr(shape.cls, "rules", ())]
    return _given(
        type="object",
        description=shape.cls.__doc__ and " ".join(shape.cls.__doc__.split()),
        properties=properties,
        required=[field.encode_name for field in shape.fields if field.required] or None,
        **{"x-kubernetes-validations": rules or None},
    )


@functools.cache
def _field_docstrings(model: type) -> dict[str, str]:
    """Read the fields' docstrings from the source, since Python discards them."""
    if model is msgspec.Struct or not issubclass(model, msgspec.Struct):
        return {}
    found = {k: text for base in model.__bases__ for k, text in _field_docstrings(base).items()}
    definition = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0]
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found
