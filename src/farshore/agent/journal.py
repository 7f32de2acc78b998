"""The agent's memory of attempts, which outlives its process.

An attempt is `accepted`, then `finished` with a result, then `delivered`. A delivered attempt is
remembered for a while, so that a late repeat of its `start` doesn't run it again.
"""

import sqlite3
from pathlib import Path
from typing import Literal

from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder
from farshore.mqtt.messages import Blob, Result, decode, encode

FORMAT_VERSION = 2
_REMEMBERED = 10_000

Stage = Literal["accepted", "finished", "delivered"]

# Each step leads from the format of its index to the next.
_STEPS = (
    """
    CREATE TABLE attempts (id TEXT PRIMARY KEY, receipt INTEGER, stage TEXT, result BLOB);
    CREATE INDEX by_stage ON attempts (stage);
    """,
    "ALTER TABLE attempts ADD COLUMN output BLOB;",
)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / "journal.sqlite"
        try:
            private_folder(folder)
            self._db = sqlite3.connect(path, isolation_level=None, timeout=2)
            # Commits survive a crash without waiting for the disk. Should a power cut undo the
            # last few, the operator sees them missing from our announcement.
            for pragma in (
                "locking_mode = EXCLUSIVE",
                "journal_mode = WAL",
                "synchronous = NORMAL",
            ):
                self._db.execute(f"PRAGMA {pragma}")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            for number, step in enumerate(_STEPS[version:], start=version + 1):
                self._db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
        except (sqlite3.Error, OSError) as error:
            cause = "another agent is using it" if "locked" in str(error) else error
            raise FarshoreError(f"cannot open {path}: {cause}") from None
        if version > FORMAT_VERSION:
            raise FarshoreError(f"{path} was written by a newer Farshore (format {version})")

    def close(self) -> None:
        self._db.close()

    def stage(self, attempt: str) -> Stage | None:
        row = self._db.execute("SELECT stage FROM attempts WHERE id = ?", [attempt]).fetchone()
        return row[0] if row else None

    def at(self, stage: Stage) -> dict[str, bool]:
        """Return the attempts at a stage, oldest first, with whether each awaits a receipt."""
        query = "SELECT id, receipt FROM attempts WHERE stage = ? ORDER BY rowid"
        return {attempt: bool(receipt) for attempt, receipt in self._db.execute(query, [stage])}

    def result(self, attempt: str) -> Result | None:
        row = self._db.execute("SELECT result FROM attempts WHERE id = ?", [attempt]).fetchone()
        return decode(row[0], Result) if row and row[0] else None

    def output(self, attempt: str) -> Blob | None:
        """Describe the file that holds an attempt's result, if that is too large for a message."""
        row = self._db.execute("SELECT output FROM attempts WHERE id = ?", [attempt]).fetchone()
        return decode(row[0], Blob) if row and row[0] else None

    def accept(self, attempt: str, receipt: bool) -> None:
        insert = "REPLACE INTO attempts VALUES (?, ?, 'accepted', NULL, NULL)"
        row = self._db.execute(insert, [attempt, receipt]).lastrowid or 0
        if row % 100 == 0:
            prune = "DELETE FROM attempts WHERE stage = 'delivered' AND rowid < ?"
            self._db.execute(prune, [row - _REMEMBERED])

    def finish(self, result: Result, output: Blob | None = None) -> None:
        update = "UPDATE attempts SET stage = 'finished', result = ?, output = ? WHERE id = ?"
        self._db.execute(update, [encode(result), output and encode(output), result.task_id])

    def deliver(self, attempt: str) -> None:
        update = "UPDATE attempts SET stage = 'delivered', result = NULL, output = NULL"
        self._db.execute(f"{update} WHERE id = ? AND stage = 'finished'", [attempt])
