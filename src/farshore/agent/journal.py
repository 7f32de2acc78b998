"""The agent's memory of attempts, which outlives its process.

An attempt is `accepted`, then `finished` with a result, then `delivered`. While it waits for a
worker or a download, it is `queued`, which means that it has certainly not begun. A delivered
attempt is remembered for a while, so that a late repeat of its `start` doesn't run it again.

All of it is in memory too. So if the disk is full or the file damaged, results still get out, and
the file is brought up to date later.
"""

import logging
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from farshore.core.content import format_size
from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder
from farshore.mqtt.messages import Blob, Result, decode, encode

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
_REMEMBERED = 10_000
_LEAST_FREE = 4 * 2**20

Stage = Literal["queued", "accepted", "finished", "delivered"]

# Each step leads from the format of its index to the next.
_STEPS = (
    """
    CREATE TABLE attempts (id TEXT PRIMARY KEY, receipt INTEGER, stage TEXT, result BLOB);
    CREATE INDEX by_stage ON attempts (stage);
    """,
    "ALTER TABLE attempts ADD COLUMN output BLOB;",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_CURABLE = (*_DAMAGE, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class _Entry(NamedTuple):
    receipt: bool
    stage: Stage
    result: bytes | None = None
    output: bytes | None = None


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem = ""
        """Why the device must take no new work, until `repair` succeeds."""
        self._path = folder / "journal.sqlite"
        self._db: sqlite3.Connection | None = None
        self._entries: dict[str, _Entry] = {}
        self._unsaved: set[str] = set()
        self._is_damaged = False
        try:
            private_folder(folder)
            self._load()
        except (sqlite3.Error, OSError) as error:
            if _code(error) not in _CURABLE:
                cause = "another agent is using it" if "locked" in str(error) else error
                raise FarshoreError(f"cannot open {self._path}: {cause}") from None
            self._note(error)

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def repair(self) -> None:
        """Look for a full disk, and save whatever could not be saved before."""
        try:
            if (free := shutil.disk_usage(self.folder).free) < _LEAST_FREE:
                self.problem = f"The disk of {self.folder} is full: {format_size(free)} free"
            elif self.problem:
                self.close()
                if self._is_damaged:
                    self._set_aside()
                self._load()
                self._write(*[name for name in self._entries if name in self._unsaved])
                self.problem = ""
        except (sqlite3.Error, OSError) as error:
            self._note(error)

    def stage(self, attempt: str) -> Stage | None:
        return self._entries[attempt].stage if attempt in self._entries else None

    def at(self, stage: Stage) -> dict[str, bool]:
        """Return the attempts at a stage, oldest first, with whether each awaits a receipt."""
        return {name: bool(e.receipt) for name, e in self._entries.items() if e.stage == stage}

    def result(self, attempt: str) -> Result | None:
        entry = self._entries.get(attempt)
        return decode(entry.result, Result) if entry and entry.result else None

    def output(self, attempt: str) -> Blob | None:
        """Describe the file that holds an attempt's result, if that is too large for a message."""
        entry = self._entries.get(attempt)
        return decode(entry.output, Blob) if entry and entry.output else None

    def accept(self, attempt: str, receipt: bool) -> None:
        self._entries.pop(attempt, None)
        self._set(attempt, _Entry(receipt, "accepted"))
        if len(self._entries) % 100 == 0 and not self.problem:
            self._prune()

    def queue(self, attempt: str) -> None:
        if self.stage(attempt) == "accepted":
            self._set(attempt, self._entries[attempt]._replace(stage="queued"))

    def begin(self, attempt: str) -> None:
        """This waits for the disk, or after a power cut a queued attempt could run twice."""
        if self.stage(attempt) == "queued":
            self._set(attempt, self._entries[attempt]._replace(stage="accepted"), durable=True)

    def finish(self, result: Result, output: Blob | None = None) -> None:
        if old := self._entries.get(result.task_id):
            described = encode(output) if output else None
            self._set(result.task_id, _Entry(old.receipt, "finished", encode(result), described))

    def deliver(self, attempt: str) -> None:
        if self.stage(attempt) == "finished":
            self._set(attempt, _Entry(self._entries[attempt].receipt, "delivered"))

    def _set(self, attempt: str, entry: _Entry, *, durable: bool = False) -> None:
        self._entries[attempt] = entry
        self._unsaved.add(attempt)
        try:
            if self._db:
                self._write(attempt, durable=durable)
        except sqlite3.Error as error:
            self._note(error)

    def _write(self, *attempts: str, durable: bool = False) -> None:
        assert self._db
        # Other commits survive a crash without waiting for the disk. Should a power cut undo the
        # last few, the operator sees them missing from our announcement.
        self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        for attempt in attempts:
            row = [attempt, *self._entries[attempt]]
            self._db.execute("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?)", row)
            self._unsaved.discard(attempt)

    def _prune(self) -> None:
        assert self._db
        old = list(self.at("delivered"))[:-_REMEMBERED]
        with suppress(sqlite3.Error):  # The next write names the cause.
            for attempt in old:
                self._db.execute("DELETE FROM attempts WHERE id = ?", [attempt])
                del self._entries[attempt]

    def _load(self) -> None:
        self._db = db = sqlite3.connect(self._path, isolation_level=None, timeout=2)
        for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL"):
            db.execute(f"PRAGMA {pragma}")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise FarshoreError(f"{self._path} was written by a newer Farshore (format {version})")
        for number, step in enumerate(_STEPS[version:], start=version + 1):
            db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
        rows = db.execute("SELECT * FROM attempts ORDER BY rowid")
        self._entries = {row[0]: _Entry(*row[1:]) for row in rows} | self._entries

    def _set_aside(self) -> None:
        with suppress(FileNotFoundError):
            self._path.replace(self._path.with_suffix(".damaged"))
        self._path.with_suffix(".sqlite-wal").unlink(missing_ok=True)
        self._is_damaged, self._unsaved = False, set(self._entries)

    def _note(self, error: Exception) -> None:
        self._is_damaged |= _code(error) in _DAMAGE
        fault = "is damaged, and will be replaced" if self._is_damaged else "cannot be written"
        if self.problem != (problem := f"The journal {self._path} {fault}: {error}"):
            log.error("taking no new work", extra={"error": problem})
        self.problem = problem


def _code(error: Exception) -> int:
    """Return SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
