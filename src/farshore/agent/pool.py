"""A pool of worker processes. A guest is stopped by a kill, as wasmtime can't end a sleep."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from farshore.agent.calls import HEADER, Answer, Call, frame
from farshore.core.fairness import FairSemaphore
from farshore.formats.units import format_duration


class _Output:
    """Copies what a worker prints to the agent's own log, and to whoever listens."""

    def __init__(self) -> None:
        self.listener: Callable[[bytes], None] | None = None
        self._read_end, self.write_end = os.pipe()
        self._is_open = True
        os.set_blocking(self._read_end, False)
        asyncio.get_running_loop().add_reader(self._read_end, self.copy)

    def copy(self) -> None:
        """One read takes all that the pipe can hold."""
        with suppress(OSError):
            if self._is_open and (data := os.read(self._read_end, 2**20)):
                if self.listener:
                    self.listener(data)
                sys.stderr.buffer.write(data)
                sys.stderr.flush()
            else:
                self.close()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            asyncio.get_running_loop().remove_reader(self._read_end)
            os.close(self._read_end)


class _Worker(NamedTuple):
    process: asyncio.subprocess.Process
    output: _Output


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
        self._idle: list[_Worker] = []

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
        printed: Callable[[bytes], None] | None = None,
    ) -> Answer:
        """Run a call. Cancelling kills the guest. A daemon has no time limit and takes no slot."""
        limit = None if call.daemon else self._time_limit.total_seconds() or None
        if self._turns.is_full and not call.daemon:
            queued()
        async with nullcontext() if call.daemon else self._turns.slot(priority=priority):
            self._idle = [worker for worker in self._idle if worker.process.returncode is None]
            worker = self._idle.pop() if self._idle else await self._spawn()
            reusable, worker.output.listener = False, printed
            try:
                on_worker(worker.process.pid)
                async with asyncio.timeout(limit):
                    answer = await _exchange(worker.process, call, launched)
                reusable = not answer.last
                return answer
            except TimeoutError:
                spent = format_duration(self._time_limit)
                flag = "--app-time-limit" if self._role[0] == "app" else "--time-limit"
                return Answer(error=f"the guest was stopped after {spent}, the device's {flag}")
            except (asyncio.IncompleteReadError, ConnectionError):
                status = await worker.process.wait()
                return Answer(error=f"the guest's process died with status {status}")
            finally:
                worker.output.copy()
                worker.output.listener = None
                if reusable and len(self._idle) < self._size:
                    self._idle.append(worker)
                else:
                    await _kill(worker)

    async def _spawn(self) -> _Worker:
        output = _Output()
        try:
            # In its own session, so that Ctrl-C reaches the agent alone and no guest is blamed.
            process = await asyncio.create_subprocess_exec(
                *(self._python, "-P", "-m", "farshore.agent.worker", *self._role),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=output.write_end,
                start_new_session=True,
                cwd=self._folder,
                env=self._env,
            )
        finally:
            os.close(output.write_end)
        return _Worker(process, output)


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


async def _kill(worker: _Worker) -> None:
    process = worker.process
    with suppress(ProcessLookupError):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)  # A trainer may have children of its own.
    worker.output.copy()
    worker.output.close()
    await process.communicate()
