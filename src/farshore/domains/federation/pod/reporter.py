"""Telling the operator how a run is getting on, with no credentials: it reads the pod's log."""

import json
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .orders import LAST_WORDS, REPORT_PREFIX, RUN_FAILED

_LAST_WORDS_BYTES = 3000
"""The kubelet keeps 4,096 of a container's, and fewer in a pod of many containers."""
_LONGEST_MESSAGE = 900


class Reporter:
    def __init__(self) -> None:
        self._state: dict[str, object] = {}
        self._rounds: dict[int, dict[str, Any]] = {}

    def tell(self, rounds: Sequence[dict[str, Any]] = (), **news: object) -> None:
        fresh = [dict(each) for each in rounds if self._rounds.get(each["round"]) != each]
        if fresh or self._state | news != self._state:
            self._state |= news
            self._rounds |= {each["round"]: each for each in fresh}
            print(self._line(fresh), flush=True)

    def end(self, reason: str, message: str, *, succeeded: bool = False) -> NoReturn:
        """The verdict goes into the pod's status too, where it is seen even if the log is not."""
        message = message.encode()[:_LONGEST_MESSAGE].decode(errors="ignore")
        self.tell(waiting="", ending={"reason": reason, "message": message, "succeeded": succeeded})
        rounds = list(self._rounds.values())[-20:]
        while rounds and len(self._line(rounds).encode()) > _LAST_WORDS_BYTES:
            del rounds[0]
        LAST_WORDS.write_text(self._line(rounds), encoding="utf-8")
        sys.exit(0 if succeeded else RUN_FAILED)

    def _line(self, rounds: Sequence[dict[str, Any]]) -> str:
        return REPORT_PREFIX + json.dumps(self._state | {"rounds": rounds}, ensure_ascii=False)
