"""What the agent knows and says about the machine that it runs on."""

import platform
import socket
import struct
from importlib.metadata import version
from pathlib import Path

import psutil

from farshore import __version__
from farshore.agent.settings import AgentSettings
from farshore.core.errors import FarshoreError, require_extra
from farshore.mqtt.messages import DeviceInfo, MalformedMessage, decode, encode

_SUPPORTED = ("x86_64", "amd64", "aarch64", "arm64")


def check_platform() -> None:
    """wasmtime's wheel installs anywhere, and fails only when it is imported."""
    machine, bits = platform.machine(), struct.calcsize("P") * 8
    if machine.lower() not in _SUPPORTED or bits != 64:
        raise FarshoreError(
            f"the agent cannot run on {machine} with a {bits}-bit Python: wasmtime needs 64-bit "
            "x86 or Arm. On 32-bit Arm, install a 64-bit system or use the stock proplet"
        )
    require_extra("agent", "wasmtime")


def describe_device(settings: AgentSettings) -> DeviceInfo:
    info = DeviceInfo(
        description=settings.description or None,
        tags=tuple(tag.strip() for tag in settings.tags.split(",") if tag.strip()) or None,
        location=settings.location or None,
        hostname=socket.gethostname(),
        environment="docker" if Path("/.dockerenv").exists() else "binary",
        os=platform.system().lower(),
        cpu_arch=platform.machine(),
        total_memory_bytes=psutil.virtual_memory().total,
        proplet_version=f"farshore {__version__}",
        wasm_runtime=f"wasmtime {version('wasmtime')}",
    )
    try:
        return decode(encode(info), DeviceInfo)  # A larger one would make the heartbeat invalid.
    except MalformedMessage as error:
        raise FarshoreError(f"the description, location or tags are too long: {error}") from None
