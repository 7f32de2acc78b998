"""Where messages go."""

from dataclasses import dataclass
from enum import StrEnum

from farshore.errors import FarshoreError


class Topic(StrEnum):
    START = "control/manager/start"
    STOP = "control/manager/stop"
    RECEIPT = "control/manager/receipt"
    CREATE = "control/proplet/create"
    ALIVE = "control/proplet/alive"
    RESULTS = "control/proplet/results"
    TASK_METRICS = "control/proplet/task_metrics"


@dataclass(frozen=True)
class Channel:
    """The topics that one operator shares with its devices."""

    tenant: str
    channel: str

    def __post_init__(self) -> None:
        for what, value in (("tenant", self.tenant), ("channel", self.channel)):
            if not value or set(value) & set("+#\0"):
                raise FarshoreError(f"the {what} id must be set, and hold no + or #: {value!r}")

    @property
    def prefix(self) -> str:
        return f"m/{self.tenant}/c/{self.channel}/"

    def __getitem__(self, topic: Topic) -> str:
        return self.prefix + topic
