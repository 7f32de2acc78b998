"""Passes a user's request for a trainer's output on to the device. Nothing of it is stored."""

import asyncio
import secrets

import msgspec
from aiohttp import web

from farshore.artifacts.endpoint import ticket_checker
from farshore.core.errors import some_of
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.kube.objects import Key
from farshore.mqtt.messages import LOGS, LogRequest, LogText, encode
from farshore.mqtt.topics import Topic
from farshore.runtime.cache import Cache

_ANSWER_SECONDS = 10


class LogEndpoint:
    def __init__(self, services: Services) -> None:
        self._cluster, self._link = services.cluster, services.link
        self._groups: list[tuple[Cache[FederatedJob], Cache[Proplet]]] = []
        self._awaited: dict[tuple[str, str], asyncio.Future[LogText]] = {}
        self._link.inbox.log_came.subscribe(self._on_reply)

    def follow(self, jobs: Cache[FederatedJob], proplets: Cache[Proplet]) -> None:
        self._groups.append((jobs, proplets))

    def routes(self) -> list[web.RouteDef]:
        namespace_of = ticket_checker(self._cluster)

        async def handle(request: web.Request) -> web.Response:
            job, name = request.match_info["job"], request.query.get("device", "")
            proplet = self._proplet(namespace_of(request), job, name)
            given = dict(request.query) | {"id": secrets.token_hex(16), "log": job}
            try:
                asked = msgspec.convert(given, LogRequest, strict=False)
            except msgspec.ValidationError as error:
                raise web.HTTPBadRequest(text=str(error)) from None
            return web.Response(body=encode(await self._ask(proplet, asked)))

        return [web.get("/logs/{namespace}/{job}", handle)]

    def _proplet(self, namespace: str, job: str, name: str) -> Proplet:
        """A device may serve several namespaces, so the job must be in that of the ticket."""
        for jobs, proplets in self._groups:
            if any(each.uid == job for each in jobs.in_namespace(namespace)):
                if proplet := proplets.get(Key(namespace, name)):
                    return proplet
                known = some_of(sorted(each.name for each in proplets.in_namespace(namespace)))
                text = f"there is no device {name} in {namespace}, which has {known or 'none'}"
                raise web.HTTPNotFound(text=text)
        raise web.HTTPNotFound(text="the operator does not know that job")

    async def _ask(self, proplet: Proplet, request: LogRequest) -> LogText:
        device, name = proplet.device, proplet.name
        if not proplet.status.alive or self._link.blocker:
            raise web.HTTPGatewayTimeout(text=f"{name} keeps its own log, and is not connected")
        if not self._link.presence.has_feature(device, LOGS):
            raise web.HTTPNotImplemented(
                text=f"{name} sends no logs. That needs an agent of this release, with topics "
                "of its own"
            )
        self._awaited[device, request.id] = answer = asyncio.get_running_loop().create_future()
        try:
            self._link.send(device, Topic.LOG_REQUEST, request)
            reply: LogText = await asyncio.wait_for(answer, _ANSWER_SECONDS)
        except TimeoutError:
            raise web.HTTPGatewayTimeout(text=f"{name} did not answer") from None
        finally:
            del self._awaited[device, request.id]
        if not reply.is_shared:
            raise web.HTTPForbidden(
                text=f"the owner of {name} does not share its logs; the agent's --share-logs would"
            )
        return reply

    def _on_reply(self, came: tuple[str, LogText]) -> None:
        device, reply = came
        if (answer := self._awaited.get((device, reply.id))) and not answer.done():
            answer.set_result(reply)
