"""Reads rounds and their metrics from a ServerApp's log. Flower's run status has neither."""

import ast
import math
import re
from typing import Any

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ROUND = re.compile(r"\[ROUND (\d{1,9})[]/]")
_SAMPLED = re.compile(r"configure_(train|fit): (?:strategy )?sampled [1-9]", re.IGNORECASE)
_REPLIES = re.compile(
    r"aggregate_(train|fit|evaluate): received (\d{1,9}) results and (\d{1,9}) failures",
    re.IGNORECASE,
)
_METRICS = re.compile(r"> (Aggregated )?MetricRecord: (\{.*\})")
_CLIENT_ERROR = re.compile(r"Received error in reply from node \d+: (.*)")
_TOO_FEW = re.compile(r"Waiting for nodes to connect: (\d{1,9}) connected \D+(\d{1,9})")
_SUMMARY_LOSSES = re.compile(r"History \((?:loss, (distributed|centralized))?")
_SUMMARY_LOSS = re.compile(r"\tround (\d{1,9}): (\S+)$")

_MOST_METRICS = 8
_LONGEST_NAME = 40


class Journal:
    """Parses the log lines of Flower's own strategies, old and new. Others may log none."""

    def __init__(self) -> None:
        self.rounds: dict[int, dict[str, Any]] = {}
        self.current = 0
        self.client_error = ""
        self.waiting = ""
        self._stage = "train"
        self._summary = ""
        self._partial = ""

    @property
    def nobody_trained(self) -> bool:
        counts = [each["results"] for each in self.rounds.values() if "results" in each]
        return bool(counts) and not any(counts)

    def read(self, text: str) -> None:
        """Read the next piece of the log, which may end within a line."""
        *lines, self._partial = (self._partial + text).split("\n")
        for line in lines:
            self._read_line(COLOUR.sub("", line).rstrip())

    def finished_rounds(self, *, ended: bool) -> list[dict[str, Any]]:
        return [each for n, each in self.rounds.items() if ended or n < self.current]

    def _read_line(self, line: str) -> None:
        if found := _TOO_FEW.search(line):  # It would wait for ever.
            self.waiting = f"The app's strategy needs {found[2]} nodes, and has {found[1]}"
        elif "configure_" in line:
            self.waiting = ""
        if found := _ROUND.search(line):
            self.current = int(found[1])
            self.rounds[self.current] = {"round": self.current}
        elif not self.current:
            return
        record = self.rounds[self.current]
        if _SAMPLED.search(line):  # Where no reply comes at all, no count is logged.
            record.update(results=0, failures=0)
        elif found := _REPLIES.search(line):
            self._stage = "evaluate" if found[1] == "evaluate" else "train"
            if self._stage == "train":
                record.update(results=int(found[2]), failures=int(found[3]))
        elif found := _METRICS.search(line):
            record[self._stage if found[1] else "server"] = _numbers(found[2])
        elif found := _CLIENT_ERROR.search(line):
            self.client_error = self.client_error or found[1]
        elif found := _SUMMARY_LOSSES.search(line):
            self._summary = {"distributed": "evaluate", "centralized": "server"}.get(found[1], "")
        elif self._summary and (found := _SUMMARY_LOSS.search(line)):
            self.rounds.get(int(found[1]), {})[self._summary] = _numbers(f"{{'loss': {found[2]}}}")


def _numbers(text: str) -> dict[str, float]:
    """Return the finite numbers in a printed dict."""
    numbers = {}
    for name, value in re.findall(r"('[^']*'): ([-+\w.]+)(?=[,}])", text):
        try:
            if math.isfinite(number := float(value)):
                numbers[ast.literal_eval(name)[:_LONGEST_NAME]] = number
        except (ValueError, SyntaxError):
            continue
    return dict(list(numbers.items())[:_MOST_METRICS])
