"""Derives the schemas of a pod's parts from an API server's OpenAPI document.

    kubectl get --raw /openapi/v3/api/v1 | python -m farshore.install.pod_schema

Only types and defaults are kept, which is what a program in Go needs to read a template and to
compare it. Required fields and enums are checked when the pod is created. Lists get no keys,
because a Pod may repeat an `env` name, and unknown fields are kept for later Kubernetes versions.
"""

import json
import sys

from farshore.kube.objects import Manifest
from farshore.runtime.crd import ANYTHING, POD_SCHEMAS, Schema

# Server-side apply does not drop a null, such as that of an empty `command:`, before it validates.
_NULLABLE: Schema = {"nullable": True}
_TEXTS = {"type": "object", "additionalProperties": {"type": "string"} | _NULLABLE} | _NULLABLE
_QUANTITY = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$"
_SPECIAL: dict[str, Schema] = {
    # A CRD has no type for "a string or any number", so the other types are ruled out one by one.
    "Quantity": ANYTHING
    | {"pattern": _QUANTITY, "maxItems": 0, "maxProperties": 0}
    | {"not": {"enum": [True, False, [], {}]}},
    "IntOrString": {"x-kubernetes-int-or-string": True},
    "ObjectMeta": {"type": "object", "properties": {"labels": _TEXTS, "annotations": _TEXTS}}
    | ANYTHING,
    # No pod can be created with one, and its schema is as large as a container's.
    "EphemeralContainer": {"type": "object", "maxProperties": 0} | ANYTHING,
}


def derive(openapi: Manifest) -> dict[str, Schema]:
    """Return the schemas of PodTemplateSpec and of all that it refers to, by short name."""
    theirs, found = openapi["components"]["schemas"], dict(_SPECIAL)

    def convert(schema: Schema) -> Schema:
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            name = reference.rpartition(".")[2]
            if name not in found:
                found[name] = convert(theirs[reference.rpartition("/")[2]])
            return {"$ref": name}
        ours: Schema = {key: schema[key] for key in ("type", "format") if key in schema}
        if "items" in schema:
            ours["items"] = convert(schema["items"])
        if "additionalProperties" in schema:
            ours["additionalProperties"] = field(schema["additionalProperties"])
        if fields := schema.get("properties"):
            optional = fields.keys() - set(schema.get("required", ()))
            converted = {name: field(each, name in optional) for name, each in fields.items()}
            ours |= {"properties": converted} | ANYTHING
        return ours

    def field(schema: Schema, is_optional: bool = False) -> Schema:
        # The document gives Go's zero value as the default of each struct and required field.
        has_default = is_optional and schema.get("default", {}) != {}
        return convert(schema) | ({"default": schema["default"]} if has_default else _NULLABLE)

    convert({"$ref": "#/components/schemas/io.k8s.api.core.v1.PodTemplateSpec"})
    return dict(sorted(found.items()))


if __name__ == "__main__":
    derived = derive(json.load(sys.stdin))
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in derived.items())
    POD_SCHEMAS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
