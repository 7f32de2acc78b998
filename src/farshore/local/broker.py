"""mosquitto, with a password for each client."""

import base64
import hashlib
import hmac
import os
import pwd
import signal
from collections.abc import Mapping, Sequence
from functools import partial

from farshore.core.folders import write_private
from farshore.host.processes import Program, Supervisor, accepts
from farshore.host.tools import MOSQUITTO, provide
from farshore.mqtt.topics import Channel

_HASH_ROUNDS = 101  # This is mosquitto's default, which is enough for random passwords.


class Broker:
    def __init__(
        self, supervisor: Supervisor, port: int, secret: str, salts: Mapping[str, str] = {}
    ) -> None:
        self._salts = salts
        self._supervisor = supervisor
        self._secret = secret
        self.port = port
        self.address = f"tcp://127.0.0.1:{port}"

    def password(self, client: str) -> str:
        text = f"{client}:{self._salts[client]}" if client in self._salts else client
        return hmac.new(self._secret.encode(), text.encode(), "sha256").hexdigest()

    async def start(
        self, clients: Sequence[str], more_settings: Sequence[str] = (), acl: str = ""
    ) -> None:
        """Start the broker, or have the running one admit these clients and drop all others."""
        tools = await provide([MOSQUITTO])
        folder = self._supervisor.folder
        # Otherwise a device could take another client's id, and throw it off the broker.
        own_ids = ["use_username_as_clientid true"] if acl else []
        settings = [
            # Started by root, it would otherwise become a user who can't read its files.
            *([f"user {pwd.getpwuid(0).pw_name}"] if os.geteuid() == 0 else []),
            "allow_anonymous false",
            "password_file mosquitto.passwords",
            *(["acl_file mosquitto.acl"] if acl else []),
            "persistence true",
            "set_tcp_nodelay true",
            "max_queued_messages 100000",  # Past the default of 1,000, results would be dropped.
            f"listener {self.port} 127.0.0.1",
            *own_ids,
            *more_settings,
            *(own_ids if more_settings else []),
        ]
        path, configuration = folder / "mosquitto.conf", "\n".join([*settings, ""])
        if path.exists() and path.read_text() != configuration:
            self._supervisor.stop(MOSQUITTO.name)  # It reloads its logins, but not its listeners.
        write_private(path, configuration)
        write_private(folder / "mosquitto.acl", acl)
        write_private(folder / "mosquitto.passwords", "".join(map(self._account, clients)))
        if running := self._supervisor.process(MOSQUITTO.name):
            running.send_signal(signal.SIGHUP)
        self._supervisor.start(Program(MOSQUITTO.name, [tools[MOSQUITTO], "-c", "mosquitto.conf"]))
        await self._supervisor.until_ready(MOSQUITTO.name, partial(accepts, self.port))

    def _account(self, client: str) -> str:
        """Build a line as `mosquitto_passwd` does. That program would show the password in `ps`."""
        salt = os.urandom(12)
        digest = hashlib.pbkdf2_hmac("sha512", self.password(client).encode(), salt, _HASH_ROUNDS)
        encoded = "$".join(base64.b64encode(part).decode() for part in (salt, digest))
        return f"{client}:$7${_HASH_ROUNDS}${encoded}\n"


def own_topics_acl(channel: Channel, operator: str) -> str:
    """Return an ACL that limits each device to its own topics. %u stands for the user name."""
    return (
        f"pattern read {channel.prefix}devices/%u/in/#\n"
        f"pattern write {channel.prefix}devices/%u/out/#\n"
        f"\nuser {operator}\n"
        f"topic readwrite {channel.prefix}#\n"
    )
