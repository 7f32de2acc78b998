"""YAML that anybody may have written.

PyYAML's safe loader runs no code, but lets aliases multiply without end, takes minutes over deep
brackets, and meets a wrong tag with whatever error Python happens to raise.
"""

from typing import Any

import yaml

_MOST_BRACKETS = 200


class TooMuch(yaml.MarkedYAMLError):
    pass


class LimitedLoader(yaml.SafeLoader):
    """Raises `YAMLError`, or `RecursionError` for deep nesting. Limits hold for the whole text."""

    most_values: int
    most_characters: int

    def __init__(self, content: str | bytes) -> None:
        super().__init__(content)
        self._values = self._characters = 0
        self._anchored: dict[yaml.Node, tuple[int, int]] = {}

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
            # One that isn't known yet stands inside its own anchor, and so never ends.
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


def complaint(error: Exception) -> str:
    """To follow a file's name. The parser's own message quotes the line, which may be secret."""
    if isinstance(error, TooMuch):
        return f"is refused: {error.problem}"
    if isinstance(error, yaml.reader.ReaderError):
        return "is not valid YAML: save it as UTF-8, with no control characters"
    mark = getattr(error, "problem_mark", None)
    return "is not valid YAML" + (f" (line {mark.line + 1})" if mark else "")
