"""Reads rounds and metrics from a ServerApp's messages, and keeps the end of its log."""

import re
import threading
from collections.abc import Sequence
from typing import Any, Literal, TextIO

from farshore.apps.flower.protocol import FinishedRound, Outgoing, Report

_LONGEST_LOG = 64 * 1024
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
"""Flower colours its log even where there is no terminal."""
_MOST_METRICS = 100
_SAMPLES = ("num-examples", "num_examples")
_USUAL_NAMES = {
    **dict.fromkeys(["train_loss", "eval_loss"], "loss"),
    **dict.fromkeys(["eval_acc", "eval_accuracy"], "accuracy"),
}


class Progress:
    def __init__(self) -> None:
        self._log, self._lock = "", threading.Lock()
        self._round, self._group, self._seconds = 0, "", 0.0
        self._reports: dict[tuple[str, int], Report] = {}
        self._asked: set[int] = set()

    def begin(self, messages: Sequence[Outgoing]) -> tuple[bool, FinishedRound | None]:
        """Return whether a step opens a round, and the round that it closes.

        Each training step opens one, unless it has the group of the step before.
        """
        first = messages[0]
        if _stage(first) != "train" or (self._round and first.group and first.group == self._group):
            return False, None
        finished = self.finished()
        self._round, self._group, self._seconds = self._round + 1, first.group, 0
        self._reports, self._asked = {}, {each.partition for each in messages}
        return True, finished

    def end(self, messages: Sequence[Outgoing], replies: Sequence[Any], seconds: float) -> None:
        self._seconds += seconds
        for message, reply in zip(messages, replies, strict=True):
            if (stage := _stage(message)) and reply is not None and reply.has_content():
                report = _report(message.partition, stage, reply.content)
                self._reports[stage, message.partition] = report

    def finished(self) -> FinishedRound | None:
        missing = tuple(
            each for each in sorted(self._asked) if ("train", each) not in self._reports
        )
        found = FinishedRound(self._round, self._seconds, tuple(self._reports.values()), missing)
        return found if self._round else None

    def log(self) -> bytes:
        return self._log.encode(errors="replace") or b"\n"

    def copying(self, stream: TextIO) -> Any:
        """Return a stream that writes to the log as well."""
        progress = self

        class Copy:
            def write(self, text: str) -> int:
                written = stream.write(text)
                with progress._lock:
                    progress._log = (progress._log + _COLOURS.sub("", text))[-_LONGEST_LOG:]
                return written

            def __getattr__(self, name: str) -> Any:
                return getattr(stream, name)

        return Copy()


def _stage(message: Outgoing) -> Literal["train", "evaluate"] | None:
    category = message.type.partition(".")[0]
    return "train" if category == "train" else "evaluate" if category == "evaluate" else None


def _report(partition: int, stage: Literal["train", "evaluate"], content: Any) -> Report:
    legacy = (each for name, each in content.config_records.items() if name.endswith("res.metrics"))
    numbers = {
        name: float(value)
        for record in (*content.metric_records.values(), *legacy)
        for name, value in record.items()
        if isinstance(value, int | float) and abs(value) < 1e100
    }
    samples = next((numbers.pop(name) for name in _SAMPLES if name in numbers), 1)
    for name, usual in _USUAL_NAMES.items():
        if name in numbers and usual not in numbers:
            numbers[usual] = numbers.pop(name)
    kept = dict(list(numbers.items())[:_MOST_METRICS])
    return Report(partition, stage, int(min(max(samples, 0), 10**12)), kept)
