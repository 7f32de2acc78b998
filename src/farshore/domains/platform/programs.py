"""Runs git and kustomize on tenants' input, within limits."""

import asyncio
import os
import signal
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from farshore.core.content import format_size
from farshore.core.errors import FarshoreError

_LONGEST_COMPLAINT = 2**20


@dataclass(frozen=True)
class Limits:
    disk: int
    """The most bytes that the program's `output` folder may hold."""
    memory: int = 2 * 2**30
    seconds: float = 300


class ProgramFailed(FarshoreError):
    """A program failed. The error holds its stderr, which may quote its input."""


class LimitExceeded(FarshoreError):
    pass


async def run_program(
    command: Sequence[str | Path], env: Mapping[str, str], output: Path, limits: Limits
) -> None:
    """Run a program in the folder `output`, with no more of our environment than `env`."""
    with tempfile.TemporaryFile() as complaints:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=output,
            env=env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=complaints,
            start_new_session=True,  # A new session lets us end its child processes with it.
        )
        started = time.monotonic()
        try:
            while process.returncode is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), 0.1)
                if excess := _excess(process, output, limits, time.monotonic() - started):
                    raise LimitExceeded(f"{Path(command[0]).name} {excess}")
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if process.returncode:
            complaints.seek(0)
            text = complaints.read(_LONGEST_COMPLAINT).decode(errors="replace").strip()
            raise ProgramFailed(text or f"it ended with status {process.returncode}")


def _excess(
    process: asyncio.subprocess.Process, output: Path, limits: Limits, seconds: float
) -> str:
    running = process.returncode is None
    # Files and processes come and go while we count.
    with suppress(OSError, psutil.Error):
        if sum(path.lstat().st_size for path in output.rglob("*")) > limits.disk:
            return f"wrote more than {format_size(limits.disk)}"
        if running and psutil.Process(process.pid).memory_info().rss > limits.memory:
            return f"needed more than {format_size(limits.memory)} of memory"
    if running and seconds > limits.seconds:
        return f"took more than {limits.seconds:g} s"
    return ""
