"""Writes the field reference from the CRDs: python -m farshore.client.reference FOLDER"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from farshore.domains import load_domains
from farshore.runtime.crd import Definition, Schema
from farshore.runtime.domain import Domain

_NOTE = "Generated from the models by `make reference`. `kubectl explain` gives the same text."
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "length at least {}",
    "maxItems": "length at most {}",
}


def pages() -> dict[str, str]:
    """Return the text of each page, by file name."""
    index = [
        f"| [{each.name}]({each.name}.md) | {', '.join(d.kind.name for d in each.definitions)} "
        f"| [{each.name}](rules/{each.name}.md) |"
        for each in load_domains()
    ]
    head = ["# Field reference", "", _NOTE, "", "| Fields | Kinds | Rules |", "|---|---|---|"]
    by_domain = {f"{each.name}.md": _Page(each).text() for each in load_domains()}
    return {"README.md": "\n".join([*head, *index, ""])} | by_domain


class _Page:
    """One domain's page. A structure that many fields share is described once, at the first."""

    def __init__(self, domain: Domain[Any]) -> None:
        self._domain = domain
        self._headings: dict[str, str] = {}
        self._undescribed: list[tuple[str, Schema]] = []

    def text(self) -> str:
        definitions = self._domain.definitions
        lines = [f"# Fields of the {self._domain.name} domain", "", _NOTE, ""]
        lines += [" · ".join(_link(each.kind.name) for each in definitions), ""]
        for definition in definitions:
            lines += self._kind(definition)
        return "\n".join(lines)

    def _kind(self, definition: Definition) -> Iterator[str]:
        kind, schema = definition.kind, definition.outline()
        own = {k: v for k, v in schema["properties"].items() if k in ("spec", "status")}
        names = ", ".join(f"`{name}`" for name in (kind.plural, *definition.short_names))
        yield from (f"## {kind.name}", "")
        yield from (f"{_plain(schema['description'])} In `{kind.api_version}`, as {names}.", "")
        yield from self._table(kind.name, schema | {"properties": own})
        while self._undescribed:
            path, structure = self._undescribed.pop(0)
            yield from (f"### {path}", "")
            yield from self._table(path, structure)

    def _table(self, path: str, schema: Schema) -> Iterator[str]:
        earlier, self._undescribed = self._undescribed, []
        yield from ("| Field | Type | Meaning |", "|---|---|---|")
        for name, field in schema["properties"].items():
            notes = [self._type(f"{path}.{name}", field), *_limits(field)]
            notes += ["required"] * (name in schema.get("required", ()))
            meaning = _plain(field.get("description", ""))
            yield f"| `{name}` | {'; '.join(notes)} | {meaning} |"
        yield ""
        if rules := schema.get("x-kubernetes-validations"):
            yield from (f"- Rule: {_plain(rule['message'])}" for rule in rules)
            yield ""
        self._undescribed += earlier  # Depth first, so that a spec's parts come before the status.

    def _type(self, path: str, schema: Schema) -> str:
        if "$ref" in schema:
            return f"Kubernetes' {schema['$ref']}"
        if "properties" in schema:
            shape = json.dumps({k: v for k, v in schema.items() if k != "description"})
            if self._headings.setdefault(shape, path) == path:
                self._undescribed.append((path, schema))
            return _link(self._headings[shape], "object")
        if "items" in schema:
            return f"list of {self._type(path, schema['items'])}"
        if "additionalProperties" in schema:
            return f"map of {self._type(path, schema['additionalProperties'])}"
        if "enum" in schema:
            return ", ".join(map(_code, schema["enum"]))
        if schema.get("x-kubernetes-int-or-string"):
            return "string or integer"
        if schema.get("x-kubernetes-preserve-unknown-fields"):
            return f"any {schema.get('type', 'value')}"
        return "time" if schema.get("format") == "date-time" else str(schema["type"])


def _limits(schema: Schema) -> Iterator[str]:
    yield from (words.format(schema[key]) for key, words in _BOUNDS.items() if key in schema)
    if "pattern" in schema:
        yield f"matches {_code(schema['pattern'])}"
    if "default" in schema:
        yield f"default {_code(schema['default'])}"


def _link(heading: str, text: str = "") -> str:
    return f"[{text or heading}](#{heading.replace('.', '').lower()})"


def _code(value: object) -> str:
    text = value if isinstance(value, str) and value else json.dumps(value)
    return "`" + text.replace("|", r"\|") + "`"


def _plain(text: str) -> str:
    """Escape the Markdown characters in a description, except inside backticks."""
    return re.sub(
        r"`[^`|]*`|([|<*])", lambda found: "\\" + found[1] if found[1] else found[0], text
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for file, text in pages().items():
        (folder / file).write_text(text, encoding="utf-8")
