"""A worker process: calls come in on stdin, and answers go out on stdout."""

import os
import queue
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import msgspec

from farshore.agent.calls import HEADER, Answer, Call, GuestError, Runner, frame, saving
from farshore.ml.updates import is_safetensors


def main(role: str, argument: str) -> None:
    """Run `wasm` with a cache folder, a `trainer` by name, or an `app` by its description."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A stray print must not break the framing.
    sys.stdout = sys.stderr  # This one writes each line at once.

    def answer(message: Answer) -> None:
        sys.stderr.flush()
        answers.write(frame(message))
        answers.flush()

    def abort(error: str) -> None:
        answer(Answer(error=error, last=True))
        os._exit(0)

    calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
    threading.Thread(target=_read_calls, args=[calls], daemon=True).start()
    runner: Runner
    if role == "app":
        from farshore.apps.bundle import Description

        app = msgspec.json.decode(argument, type=Description)
    if role == "app" and app.flower:
        from farshore.agent.client_app import ClientApp

        runner = ClientApp(app.flower)
    elif role in ("app", "trainer"):
        from farshore.agent.trainer import Trainer

        runner = Trainer(app.trainer if role == "app" else argument)
    else:
        from farshore.agent.wasm.sandbox import Sandbox

        runner = Sandbox(Path(argument), lambda: answer(Answer(launched=True)), abort)
    while True:
        try:
            answer(Answer(output=_run(runner, calls.get())))
        except GuestError as error:
            answer(Answer(error=str(error)))


def _run(runner: Runner, call: Call) -> bytes:
    output = runner.run(call)
    if not (call.update_path and is_safetensors(output)):
        return output
    with saving():
        if find_spec("numpy") and find_spec("ml_dtypes"):
            from farshore.agent.updates import save_guest_update

            save_guest_update(call, output)
        else:  # An agent needs no learning extra to run a guest.
            Path(call.update_path).write_bytes(output)
    return b""


def _read_calls(calls: queue.SimpleQueue[Call]) -> None:
    """Read calls on a thread, so that closing stdin ends even a guest that spins or sleeps."""
    try:
        # sys.stdin is avoided, because a trainer's forked children would inherit its held lock.
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            while header := pipe.read(HEADER.size):
                calls.put(msgspec.msgpack.decode(pipe.read(*HEADER.unpack(header)), type=Call))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
