"""Runs a command's coroutine, so that a signal lets it clean up before the process exits."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

R = TypeVar("R")


def run_to_end(
    work: Coroutine[Any, Any, R],
    *,
    stopping_is_success: bool = False,
    new_loop: Callable[[], asyncio.AbstractEventLoop] | None = None,
) -> R:
    """On SIGINT, SIGTERM or SIGHUP, cancel `work`, let it clean up, and exit."""
    received: list[int] = []

    async def supervised() -> R:
        task = asyncio.current_task()

        def stop(number: int) -> None:
            if task and not received:  # A second signal must not cancel the clean-up.
                received.append(number)
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        return await work

    try:
        with asyncio.Runner(loop_factory=new_loop) as runner:
            return runner.run(supervised())
    except asyncio.CancelledError:
        if not received:
            raise
        raise SystemExit(0 if stopping_is_success else 128 + received[0]) from None
