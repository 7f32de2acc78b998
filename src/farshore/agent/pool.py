"""A pool of worker processes. A guest is stopped by a kill, as wasmtime can't end a sleep."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from datetime import timedelta
from pathlib import Path

import msgspec

from farshore.agent.calls import HEADER, Answer, Call, frame
from farshore.core.fairness import FairSemaphore
from farshore.formats.units import format_duration


class Pool:
    def __init__(
        self,
        size: int,
        time_limit: timedelta,
        *role: str | Path,
        python: Path = Path(sys.executable),
        folder: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        """`role` is what the workers are to run, as `worker.main` takes it."""
        self._python, self._folder, self._env = python, folder, env
        self._size = size
        self._turns = FairSemaphore(size)
        self._time_limit = time_limit
        self._role = role
        self._idle: list[asyncio.subprocess.Process] = []

    async def warm_up(self) -> None:
        self._idle.append(await self._spawn())

    async def close(self) -> None:
        while self._idle:
            await _kill(self._idle.pop())

    async def run(
        self,
        call: Call,
        priority: int = 0,
        *,
        queued: Callable[[], None] = lambda: None,
        on_worker: Callable[[int], None] = lambda pid: None,
        launched: Callable[[], None] = lambda: None,
    ) -> Answer:
        """Run a call. Cancelling kills the guest. A daemon has no time limit and takes no slot."""
        limit = None if call.daemon else self._time_limit.total_seconds() or None
        if self._turns.is_full and not call.daemon:
            queued()
        async with nullcontext() if call.daemon else self._turns.slot(priority=priority):
            self._idle = [worker for worker in self._idle if worker.returncode is None]
            worker = self._idle.pop() if self._idle else await self._spawn()
            reusable = False
            try:
                on_worker(worker.pid)
                async with asyncio.timeout(limit):
                    answer = await _exchange(worker, call, launched)
                reusable = not answer.last
                return answer
            except TimeoutError:
                spent = format_duration(self._time_limit)
                flag = "--app-time-limit" if self._role[0] == "app" else "--time-limit"
                return Answer(error=f"the guest was stopped after {spent}, the device's {flag}")
            except (asyncio.IncompleteReadError, ConnectionError):
                return Answer(error=f"the guest's process died with status {await worker.wait()}")
            finally:
                if reusable and len(self._idle) < self._size:
                    self._idle.append(worker)
                else:
                    await _kill(worker)

    async def _spawn(self) -> asyncio.subprocess.Process:
        # In its own session, so that Ctrl-C reaches the agent alone and isn't blamed on a guest.
        return await asyncio.create_subprocess_exec(
            *(self._python, "-P", "-m", "farshore.agent.worker", *self._role),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,
            cwd=self._folder,
            env=self._env,
        )


async def _exchange(
    worker: asyncio.subprocess.Process, call: Call, launched: Callable[[], None]
) -> Answer:
    assert worker.stdin and worker.stdout
    worker.stdin.write(frame(call))
    await worker.stdin.drain()
    while True:
        (length,) = HEADER.unpack(await worker.stdout.readexactly(HEADER.size))
        answer = msgspec.msgpack.decode(await worker.stdout.readexactly(length), type=Answer)
        if not answer.launched:
            return answer
        launched()


async def _kill(worker: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        if worker.returncode is None:
            os.killpg(worker.pid, signal.SIGKILL)  # A trainer may have children of its own.
    await worker.communicate()
