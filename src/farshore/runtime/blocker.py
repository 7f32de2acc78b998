"""Why an object is not making progress, and the policy for refusals and bad edits.

A plan writes a `Blocker` into a condition. `farshore why` and the dashboard read it back from
there. Code branches on its reason, severity and subject, and never on its message.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import TYPE_CHECKING

from farshore.kube.errors import Conflict, Denied, Invalid
from farshore.kube.objects import Model

if TYPE_CHECKING:
    from farshore.runtime.plan import Outcome

INVALID_SPEC = "InvalidSpec"


class Severity(IntEnum):
    WAITING = 0
    """Nothing is wrong. Something else has to happen first."""
    RETRYING = 1
    """Something failed, and the operator tries it again."""
    STALLED = 2
    """Somebody has to step in. The work that is done is kept, and goes on afterwards."""
    TERMINAL = 3
    """The run fails."""


class Subject(Model, frozen=True):
    """The object that a condition is about, if that is not the one that has the condition."""

    kind: str
    """Its kind."""
    name: str
    """Its name."""
    namespace: str = ""
    """Its namespace, if that is another one."""


@dataclass(frozen=True)
class Blocker:
    reason: str
    message: str
    severity: Severity = Severity.WAITING
    subject: Subject | None = None
    retry_at: datetime | None = None
    """When to plan again, if no event will tell us that the cause is gone."""

    @staticmethod
    def terminal(reason: str, message: str, subject: Subject | None = None) -> "Blocker":
        return Blocker(reason, message, Severity.TERMINAL, subject)

    @property
    def is_terminal(self) -> bool:
        return self.severity is Severity.TERMINAL

    @property
    def needs_user(self) -> bool:
        return self.severity >= Severity.STALLED


def invalid_spec(message: str, *, started: bool) -> Blocker:
    """A bad spec fails work that has not started, and only blocks work that has."""
    return Blocker(INVALID_SPEC, message, Severity.STALLED if started else Severity.TERMINAL)


def classify(outcome: "Outcome", reason: str, *, started: bool) -> Blocker | None:
    """Decide what a failed effect means. `reason` is the domain's word for one that is retried.

    Content that the API server's schema rejects is a bad spec. Any other refusal may be lifted,
    as a quota, a right or an admission rule can change.
    """
    error = outcome.error
    if error is None or isinstance(error, Conflict):  # A conflict means that a cache was behind.
        return None
    message = f"Cannot {outcome.effect}: {error}"
    if isinstance(error, Invalid) and not isinstance(error, Denied):
        return invalid_spec(message, started=started)
    return Blocker(reason, message, Severity.RETRYING)


def refusal(outcomes: Iterable["Outcome"], reason: str, *, started: bool) -> Blocker | None:
    """Return the most severe blocker among the outcomes."""
    blockers = filter(None, (classify(each, reason, started=started) for each in outcomes))
    return max(blockers, key=lambda each: each.severity, default=None)
