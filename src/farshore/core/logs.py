"""Structured logs: a fixed message, with what varies passed as `extra` fields."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

Level = Literal["debug", "info", "warn", "error"]
Format = Literal["json", "console"]

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message"}


class _Formatter(logging.Formatter):
    def __init__(self, style: Format) -> None:
        super().__init__()
        self._console = style == "console"

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), record.getMessage()
        fields = {name: value for name, value in vars(record).items() if name not in _BUILT_IN}
        if record.exc_info:
            fields["stacktrace"] = self.formatException(record.exc_info)
        # Both formats quote values as JSON, so that a device's text cannot forge a log line.
        if self._console:
            pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in fields.items())
            return " ".join([time, level, message, *pairs])
        head = {"ts": time, "level": level, "logger": record.name, "msg": message}
        return json.dumps(head | fields, default=str)


def configure_logs(level: Level, style: Format) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(style))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("farshore").setLevel(level.upper())
