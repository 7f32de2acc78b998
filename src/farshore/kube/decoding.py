"""Decodes what the API server sends, however deeply a user has nested it.

The server takes 10,000 levels in a free-form field, which is more than any Python decoder can even
skip over. One such object would otherwise break every list and watch of its kind.
"""

import logging
import re
from typing import TypeVar

import msgspec

log = logging.getLogger(__name__)

M = TypeVar("M")

DEEPEST = 200
_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+"|[][{}]', re.DOTALL)


def decode(content: bytes | msgspec.Raw, model: type[M]) -> M:
    try:
        return msgspec.json.decode(content, type=model)
    except RecursionError:
        log.warning("an object is nested too deeply; cutting it", extra={"levels": DEEPEST})
        return msgspec.json.decode(_cut(bytes(content)), type=model)


def _cut(content: bytes) -> bytes:
    """Return the JSON with null in place of whatever is nested below `DEEPEST`."""
    kept, start, depth = [], 0, 0
    for token in _TOKEN.finditer(content):
        if token[0] in (b"[", b"{"):
            depth += 1
            if depth == DEEPEST + 1:
                kept += [content[start : token.start()], b"null"]
        elif token[0] in (b"]", b"}"):
            depth -= 1
            if depth == DEEPEST:
                start = token.end()
    return b"".join([*kept, content[start:]])
