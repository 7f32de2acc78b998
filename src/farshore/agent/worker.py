"""A worker process: calls come in on stdin, and answers go out on stdout."""

import os
import queue
import sys
import threading
from pathlib import Path

import msgspec

from farshore.agent.calls import HEADER, Answer, Call, GuestError, frame
from farshore.agent.compiler import Compiler
from farshore.agent.guest import Sandbox


def main(cache: Path) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A stray print must not break the framing.

    def answer(message: Answer) -> None:
        answers.write(frame(message))
        answers.flush()

    def abort(error: str) -> None:
        answer(Answer(error=error, last=True))
        os._exit(0)

    calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
    threading.Thread(target=_read_calls, args=[calls], daemon=True).start()
    sandbox = Sandbox(Compiler(cache), lambda: answer(Answer(launched=True)), abort)
    while True:
        try:
            answer(Answer(output=sandbox.run(calls.get())))
        except GuestError as error:
            answer(Answer(error=str(error)))


def _read_calls(calls: queue.SimpleQueue[Call]) -> None:
    """On a thread, so that the end of stdin ends even a guest that spins or sleeps."""
    try:
        while header := sys.stdin.buffer.read(HEADER.size):
            body = sys.stdin.buffer.read(*HEADER.unpack(header))
            calls.put(msgspec.msgpack.decode(body, type=Call))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
