"""Runs programs that outlive the command that started them, and stops them later.

A process id may have been reused. So each program also gets a random token in its environment, and
only a process that has the token is ever signalled.
"""

import asyncio
import itertools
import os
import secrets
import signal
import socket
import subprocess
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import psutil

from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder, write_private

_TOKEN_VARIABLE = "FARSHORE_PROCESS_TOKEN"
# Only these are passed on, as ETCD_*, PROPLET_* or WATCH_NAMESPACE would reconfigure a program.
_INHERITED = (
    *("PATH", "HOME", "LANG", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH"),
    *("XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)
_START_SECONDS = 120
_STOP_SECONDS = 3
# Below those that the kernel gives to outgoing connections, one of which could take a port before
# its program has bound it. Each process starts elsewhere, and goes round before it repeats a port.
_PORTS = range(15000, 30000)
_candidates = itertools.islice(itertools.cycle(_PORTS), os.getpid() * 7919 % len(_PORTS), None)
_POLL_SECONDS = 0.05


class ProgramFailed(FarshoreError):
    pass


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The environment. Secrets go here, since other users can read a command line."""


class _Record(msgspec.Struct):
    pid: int
    token: str
    started: float
    version: int = 1


class Supervisor:
    """Runs programs in one folder, with their logs under `logs` and their records under `run`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    def log(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def running(self) -> list[str]:
        """Return the running programs, in the order in which they were started."""
        records = {path.stem: self._record(path.stem) for path in self.folder.glob("run/*.json")}
        started = {name: record.started for name, record in records.items() if record}
        return [name for name in sorted(started, key=started.__getitem__) if self.process(name)]

    def process(self, name: str) -> psutil.Process | None:
        with suppress(psutil.Error):
            if (child := self._children.get(name)) and child.poll() is None:
                return psutil.Process(child.pid)
            if record := self._record(name):
                process = psutil.Process(record.pid)
                if process.environ().get(_TOKEN_VARIABLE) == record.token:
                    return process
        return None

    def start(self, program: Program) -> None:
        """Start a program, unless it is running."""
        if self.process(program.name):
            return
        token = secrets.token_hex(16)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        private_folder(self.folder / "logs")
        with self.log(program.name).open("ab") as log:
            try:
                self._children[program.name] = child = subprocess.Popen(
                    program.command,
                    cwd=self.folder,
                    env={**inherited, **program.env, _TOKEN_VARIABLE: token},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    umask=0o077,
                )
            except OSError as error:
                raise ProgramFailed(f"{program.name} could not be started: {error}") from None
        record = msgspec.json.encode(_Record(child.pid, token, time.time()))
        write_private(private_folder(self.folder / "run") / f"{program.name}.json", record)

    async def until_ready(self, name: str, ready: Callable[[], Awaitable[bool]]) -> None:
        """Wait for a program, and fail as soon as it or any that we started has exited."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                while not await ready():
                    for other, child in self._children.items():
                        if child.poll() is not None:
                            raise self._failure(other, f"exited with status {child.returncode}")
                    await asyncio.sleep(_POLL_SECONDS)
                return
        raise self._failure(name, f"was not ready after {_START_SECONDS} s")

    def stop(self, *names: str) -> None:
        """Ask the programs to stop, and kill those that don't."""
        processes = [process for name in names if (process := self.process(name))]
        for sign in (signal.SIGTERM, signal.SIGKILL):
            for process in filter(_alive, processes):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, sign)  # Each leads a process group of its own.
            deadline = time.monotonic() + _STOP_SECONDS
            while any(map(_alive, processes)) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS / 5)
        for name in names:
            if child := self._children.pop(name, None):
                child.wait()
            (self.folder / "run" / f"{name}.json").unlink(missing_ok=True)

    def stop_all(self, sparing: Sequence[str] = ()) -> None:
        """Stop the programs in reverse order, so that none loses what it depends on."""
        for name in reversed(self.running()):
            if name not in sparing:
                self.stop(name)

    def _record(self, name: str) -> _Record | None:
        try:
            return msgspec.json.decode(
                (self.folder / "run" / f"{name}.json").read_bytes(), type=_Record
            )
        except (OSError, msgspec.DecodeError):
            return None

    def _failure(self, name: str, what: str) -> ProgramFailed:
        lines = self.log(name).read_text(errors="replace").splitlines()[-8:]
        tail = "".join(f"\n  {line[:400]}" for line in lines) or " nothing"
        return ProgramFailed(f"{name} {what}. Its log, {self.log(name)}, ends with:{tail}")


def _alive(process: psutil.Process) -> bool:
    """Whether any thread runs. A process can show as a zombie while threads still hold ports."""
    try:
        dead = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not dead
    except psutil.Error:
        return False


def free_ports(count: int) -> list[int]:
    free = filter(_reserve, itertools.islice(_candidates, len(_PORTS)))
    if len(ports := list(itertools.islice(free, count))) < count:
        raise FarshoreError(f"no port from {_PORTS[0]} to {_PORTS[-1]} is free on 127.0.0.1")
    return ports


def _reserve(port: int) -> bool:
    """Keep a free port from other callers for a minute, in which its program can start.

    A closed connection stays on the port in TIME_WAIT. Only a socket with SO_REUSEADDR can then
    bind it, which servers set, and which this sets only after it has bound.
    """
    try:
        with socket.socket() as server:
            server.bind(address := ("127.0.0.1", port))
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            server.listen()
            with socket.create_connection(address):
                server.accept()[0].close()
    except OSError:
        return False
    return True


async def accepts(port: int) -> bool:
    """Whether something listens on a loopback port."""
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True
