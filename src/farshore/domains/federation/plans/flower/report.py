"""What a driver says of its run, in its log and finally in its termination message."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from farshore.domains.federation.api.learning import Round
from farshore.domains.federation.pod.orders import REPORT_PREFIX
from farshore.kube.objects import Model

MOST_ROUNDS = 200


class Ending(Model, frozen=True):
    reason: str
    message: str
    succeeded: bool = False


class Report(Model, frozen=True):
    """A driver's full state, except that it may leave out rounds that were reported earlier."""

    flower_version: str = ""
    run_id: str = ""
    round: int = 0
    rounds: tuple[Round, ...] = ()
    offline: tuple[int, ...] = ()
    """The partitions whose registered nodes are not connected."""
    waiting: str = ""
    ending: Ending | None = None
    unheard: str = ""
    """Why the log cannot be read. If this is set, no other field is."""


def merged(old: Iterable[Round], new: Iterable[Round]) -> tuple[Round, ...]:
    rounds = {each.round: each for each in (*old, *new)}
    return tuple(rounds[number] for number in sorted(rounds)[-MOST_ROUNDS:])


def read_report(earlier: Report | None, line: bytes) -> Report | None:
    """Return the report after one more line of the log. The app's own lines change nothing."""
    if not line.startswith(prefix := REPORT_PREFIX.encode()):
        return earlier
    try:
        report = msgspec.json.decode(line.removeprefix(prefix), type=Report)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return earlier
    return replace(report, rounds=merged(earlier.rounds if earlier else (), report.rounds))
