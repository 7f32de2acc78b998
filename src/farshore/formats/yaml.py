"""The one YAML loader. It reads YAML as Kubernetes does, and is safe for anybody's files.

PyYAML's safe loader runs no code, but lets aliases multiply without end, takes minutes over deep
brackets, and meets a wrong tag with whatever error Python happens to raise. It also reads dates and
12:30 as other types, which Kubernetes keeps as text.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

_MOST_BRACKETS = 200
WITH_EXPONENT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)[eE](-[0-9]+|\+?[0-9]{1,2})")


class TooMuch(yaml.MarkedYAMLError):
    pass


class Loader(yaml.SafeLoader):
    """Raises `YAMLError`, or `RecursionError` for deep nesting. Limits hold for the whole text."""

    def __init__(
        self, content: str | bytes, most_values: int = 200_000, most_characters: int = 2**25
    ) -> None:
        super().__init__(content)
        self.most_values, self.most_characters = most_values, most_characters
        self._values = self._characters = 0
        self._anchored: dict[yaml.Node, tuple[int, int]] = {}

    def documents(
        self, *, unique_keys: bool = False, numeric: Collection[str] = ()
    ) -> Iterator[tuple[yaml.Node, Any]]:
        """Yield each document's node, which knows its lines, and its value.

        PyYAML reads 1e-5 as text. Inside the mappings whose keys are in `numeric`, it is a number.
        """
        while self.check_node():
            if node := self.get_node():
                _prepare(node, unique_keys, numeric)
                yield node, self.construct_document(node)

    def value(self) -> Any:
        """Return the only document, or None if there is none."""
        return self.get_single_data()

    def fetch_flow_collection_start(self, token: Any) -> None:
        if self.flow_level >= _MOST_BRACKETS:
            raise RecursionError
        super().fetch_flow_collection_start(token)

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Count an alias as often as it is used, which is what writing the document out will do."""
        event = self.peek_event()  # type: ignore[no-untyped-call]
        values, characters = self._values, self._characters
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            # An alias whose size is unknown is inside its own anchor, and so would never end.
            more_values, more_characters = self._anchored.get(node, (self.most_values + 1, 0))
            self._values += more_values
            self._characters += more_characters
        else:
            self._values += 1
            self._characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
            if event.anchor:
                self._anchored[node] = self._values - values, self._characters - characters
        if self._values > self.most_values or self._characters > self.most_characters:
            is_alias = isinstance(event, yaml.AliasEvent)
            problem = "its aliases expand to too much" if is_alias else "it holds too many values"
            raise TooMuch(problem=problem, problem_mark=event.start_mark)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (AttributeError, LookupError, TypeError, ValueError):
            problem = f"a value is no {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


class _GoOutputLoader(yaml.CSafeLoader):
    pass


def load_go_output(content: bytes) -> list[Any]:
    """Read what a Go program has printed. It has no aliases, so libyaml can read it quickly."""
    return list(yaml.load_all(content, _GoOutputLoader))


def _as_text(loader: Any, node: yaml.Node) -> object:
    return node.value


def _as_number(loader: Any, node: yaml.Node) -> object:
    if ":" in node.value:
        return node.value
    return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)


for _loader in Loader, _GoOutputLoader:
    for _tag in "timestamp", "value", "merge", "binary", "int", "float":
        _construct = _as_number if _tag in ("int", "float") else _as_text
        _loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _construct)
# Go writes 0.00001 as 1e-05, which YAML 1.1 takes for text. Go quotes any text that looks like it.
_GoOutputLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^-?[0-9]e[-+][0-9]+$"), list("-0123456789")
)


def _prepare(root: yaml.Node, unique: bool, numeric: Collection[str]) -> None:
    """Make keys such as `on` and `8080` text, and if asked refuse one that is repeated."""
    pending = [(root, False)]
    while pending:
        node, is_numeric = pending.pop()
        if isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key, value in node.value:
                if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                    if unique and key.value in keys:
                        problem = f"the key {key.value} is given twice"
                        raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                    keys.add(key.value)
                    key.tag = "tag:yaml.org,2002:str"
                opens = isinstance(value, yaml.MappingNode) and str(key.value) in numeric
                pending += [(value, is_numeric or opens)]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(each, is_numeric) for each in node.value]
        elif is_numeric and isinstance(node, yaml.ScalarNode) and node.style is None:
            node.tag = (
                "tag:yaml.org,2002:float" if WITH_EXPONENT.fullmatch(node.value) else node.tag
            )


def complaint(error: Exception) -> str:
    """Describe a YAML error without the parser's quote of the line, which may be a secret."""
    if isinstance(error, TooMuch):
        return f"is refused: {error.problem}"
    if isinstance(error, yaml.reader.ReaderError):
        return "is not valid YAML: save it as UTF-8, with no control characters"
    mark = getattr(error, "problem_mark", None)
    return "is not valid YAML" + (f" (line {mark.line + 1})" if mark else "")
