"""The device's end of the proplet protocol."""

import asyncio
import base64
import logging
import os
from contextlib import closing, suppress
from urllib.parse import quote

from farshore.agent.calls import Answer, Call, GuestError
from farshore.agent.device import check_platform, describe_device
from farshore.agent.journal import Journal
from farshore.agent.pool import Pool
from farshore.agent.settings import AgentSettings
from farshore.folders import cache_folder, state_folder
from farshore.wire.broker import broker_address, stay_connected
from farshore.wire.connection import BrokerError, Connection, Delivery, Login
from farshore.wire.messages import (
    Addressed,
    Announcement,
    Attempts,
    Junk,
    Receipt,
    Result,
    Start,
    Stop,
    decode,
    encode,
)
from farshore.wire.topics import Channel, Topic

log = logging.getLogger(__name__)

_SUBSCRIPTIONS = (Topic.START, Topic.STOP, Topic.RECEIPT)


async def run_agent(settings: AgentSettings) -> None:
    """Run until cancelled."""
    check_platform()
    identity = quote(f"{settings.tenant_id}/{settings.channel_id}/{settings.entity_id}", safe="")
    pool = Pool(
        settings.workers or os.cpu_count() or 1, settings.time_limit, cache_folder() / "modules"
    )
    with closing(Journal((settings.state_dir or state_folder() / "agents") / identity)) as journal:
        try:
            await pool.warm_up()
            async with asyncio.TaskGroup() as group:
                await Agent(settings, journal, pool, group).run()
        finally:
            await pool.close()


class Agent:
    def __init__(
        self, settings: AgentSettings, journal: Journal, pool: Pool, group: asyncio.TaskGroup
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._pool = pool
        self._group = group
        self._id = settings.entity_id
        self._channel = Channel(settings.tenant_id, settings.channel_id)
        self._info = describe_device(settings)
        self._running: dict[str, tuple[Addressed, asyncio.Task[None]]] = {}
        self._connection: Connection | None = None
        self._announced = False

    async def run(self) -> None:
        settings = self._settings
        address = broker_address(
            settings.mqtt_address,
            ca_cert=settings.mqtt_tls_ca_cert,
            client_cert=settings.mqtt_tls_client_cert,
            client_key=settings.mqtt_tls_client_key,
            skip_verify=settings.mqtt_tls_insecure_skip_verify,
        )
        login = Login(
            self._id,
            settings.api_key,
            will=(self._channel[Topic.ALIVE], self._farewell()),
            timeout=settings.mqtt_timeout.total_seconds(),
            keep_alive=min(65535, max(1, round(settings.mqtt_keep_alive.total_seconds()))),
        )
        # An attempt runs once: one that the last process left unfinished is reported, not rerun.
        for attempt, receipt in self._journal.at("accepted").items():
            error = f"The device {self._id} restarted before the task ended"
            self._journal.finish(Result(attempt, "", self._id, error, True, receipt))
        await stay_connected(address, login, self._serve)

    async def _serve(self, connection: Connection) -> None:
        connection.listen(self._receive)
        await connection.subscribe({self._channel[topic]: 1 for topic in _SUBSCRIPTIONS})
        self._connection = connection
        try:
            if not self._announced:  # Only once: to the operator, `create` means a restart.
                await connection.publish(self._channel[Topic.CREATE], self._announcement(None))
                self._announced = True
            for attempt in self._journal.at("finished"):
                self._group.create_task(self._report(attempt))
            while True:
                connection.send(self._channel[Topic.ALIVE], self._announcement("alive"))
                await asyncio.sleep(self._settings.liveliness_interval.total_seconds())
        finally:
            self._connection = None
            # The broker sends no will for a client that leaves properly.
            connection.send(self._channel[Topic.ALIVE], self._farewell())

    def _announcement(self, status: str | None) -> bytes:
        attempts = Attempts(
            running=tuple(name for name, (start, _) in self._running.items() if start.receipt),
            finished=tuple(name for name, ours in self._journal.at("finished").items() if ours),
        )
        return encode(
            Announcement(self._id, status, self._settings.namespace, self._info, attempts)
        )

    def _farewell(self) -> bytes:
        return encode(Announcement(self._id, "offline", self._settings.namespace))

    def _receive(self, delivery: Delivery) -> None:
        try:
            match delivery.topic.removeprefix(self._channel.prefix):
                case Topic.START:
                    self._on_start(decode(delivery.payload, Addressed), delivery.payload)
                case Topic.STOP:
                    self._on_stop(decode(delivery.payload, Stop))
                case Topic.RECEIPT:
                    receipt = decode(delivery.payload, Receipt)
                    if receipt.proplet_id in (None, self._id):
                        self._journal.deliver(receipt.id)
        except Junk as error:
            log.warning("junk ignored", extra={"topic": delivery.topic, "error": error})
        delivery.acknowledge()

    def _on_start(self, start: Addressed, payload: bytes) -> None:
        if not start.is_for(self._id):
            return
        stage = self._journal.stage(start.id)
        if stage == "finished":
            self._group.create_task(self._report(start.id))
        # Upstream's operator gives every run of a recurring task the same id.
        elif start.id not in self._running and not (stage and start.receipt):
            self._journal.accept(start.id, start.receipt)
            execution = self._group.create_task(self._execute(start, payload))
            self._running[start.id] = start, execution

    def _on_stop(self, stop: Stop) -> None:
        if stop.id in self._running:
            start, execution = self._running.pop(stop.id)
            execution.cancel()
            self._finish(start, Answer(error="the task was stopped"))

    async def _execute(self, addressed: Addressed, payload: bytes) -> None:
        log.info("task started", extra={"attempt": addressed.id})
        try:
            start = decode(payload, Start)
            answer = await self._pool.run(
                self._call(start), start.priority or 0, lambda: self._finish(start, Answer())
            )
        except Junk as error:
            answer = Answer(error=f"the start message is malformed: {error}")
        except (GuestError, OSError) as error:
            answer = Answer(error=str(error))
        del self._running[addressed.id]
        self._finish(addressed, answer)

    def _call(self, start: Start) -> Call:
        if start.encrypted or start.latent:
            what = "encrypted" if start.encrypted else "latent"
            raise GuestError(f"this agent cannot run {what} tasks; use the stock proplet")
        if not start.file:
            raise GuestError("the task has no file, and this agent fetches no imageUrl")
        try:
            module = base64.b64decode(start.file, validate=True)
        except ValueError as error:
            raise GuestError(f"the task's file is not valid base64: {error}") from None
        return Call(
            module=module,
            function=start.name,
            exact=start.exact_name,
            inputs=tuple(map(str, start.inputs or ())),
            env={"PROPLET_ID": self._id} | (start.env or {}),
            folders=self._settings.granted_folders,
            daemon=bool(start.daemon),
            memory_limit=self._settings.memory_limit,
            output_limit=self._settings.output_limit,
        )

    def _finish(self, start: Addressed, answer: Answer) -> None:
        log.info("task answered", extra={"attempt": start.id, "error": answer.error or None})
        if self._journal.stage(start.id) == "accepted":  # A daemon has answered at its launch.
            error = answer.error or None
            result = Result(start.id, answer.output, self._id, error, receipt=start.receipt)
            self._journal.finish(result)
            self._group.create_task(self._report(start.id))

    async def _report(self, attempt: str) -> None:
        """A result that doesn't get through stays in the journal, for the next connection."""
        if self._connection and (result := self._journal.result(attempt)):
            with suppress(BrokerError):
                await self._connection.publish(self._channel[Topic.RESULTS], encode(result))
                if not result.receipt:
                    self._journal.deliver(attempt)
