"""Keeps the values of Secrets out of kustomize's errors, which quote their input."""

import base64
import re
from collections.abc import Iterable, Iterator

_SHORTEST = 4
_VALUES = re.compile(
    r"""^([ \t-]*)(?:data|stringData|literals|value)["']?:(.*(?:\n(?:\1[ \t-].*)?$)*)"""
    r"""|["{, ](?:data|stringData|literals|value)"?: ?(\{[^}]*|\[[^]]*|"[^"]*)""",
    re.MULTILINE,
)
# A JSON patch doesn't say what kind it is for, only that it changes data.
_MAY_HOLD_SECRETS = re.compile(
    r"""kind["']?: *["']?Secret|secretGenerator|path["']?: *["']?/(stringD|d)ata"""
)
# This matches where a dump of a whole object, patch or run of bytes begins.
_DUMP = re.compile(r"\n|\{|map\[|\[\d+ \d+|\\n")


class Redactor:
    def __init__(self) -> None:
        self._whole: list[bytes] = []
        self._partly: list[bytes] = []

    def hide(self, content: bytes) -> None:
        """Treat the whole of a file as secret."""
        self._whole.append(content)

    def search(self, content: bytes) -> None:
        """Find the Secret values in a file. It need not parse, as broken files get quoted most."""
        if _MAY_HOLD_SECRETS.search(content.decode(errors="replace")):
            self._partly.append(content)

    def redact(self, message: str) -> str:
        # The cause of a plugin's failure comes after a dump of its configuration.
        message = re.sub(r"(?s) with config: `\n.*\n`", "", message)
        message, *dumped = _DUMP.split(message, maxsplit=1)
        words = {word for word in _words(self._texts()) if word in message}
        for word in sorted(words, key=len, reverse=True):
            message = message.replace(word, "***")
        # A value that begins with an asterisk is read as an alias, and quoted without it.
        message = re.sub(r"anchor '[^']*'", "anchor '***'", message)
        # The YAML parser quotes the first seven characters of a long value.
        return re.sub(r"`[^`]*`", "`***`", message) + (" ..." if dumped else "")

    def _texts(self) -> Iterator[str]:
        for content in self._whole:
            yield content.decode(errors="replace")
        for content in self._partly:
            for document in re.split(r"(?m)^---", content.decode(errors="replace")):
                if _MAY_HOLD_SECRETS.search(document):
                    yield from (match[2] or match[3] or "" for match in _VALUES.finditer(document))


def _words(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for word in re.findall(rf"""[^\s"'=:,{{}}\[\]\\]{{{_SHORTEST},}}""", text):
            yield word
            yield base64.b64encode(word.encode()).decode().rstrip("=")
