"""Keeps in memory what the latest federated jobs have printed, for `farshore logs --device`."""

import codecs
import secrets
from dataclasses import dataclass, field

from farshore.mqtt.messages import LogRequest, LogText

_MOST_JOBS = 32
_MOST_CHARACTERS = 256 * 1024
"""This much of the end of each job's output is kept."""
_CHARACTERS_PER_REPLY = 16 * 1024
"""As JSON, a reply then fits the smallest packet limit that we support."""


@dataclass
class Log:
    text: str = ""
    dropped: int = 0
    _decoder: codecs.IncrementalDecoder = field(
        default_factory=lambda: codecs.getincrementaldecoder("utf-8")("replace")
    )

    def write(self, data: bytes) -> None:
        text = self.text + self._decoder.decode(data)
        self.dropped += max(0, len(text) - _MOST_CHARACTERS)
        self.text = text[-_MOST_CHARACTERS:]

    def add_line(self, line: str) -> None:
        break_first = "" if self.text[-1:] in ("", "\n") else "\n"
        self.write(f"{break_first}{line}\n".encode(errors="replace"))


class Logs:
    def __init__(self, is_shared: bool) -> None:
        self._is_shared = is_shared
        self._instance = secrets.token_hex(8)
        self._logs: dict[str, Log] = {}

    def open(self, name: str) -> Log | None:
        """Return the log to write to, or None if nothing is to be kept."""
        if not (self._is_shared and name):
            return None
        self._logs[name] = log = self._logs.pop(name, None) or Log()  # The latest is last.
        if len(self._logs) > _MOST_JOBS:
            del self._logs[next(iter(self._logs))]
        return log

    def answer(self, request: LogRequest) -> LogText:
        log = self._logs.get(request.log, Log())
        wanted = request.offset if request.instance == self._instance else 0
        start = min(max(wanted - log.dropped, 0), len(log.text))
        text = log.text[start : start + _CHARACTERS_PER_REPLY]
        # An unfinished line waits for its end, unless it alone fills a reply.
        whole = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
        is_full = len(text) == _CHARACTERS_PER_REPLY
        text = whole or (text if is_full else "")
        gap = f"[{log.dropped - wanted} characters are no longer kept]\n" * (wanted < log.dropped)
        end = log.dropped + start + len(text)
        return LogText(request.id, self._is_shared, gap + text, end, self._instance, is_full)
