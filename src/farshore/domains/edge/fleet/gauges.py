"""The edge domain's Prometheus metrics. A series is removed with its device or attempt."""

from contextlib import suppress

from prometheus_client import Counter, Gauge

from farshore.domains.edge.api.metrics import Usage
from farshore.kube.objects import Key

CONNECTED = Gauge("farshore_edge_broker_connected", "Whether the operator has a broker connection")
DROPPED = Counter("farshore_edge_messages_dropped", "Device messages not acted on", ["reason"])
TRANSFERRED = Counter(
    "farshore_edge_transfer_bytes",
    "The bytes of payloads that went to or came from our agents through the operator",
    ["direction", "way"],
)

_DEVICE = (
    Gauge("farshore_edge_device_cpu_percent", "A device's CPU use", ["device"]),
    Gauge("farshore_edge_device_memory_bytes", "The memory of a device's agent", ["device"]),
)
_TASK = (
    Gauge("farshore_edge_task_cpu_percent", "A running guest's CPU use", ["namespace", "task"]),
    Gauge("farshore_edge_task_memory_bytes", "A running guest's memory", ["namespace", "task"]),
)


def measure_device(device: str, usage: Usage) -> None:
    _set(_DEVICE, [device], usage)


def measure_task(task: Key, usage: Usage) -> None:
    _set(_TASK, list(task), usage)


def forget_device(device: str) -> None:
    _remove(_DEVICE, [device])


def forget_task(task: Key) -> None:
    _remove(_TASK, list(task))


def _set(gauges: tuple[Gauge, Gauge], labels: list[str], usage: Usage) -> None:
    cpu, memory = gauges
    cpu.labels(*labels).set((usage.cpu_milli_percent or 0) / 1000)
    memory.labels(*labels).set(usage.memory_bytes or 0)


def _remove(gauges: tuple[Gauge, Gauge], labels: list[str]) -> None:
    for gauge in gauges:
        with suppress(KeyError):
            gauge.remove(*labels)
