"""The agent's flags. They also read the stock proplet's environment variables."""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from farshore.apps.bundle import TRUSTED
from farshore.core import logs
from farshore.core.errors import FarshoreError, require_apps, require_extra, shorten
from farshore.core.flags import Size, flag
from farshore.formats.settings import parse_settings
from farshore.mqtt.broker import TLS_SCHEMES
from farshore.mqtt.limits import (
    MOST_UNACKNOWLEDGED,
    PACKET_SIZE_HELP,
    RECEIVE_MAXIMUM_HELP,
    Limits,
    given_limits,
)
from farshore.mqtt.topics import can_have_topics

_INTERVALS = ("liveliness_interval", "metrics_interval")
PRIVACY_MODULES = ("cryptography", "ml_dtypes", "numpy")


def _env(*names: str) -> list[str]:
    return [f"PROPLET_{name}" for name in names]


@dataclass(frozen=True)
class AgentSettings:
    tenant_id: str = flag("The tenant in the topics.", env=_env("TENANT_ID", "DOMAIN_ID"))
    channel_id: str = flag("The channel in the topics.", env=_env("CHANNEL_ID"))
    entity_id: str = flag("This device's identity.", env=_env("ENTITY_ID", "CLIENT_ID"))
    api_key: str = flag("Its MQTT password.", "", env=_env("API_KEY", "CLIENT_KEY"), secret=True)
    api_key_file: Path | None = flag(
        "A file with that password, which is read for each connection.",
        None,
        env=_env("API_KEY_FILE"),
    )
    mqtt_address: str = flag("The broker.", "tcp://localhost:1883", env=_env("MQTT_ADDRESS"))
    mqtt_timeout: timedelta = flag(
        "How long to wait for the broker.", timedelta(seconds=30), env=_env("MQTT_TIMEOUT")
    )
    mqtt_keep_alive: timedelta = flag(
        "The MQTT keep-alive time.", timedelta(seconds=30), env=_env("MQTT_KEEP_ALIVE")
    )
    mqtt_max_packet_size: Size = flag(PACKET_SIZE_HELP, Size(0), env=_env("MQTT_MAX_PACKET_SIZE"))
    mqtt_receive_maximum: int = flag(
        RECEIVE_MAXIMUM_HELP, MOST_UNACKNOWLEDGED, env=_env("MQTT_RECEIVE_MAXIMUM")
    )
    mqtt_tls_ca_cert: Path | None = flag(
        "The broker's certificate authority.", None, env=_env("MQTT_TLS_CA_CERT")
    )
    mqtt_tls_ca_data: str = flag(
        "The broker's CA certificate itself, as base64 of its DER form.",
        "",
        env=_env("MQTT_TLS_CA_DATA"),
    )
    mqtt_tls_client_cert: Path | None = flag(
        "A certificate to show to the broker.", None, env=_env("MQTT_TLS_CLIENT_CERT")
    )
    mqtt_tls_client_key: Path | None = flag(
        "That certificate's key.", None, env=_env("MQTT_TLS_CLIENT_KEY")
    )
    mqtt_tls_insecure_skip_verify: bool = flag(
        "Accept any certificate from the broker.", False, env=_env("MQTT_TLS_INSECURE_SKIP_VERIFY")
    )
    liveliness_interval: timedelta = flag(
        "The time between heartbeats.", timedelta(seconds=10), env=_env("LIVELINESS_INTERVAL")
    )
    metrics_enabled: bool = flag("Report resource usage.", True, env=_env("METRICS_ENABLED"))
    metrics_interval: timedelta = flag(
        "The time between usage reports.", timedelta(seconds=10), env=_env("METRICS_INTERVAL")
    )
    topics: Literal["both", "own", "shared"] = flag(
        "Which topics to use. `own` suits a broker whose ACL keeps devices apart.",
        "both",
        env=_env("TOPICS"),
    )
    direct_transfers: bool = flag(
        "Move large payloads by S3 or the payload endpoint, if the device can reach them.",
        True,
        env=_env("DIRECT_TRANSFERS"),
    )
    description: str = flag("Free text for the Proplet's status.", "", env=_env("DESCRIPTION"))
    location: str = flag("Where the device is.", "", env=_env("LOCATION"))
    tags: str = flag("Comma-separated tags for the Proplet's status.", "", env=_env("TAGS"))
    namespace: str = flag(
        "The namespace to announce.", "default", env=_env("MANAGER_K8S_NAMESPACE")
    )

    workers: int = flag("How many guests run at once; 0 is one per core.", 0, env=_env("WORKERS"))
    time_limit: timedelta = flag(
        "How long a guest may run; 0 is for ever.", timedelta(minutes=10), env=_env("TIME_LIMIT")
    )
    memory_limit: Size = flag("A guest's memory.", Size(512 * 2**20), env=_env("MEMORY_LIMIT"))
    output_limit: Size = flag(
        "How much a guest may print, on each stream.", Size(2**20), env=_env("OUTPUT_LIMIT")
    )
    dirs: str = flag(
        "Colon-separated folders that guests may read and write.", "", env=_env("DIRS")
    )
    data: Path | None = flag("A folder that guests may read, at /data.", None, env=_env("DATA"))
    allow_http: bool = flag("Let components make HTTP requests.", False, env=_env("ALLOW_HTTP"))
    trainer: str = flag(
        "MODULE:FUNCTION, called for federated rounds that name no module.", "", env=_env("TRAINER")
    )
    trust: tuple[str, ...] = flag(
        "Run the Python apps of this key (ed25519:HEX), or this one (sha256:HEX), with all of the "
        "agent's rights. Repeatable.",
        (),
        env=_env("TRUST"),
    )
    allow_install: bool = flag(
        "Install the dependencies of trusted apps, in environments of their own.",
        False,
        env=_env("ALLOW_INSTALL"),
    )
    app_python: Path | None = flag(
        "The interpreter for apps, in place of the agent's own.", None, env=_env("APP_PYTHON")
    )
    app_time_limit: timedelta = flag(
        "How long one call of an app may run; 0 is for ever.",
        timedelta(minutes=10),
        env=_env("APP_TIME_LIMIT"),
    )
    node_config: str = flag(
        "What Flower apps get as node_config: 'NAME=VALUE ...'.", "", env=_env("NODE_CONFIG")
    )
    require_secure_aggregation: int = flag(
        "Train only under secure aggregation, in sums of at least this many devices.",
        0,
        env=_env("REQUIRE_SECURE_AGGREGATION"),
    )
    local_clip_norm: float = flag(
        "Clip each update to this norm before it leaves.", 0.0, env=_env("LOCAL_CLIP_NORM")
    )
    local_noise_multiplier: float = flag(
        "Add noise of this many times that norm to each weight of it.",
        0.0,
        env=_env("LOCAL_NOISE_MULTIPLIER"),
    )
    share_metrics: bool = flag(
        "Send the metrics of training, and evaluate models.", True, env=_env("SHARE_METRICS")
    )
    share_logs: bool = flag(
        "In federated rounds, send logs and the text of errors, which may quote private data.",
        False,
        env=_env("SHARE_LOGS"),
    )
    state_dir: Path | None = flag(
        "Where results wait for delivery, in place of XDG_STATE_HOME.", None, env=_env("STATE_DIR")
    )
    log_level: logs.Level = flag("The least severe messages to log.", "info", env=_env("LOG_LEVEL"))
    log_format: logs.Format = flag("How log lines are written.", "console")

    def __post_init__(self) -> None:
        for name in ("entity_id", "mqtt_timeout", "mqtt_keep_alive", *_INTERVALS):
            if not getattr(self, name):
                raise FarshoreError(f"--{name.replace('_', '-')} must not be empty or zero")
        self.limits()
        if self.api_key_file and self.api_key:
            raise FarshoreError("give --api-key or --api-key-file, not both")
        if self.api_key_file and not self.api_key_file.is_file():
            raise FarshoreError(f"--api-key-file names {self.api_key_file}, which is not a file")
        if invalid := [each for each in self.trusted if not TRUSTED.fullmatch(each)]:
            raise FarshoreError(
                f"--trust takes ed25519:HEX or sha256:HEX, not {shorten(invalid[0], 90)!r}"
            )
        if self.trusted:
            require_apps()
        parse_settings([self.node_config])
        for name in ("require_secure_aggregation", "local_clip_norm", "local_noise_multiplier"):
            if not 0 <= getattr(self, name) < 1e30:
                raise FarshoreError(f"--{name.replace('_', '-')} must be a number from 0")
        if self.local_noise_multiplier and not self.local_clip_norm:
            raise FarshoreError("--local-noise-multiplier needs --local-clip-norm")
        if self.policy_flag:
            require_extra("privacy", *PRIVACY_MODULES)
            if self.share_logs:
                raise FarshoreError(f"--share-logs would send what {self.policy_flag} keeps back")
        if self.workers < 0:
            raise FarshoreError("--workers must not be negative")
        for folder in self.granted_folders:
            if not Path(folder).is_dir():
                raise FarshoreError(f"--dirs names {folder}, which is not a folder")
        if self.data and not self.data.is_dir():
            raise FarshoreError(f"--data names {self.data}, which is not a folder")
        if self.topics == "own" and not can_have_topics(self.entity_id):
            raise FarshoreError("--topics own needs an entity id without /, + or #")

    def limits(self) -> Limits:
        return given_limits(self.mqtt_max_packet_size, self.mqtt_receive_maximum)

    @property
    def policy_flag(self) -> str:
        """Name a flag of the owner's privacy policy, if there is one."""
        rules = {
            "--require-secure-aggregation": self.require_secure_aggregation,
            "--local-clip-norm": self.local_clip_norm,
            "--share-metrics=false": not self.share_metrics,
        }
        return next((name for name, is_set in rules.items() if is_set), "")

    @property
    def trusted(self) -> set[str]:
        return {part for each in self.trust for part in each.lower().replace(",", " ").split()}

    @property
    def uses_tls(self) -> bool:
        return self.mqtt_address.lower().startswith(tuple(f"{each}://" for each in TLS_SCHEMES))

    @property
    def granted_folders(self) -> tuple[str, ...]:
        return tuple(folder for folder in self.dirs.split(os.pathsep) if folder)
