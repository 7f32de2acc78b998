"""Reports a run's progress in the pod's log, so that the pod needs no credentials."""

import json
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .orders import LAST_WORDS, REPORT_PREFIX, RUN_FAILED

_TERMINATION_BYTES = 3000
"""The kubelet keeps 4,096 bytes of a termination message, and fewer with many containers."""
_LONGEST_MESSAGE = 900


class Reporter:
    def __init__(self) -> None:
        self._state: dict[str, object] = {}
        self._rounds: dict[int, dict[str, Any]] = {}

    def tell(self, rounds: Sequence[dict[str, Any]] = (), **changes: object) -> None:
        fresh = [dict(each) for each in rounds if self._rounds.get(each["round"]) != each]
        if fresh or self._state | changes != self._state:
            self._state |= changes
            self._rounds |= {each["round"]: each for each in fresh}
            print(self._line(fresh), flush=True)

    def end(self, reason: str, message: str, *, succeeded: bool = False) -> NoReturn:
        """Report the end, also in the termination message, which is seen even if the log is not."""
        message = message.encode()[:_LONGEST_MESSAGE].decode(errors="ignore")
        self.tell(waiting="", ending={"reason": reason, "message": message, "succeeded": succeeded})
        rounds = list(self._rounds.values())[-20:]
        while rounds and len(self._line(rounds).encode()) > _TERMINATION_BYTES:
            del rounds[0]
        LAST_WORDS.write_text(self._line(rounds), encoding="utf-8")
        sys.exit(0 if succeeded else RUN_FAILED)

    def _line(self, rounds: Sequence[dict[str, Any]]) -> str:
        return REPORT_PREFIX + json.dumps(self._state | {"rounds": rounds}, ensure_ascii=False)
