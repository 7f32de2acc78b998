"""The local cluster's devices: its own agents, and real ones that join over TLS."""

import os
import re
import secrets
import socket
import sys
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from farshore.agent.executor import check_trainer
from farshore.agent.pool import Pool
from farshore.apps.signing import own_public_key
from farshore.core.errors import FarshoreError, some_of
from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.proplet import PropletPhase
from farshore.host.certificates import issue
from farshore.host.processes import Program, Supervisor
from farshore.install.enrolment import Access, register
from farshore.kube.client import Client
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Kind, Object
from farshore.local.broker import Broker, own_topics_acl
from farshore.local.control_plane import ControlPlane
from farshore.local.state import State
from farshore.local.threads import trainer_env
from farshore.mqtt.topics import Channel

FARSHORE = (sys.executable, "-P", "-m", "farshore")
OPERATOR = "operator"
NAMESPACE = "default"

_CHANNEL = Channel("local", "local")
_TLS_PORT = 8883
_GUEST_SETTINGS = (
    *("TIME_LIMIT", "MEMORY_LIMIT", "OUTPUT_LIMIT", "WORKERS"),
    *("DIRS", "ALLOW_HTTP", "SHARE_LOGS", "ON_MODEL"),
)


def agent_name(number: int) -> str:
    return f"agent-{number + 1}"


def identity_flags(name: str, address: str) -> list[str]:
    return _access(address).flags(name)


def _access(address: str, authority: str = "") -> Access:
    return Access(address, _CHANNEL.tenant, _CHANNEL.channel, authority)


