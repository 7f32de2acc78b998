"""Resource usage, as devices and tasks both report it."""

from datetime import datetime

from farshore.kube.objects import Model


class Usage(Model, frozen=True):
    """One sample of resource usage."""

    timestamp: datetime | None = None
    """When the sample was taken."""
    cpu_milli_percent: int | None = None
    """CPU use in thousandths of a percent."""
    memory_milli_percent: int | None = None
    """Memory use in thousandths of a percent."""
    memory_bytes: int | None = None
    """Memory use in bytes."""
