"""The edge domain's flags, under upstream's names."""

from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from yarl import URL

from farshore.artifacts.settings import ArtifactSettings
from farshore.core.errors import FarshoreError
from farshore.core.flags import Size, flag
from farshore.fetch.http import FetchError
from farshore.mqtt.broker import broker_address
from farshore.mqtt.connection import Address
from farshore.mqtt.limits import (
    MOST_UNACKNOWLEDGED,
    PACKET_SIZE_HELP,
    RECEIVE_MAXIMUM_HELP,
    Limits,
    given_limits,
)
from farshore.mqtt.topics import Channel

Policy = Literal["round-robin", "priority"]


@dataclass(frozen=True)
class EdgeSettings(ArtifactSettings):
    mqtt_address: str = flag("The broker, as tcp://HOST:PORT or mqtts://HOST:PORT.", "")
    tenant_id: str = flag("The tenant in the devices' topics.", "", aliases=["--domain-id"])
    channel_id: str = flag("The channel in the devices' topics.", "")
    entity_id: str = flag(
        "The operator's MQTT client id and user name.", "farshore", aliases=["--client-id"]
    )
    api_key: str = flag(
        "Its MQTT password.", "", env=["FARSHORE_API_KEY"], aliases=["--client-key"], secret=True
    )
    mqtt_timeout: timedelta = flag("How long to wait for the broker.", timedelta(seconds=30))
    mqtt_max_packet_size: Size = flag(PACKET_SIZE_HELP, Size(0))
    mqtt_receive_maximum: int = flag(RECEIVE_MAXIMUM_HELP, MOST_UNACKNOWLEDGED)
    mqtt_session_expiry: timedelta = flag(
        "How long the broker keeps our session, if it does not announce that.", timedelta(days=7)
    )
    mqtt_tls_ca_cert: Path | None = flag("The broker's certificate authority.", None)
    mqtt_tls_client_cert: Path | None = flag("A certificate to show to the broker.", None)
    mqtt_tls_client_key: Path | None = flag("That certificate's key.", None)
    last_seen_threshold: timedelta = flag(
        "The silence after which a device is offline.", timedelta(seconds=30)
    )
    liveliness_interval: timedelta = flag(
        "The longest time between checks for silent devices.", timedelta(seconds=10)
    )
    scheduler: Policy = flag("Devices take turns, or the least busy is picked.", "round-robin")
    task_deadline: timedelta = flag(
        "How long to wait for a result, unless the task says; 0 is for ever.", timedelta(hours=1)
    )
    finished_ttl: timedelta = flag(
        "Delete tasks and jobs this long after their end, unless they say; 0 is never.", timedelta()
    )
    discover_devices: bool = flag(
        "Create a Proplet for each unknown device that sends a message.", False
    )
    module_source: tuple[str, ...] = flag(
        "A HOST[:PORT] that modules and models may come from. Repeatable; without it, any.", ()
    )
    hf_endpoint: str = flag(
        "The hub that hf:// addresses name.", "https://huggingface.co", env=["HF_ENDPOINT"]
    )
    insecure_registry: tuple[str, ...] = flag(
        "A HOST[:PORT] of a registry that speaks plain HTTP. Repeatable.", ()
    )
    server_app_image: str = flag("The image in which Flower's ServerApps run, such as ours.", "")
    server_app_trust: tuple[str, ...] = flag(
        "Run the ServerApps of this key as processes on this machine, and not in pods. Repeatable.",
        (),
    )
    server_app_folder: Path = flag("Where those processes keep their files.", Path("apps"))

    def __post_init__(self) -> None:
        for name in ("mqtt_timeout", "last_seen_threshold", "liveliness_interval"):
            if not getattr(self, name):
                raise FarshoreError(f"--{name.replace('_', '-')} must be more than zero")
        # A standby should fail now, and not when it becomes the leader.
        self.channel()
        self.address()
        self.limits()
        self.store()
        self.certificate()

    @property
    def grace(self) -> timedelta:
        """Return how long a message may be late, or a device be away, without any effect."""
        return min(timedelta(seconds=5), self.last_seen_threshold / 2)

    def check_source(self, url: URL) -> None:
        """Refuse an address that a download may not come from."""
        names, allowed = (url.host or "", f"{url.host}:{url.port}"), self.module_source
        if allowed and not any(fnmatchcase(name, each) for name in names for each in allowed):
            raise FetchError(f"{names[1]} is not among the operator's --module-source hosts")

    def limits(self) -> Limits:
        return given_limits(
            self.mqtt_max_packet_size, self.mqtt_receive_maximum, self.mqtt_session_expiry
        )

    def channel(self) -> Channel | None:
        return Channel(self.tenant_id, self.channel_id) if self.mqtt_address else None

    def address(self) -> Address | None:
        if not self.mqtt_address:
            return None
        return broker_address(
            self.mqtt_address,
            ca_cert=self.mqtt_tls_ca_cert,
            client_cert=self.mqtt_tls_client_cert,
            client_key=self.mqtt_tls_client_key,
        )