def installer_variables() -> dict[str, str]:
    """Return the user's variables that say where packages and models are, and how to reach them."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("UV_", "SSL_CERT_", "HF_ENDPOINT")) or name.upper().endswith("_PROXY")
    }


def check_not_ours(name: str) -> None:
    if re.fullmatch(rf"{OPERATOR}|agent-\d+", name):
        raise FarshoreError(
            f"{name!r} cannot name a device here: operator and agent-N are the local cluster's own"
        )


class Fleet:
    def __init__(
        self, supervisor: Supervisor, control_plane: ControlPlane, broker: Broker, state: State
    ) -> None:
        self._supervisor = supervisor
        self._control_plane = control_plane
        self._broker = broker
        self._state = state
        self._agents_outdated = False

    async def ask(self, listen: str | None, trainer: str | None, data: Path | None) -> None:
        """Check and store the wanted devices, before anything is started or stopped."""
        state = self._state
        if listen is not None:
            state.listen = _listen_address(listen, taken_by_us=state.listen) if listen else ""
        if trainer:
            pool = Pool(1, timedelta(), "trainer", trainer)
            await check_trainer(pool)
            await pool.close()
        if trainer is not None:
            file, _, function = trainer.rpartition(":")
            # The agents run in another folder.
            state.trainer = (
                f"{Path(file).absolute()}:{function}" if file.endswith(".py") else trainer
            )
            state.trainer_folder = str(Path.cwd())
        if data is not None:
            state.data = str(data.absolute())
        # Restart even if the names are the same, since the trainer's file may have been edited.
        self._agents_outdated = trainer is not None or data is not None

    def check_data(self, agents: int, say: Callable[[str], None]) -> None:
        """Refuse a folder that has only some agents' data, since the rest would get all of it."""
        if not (data := self._state.data):
            return
        names = [agent_name(number) for number in range(agents)]
        lacking = [name for name in names if not Path(data, name).is_dir()]
        if lacking and lacking != names:
            raise FarshoreError(
                f"{data} has a folder for some agents, but none for {some_of(lacking)}; "
                "add what is missing, or change --agents or --data"
            )
        if len(lacking) > 1:
            say(f"All agents get the same data, since {data} has no folder {names[0]}")

    async def start_broker(self, agents: int) -> None:
        listener = []
        if self._state.listen:
            host, _, port = self._state.listen.rpartition(":")
            name = f"broker-{host}"
            if not (self._supervisor.folder / f"pki/{name}.crt").exists():
                identity = issue(self._control_plane.authority, "broker", hosts=[host])
                identity.save(self._supervisor.folder / "pki", name)
            listener = [
                f"listener {port} {host}",
                f"certfile pki/{name}.crt",
                f"keyfile pki/{name}.key",
            ]
        clients = [OPERATOR, *map(agent_name, range(agents)), *self._state.devices]
        await self._broker.start(clients, listener, own_topics_acl(_CHANNEL, OPERATOR))

    async def start_agents(self, agents: int) -> None:
        names = [agent_name(number) for number in range(agents)]
        async with Client(self._control_plane.rest_config) as client:
            for number in range(agents, self._state.agents):
                await self._remove(client, agent_name(number))
            if self._agents_outdated:
                self._supervisor.stop(*names)
            self._state.agents = agents
            self._state.save(self._supervisor.folder)
            for name in names:
                access, password = _access(self._broker.address), self._broker.password(name)
                await register(client, Key(NAMESPACE, name), "local", access, password)
                self._supervisor.start(self._agent(name))
            for name in names:
                await self._supervisor.until_ready(name, partial(self._is_running, client, name))

    def access(self) -> Access:
        if not (listen := self._state.listen):
            raise FarshoreError(
                "no device can reach the broker; run `farshore up --listen ADDRESS`"
            )
        host, _, port = listen.rpartition(":")
        address = f"mqtts://[{host}]:{port}" if ":" in host else f"mqtts://{listen}"
        return _access(address, self._control_plane.authority.certificate.decode())

    async def set_login(self, name: str, *, is_admitted: bool, renew: bool) -> str:
        """Admit a real device or stop doing so, and return its password from now on."""
        state = self._state
        check_not_ours(name)
        state.devices = sorted({*state.devices, name} - (set() if is_admitted else {name}))
        if renew:
            state.salts[name] = secrets.token_hex(16)
        state.save(self._supervisor.folder)
        await self.start_broker(state.agents)
        return self._broker.password(name)

    def _agent(self, name: str) -> Program:
        flags = [*identity_flags(name, self._broker.address), "--topics=own", "--state-dir=agents"]
        flags += [f"--trust={own_public_key()}", "--allow-install"]
        if self._state.trainer:
            flags.append(f"--trainer={self._state.trainer}")
        if self._state.data:
            own = Path(self._state.data, name)
            flags.append(f"--data={own if own.is_dir() else self._state.data}")
        variables = [f"PROPLET_{setting}" for setting in _GUEST_SETTINGS]
        env = {
            **installer_variables(),
            "PROPLET_API_KEY": self._broker.password(name),
            # On a laptop, quick updates matter more than traffic. Training gets a longer limit.
            "PROPLET_LIVELINESS_INTERVAL": "2s",
            "PROPLET_SHARE_LOGS": "true",  # The devices' owner is the cluster's user.
            "PROPLET_TIME_LIMIT": "10m" if self._state.trainer else "1m",
            **{variable: os.environ[variable] for variable in variables if variable in os.environ},
        }
        if self._state.trainer or self._state.data:
            env |= trainer_env(self._state.agents)
        if self._state.trainer:
            paths = [self._state.trainer_folder, os.environ.get("PYTHONPATH")]
            env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return Program(name, [*FARSHORE, "agent", *flags], env)

    async def _remove(self, client: Client, name: str) -> None:
        self._supervisor.stop(name)
        kinds: list[Kind[Object]] = [CURRENT.proplet, SECRET]
        for kind in kinds:
            if found := await client.get(kind, Key(NAMESPACE, name)):
                await client.delete(kind, found)

    async def _is_running(self, client: Client, name: str) -> bool:
        """Whether an agent runs. Its status may predate a restart, so check its login too."""
        proplet = await client.get(CURRENT.proplet, Key(NAMESPACE, name))
        process = self._supervisor.process(name)
        if not (proplet and process and proplet.status.phase is PropletPhase.RUNNING):
            return False
        try:
            return bool(process.net_connections("tcp"))
        except psutil.Error:
            return False


def _listen_address(text: str, taken_by_us: str) -> str:
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname or "", parts.port or _TLS_PORT
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or host in ("0.0.0.0", "::"):
        raise FarshoreError("--listen takes the one address by which devices reach this machine")
    if f"{host}:{port}" != taken_by_us:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            raise FarshoreError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return f"{host}:{port}"
