"""Rewrites a file of objects or patches where kustomize 5 reads YAML differently than 3 did.

kustomize 3 turned each file into JSON first. So the last of a repeated key won, a key such as
`9000` became text, and a date stayed text. kustomize 5 fails on the first two, and turns a date
into a time.
"""

import re

import yaml

from farshore.formats.yaml import Loader

_TEXT = "tag:yaml.org,2002:str"
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?([Tt ].*)?")
_NOT_TEXT = re.compile(r"[-+.]?\d[\w.+-]*|(?i:true|false)")
_DEEPEST = 200


def as_kustomize_3_read(content: bytes) -> tuple[bytes, list[str]]:
    """Return the content and any warnings. A file that is not YAML is left for kustomize."""
    try:
        if not _differs(content):
            return content, []
        loader, documents = Loader(content), []
        while loader.check_node():
            if node := loader.get_node():
                documents.append(node)
        warnings = _rewrite(list(documents))
        return yaml.serialize_all(documents, allow_unicode=True).encode(), warnings
    except (yaml.YAMLError, RecursionError):
        return content, []


def _differs(content: bytes) -> bool:
    """Scan with libyaml, which is fast, since few files need the slow rewrite."""
    # For each open collection: its keys if it is a mapping, and how many nodes it has so far.
    keys: list[set[str] | None] = [None]
    counts = [0]
    for event in yaml.parse(content, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            del keys[-1], counts[-1]
        if not isinstance(event, yaml.NodeEvent):
            continue
        counts[-1] += 1
        if isinstance(event, yaml.CollectionStartEvent):
            keys.append(set() if isinstance(event, yaml.MappingStartEvent) else None)
            counts.append(0)
            if len(keys) > _DEEPEST:
                return False
        elif isinstance(event, yaml.ScalarEvent):
            if not event.style and _DATE.fullmatch(event.value):
                return True
            if (known := keys[-1]) is not None and counts[-1] % 2:
                if event.value in known or (not event.style and _NOT_TEXT.fullmatch(event.value)):
                    return True
                known.add(event.value)
    return False


def _rewrite(pending: list[yaml.Node]) -> list[str]:
    warnings = []
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            if not node.style and _DATE.fullmatch(node.value):
                node.tag, node.style = _TEXT, '"'
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            pairs: dict[object, tuple[yaml.Node, yaml.Node]] = {}
            for key, value in node.value:
                name = key.value if isinstance(key, yaml.ScalarNode) and key.value != "<<" else key
                if name in pairs:
                    line = key.start_mark.line + 1
                    warnings.append(f"line {line} repeats a key, and the last value is used")
                if isinstance(name, str) and _NOT_TEXT.fullmatch(name):
                    key.tag, key.style = _TEXT, '"'
                pairs[name] = key, value
            node.value = list(pairs.values())
            pending += [each for pair in node.value for each in pair]
    return warnings
