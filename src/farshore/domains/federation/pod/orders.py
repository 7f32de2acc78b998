"""What the operator and its programs in pods agree on."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path("/farshore/programs")
FILE = "orders.json"
KEYS = Path("/farshore/keys")
STATE = Path("/farshore/state")
LAST_WORDS = Path("/dev/termination-log")

AUTHORITY, CERTIFICATE, CERTIFICATE_KEY = "ca.crt", "server.pem", "server.key"
NODE_KEY = "node.key"

LOOPBACK = "127.0.0.1"
EXECUTOR_PORT, FLEET_PORT, CONTROL_PORT = 9091, 9092, 9093

ROUNDS_KEY = "num-server-rounds"
REPORT_PREFIX = "farshore-report-1 "
"""Starts a line of JSON in the driver's output. The number is the format's version."""

RUN_FAILED = 41
"""The driver's exit code once it has reported a failure."""
REFUSED = 42
"""The exit code of a program whose termination message is ours, and so holds no secret."""


def private_key(partition: int) -> str:
    return f"node-{partition}.key"


def public_key(partition: int) -> str:
    return f"node-{partition}.pub"


@dataclass(frozen=True)
class DriverOrders:
    tag: str
    """A tag in the run's configuration, by which a later driver finds the run."""
    run_id: str
    """The run's id, once the operator knows it. Then no other run may be submitted."""
    app: str
    config: dict[str, str | int | float]
    model: str
    """The file that the app must write, if any."""
    nodes: int = 0
    """How many keys to register, with the SuperLink in this pod."""
    superlink: str = ""
    """The address at which executors reach the shared SuperLink, if that is used."""
    control: str = ""
    authority: str = ""


@dataclass(frozen=True)
class NodeOrders:
    superlink: str
    server_version: str
    config: dict[str, str | int]
