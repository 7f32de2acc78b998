"""Where messages go.

Stock devices share one set of topics, so each hears every command. Our agent also has the same set
to itself, under `devices/ID/in` and `devices/ID/out`, which a broker's ACL can guard.
"""

from dataclasses import dataclass
from enum import StrEnum

from farshore.core.errors import FarshoreError

CHUNK_SIZE = 256 * 1024
"""The size of the JSON chunks that stock proplets and released agents ask for."""


class Topic(StrEnum):
    START = "control/manager/start"
    STOP = "control/manager/stop"
    RECEIPT = "control/manager/receipt"
    CHUNK = "registry/server"
    TO_DEVICE = "transfer/operator"
    PACE = "control/manager/pace"
    LOG_REQUEST = "control/manager/log"

    CREATE = "control/proplet/create"
    ALIVE = "control/proplet/alive"
    RESULTS = "control/proplet/results"
    METRICS = "control/proplet/metrics"
    TASK_METRICS = "control/proplet/task_metrics"
    CHUNK_REQUEST = "registry/proplet"
    FROM_DEVICE = "transfer/device"
    LOG = "control/proplet/log"

    ROUND_START = "fl/rounds/start"


TO_DEVICES = (Topic.START, Topic.STOP, Topic.RECEIPT, Topic.CHUNK)
"""The topics that every kind of device listens on."""
TO_AGENTS = (Topic.TO_DEVICE, Topic.PACE, Topic.LOG_REQUEST)
"""These exist only among a device's own topics."""
ANY_DEVICE = "+"


@dataclass(frozen=True)
class Channel:
    """The topics of one operator and its devices."""

    tenant: str
    channel: str

    def __post_init__(self) -> None:
        for what, value in (("tenant", self.tenant), ("channel", self.channel)):
            if not value or set(value) & set("+#\0"):
                raise FarshoreError(f"the {what} id must be set, and hold no + or #: {value!r}")

    @property
    def prefix(self) -> str:
        return f"m/{self.tenant}/c/{self.channel}/"

    def path(self, topic: Topic, device: str | None = None) -> str:
        """Return the shared topic, or a device's own."""
        way = "in" if topic in (*TO_DEVICES, *TO_AGENTS) else "out"
        return f"{self.prefix}devices/{device}/{way}/{topic}" if device else self.prefix + topic

    def parse(self, path: str) -> tuple[str, str | None]:
        """Return a path's topic, and the device if it is one of a device's own topics."""
        rest = path.removeprefix(self.prefix)
        match rest.split("/", 3):
            case "devices", device, _, topic:
                return topic, device
        return rest, None


def can_have_topics(device: str) -> bool:
    return not set(device) & set("/+#\0")
