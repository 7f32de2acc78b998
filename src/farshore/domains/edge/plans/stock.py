"""What is known of the devices that do not run our agent: the Rust proplet, and the ESP32's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from farshore.core.content import format_size
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.proplet import DeviceMetadata, Proplet
from farshore.mqtt.messages import DeviceInfo

_LARGEST_STDOUT = 2**20
_EMBEDDED = re.compile("esp32|zephyr|wamr|xtensa", re.IGNORECASE)


class Device(NamedTuple):
    said: DeviceInfo | DeviceMetadata | None
    """What it has announced of itself, to this process or an earlier one."""
    device_type: str = ""
    """What its Proplet calls it."""

    @classmethod
    def of(cls, proplet: Proplet) -> "Device":
        external = proplet.spec.external
        return cls(proplet.status.metadata, external.device_type if external else "")

    @property
    def is_embedded(self) -> bool:
        about = (self.said.os, self.said.cpu_arch, self.said.wasm_runtime) if self.said else ()
        return any(_EMBEDDED.search(each or "") for each in (self.device_type, *about))

    @property
    def may_be_embedded(self) -> bool:
        return self.is_embedded or self.said is None

    @property
    def runs_our_agent(self) -> bool:
        return bool(self.said and (self.said.proplet_version or "").startswith("farshore"))


def sends_nameless_results(device: Device, others: Iterable[Device]) -> bool:
    """Whether a result that names no sender can be taken as this device's.

    An ESP32 names none, and answers every task on its channel. A device of which nothing is known
    counts as one only if no other device could have sent the result.
    """
    if device.is_embedded:
        return True
    return device.may_be_embedded and not any(each.may_be_embedded for each in others)


def check_update_fits(name: str, model_size: int) -> None:
    """Refuse a model that a stock proplet cannot send back, as text is larger than tensors."""
    if model_size > _LARGEST_STDOUT:
        raise FarshoreError(
            f"The model has {format_size(model_size)}, and the device {name} runs the stock "
            "proplet, which passes on at most 1 MiB of a guest's stdout and 10 MiB in one MQTT "
            "packet. Run `farshore agent` on it, or train a smaller model"
        )
