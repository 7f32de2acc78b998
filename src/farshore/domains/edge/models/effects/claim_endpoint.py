"""What a claim's pods can do at the payload endpoint: read one model, and send one file."""

import json
from contextlib import suppress
from importlib import resources

import msgspec
from aiohttp import web

from farshore import models
from farshore.artifacts.refs import SCHEME, Ref
from farshore.artifacts.store import is_signature
from farshore.artifacts.streams import announced_size, http_errors, receive, serve
from farshore.core.errors import printable, shorten
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.models.plans.claim import Grant
from farshore.kube.errors import Conflict, KubeError
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key
from farshore.models.api import MODEL_CLAIM, Claim, Output
from farshore.models.catalog import optional_cache
from farshore.models.claims import secret_name
from farshore.models.pods import PROGRAM
from farshore.models.publishing import kept_metrics
from farshore.runtime.commit import merge_patch
from farshore.runtime.endpoints import read_body
from farshore.runtime.plan import Create, Patch

_LARGEST_REPORT = 2**19


class _Report(msgspec.Struct):
    digest: str = ""
    metrics: str = ""
    error: str = ""


class ClaimEndpoint:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        self._claims = optional_cache(services.cluster, MODEL_CLAIM)

    def routes(self) -> list[web.RouteDef]:
        path = "/claims/{namespace}/{name}"
        return [
            web.get(f"{path}/input", self._input, allow_head=False),
            web.put(path + "/output/{digest}", self._output),
            web.post(f"{path}/report", self._report),
        ]

    async def grant(self, effect: Grant) -> None:
        claim, services, model = effect.claim, self._services, effect.claim.status.model
        size = await self._store.size(claim.namespace, Ref.require(model.ref)) if model else 0
        files = {
            PROGRAM: resources.files(models).joinpath(PROGRAM).read_text("utf-8"),
            "url": f"{services.settings.url_for_pods}/claims/{claim.key}",
            "token": await self._token(claim),
            "certificate": services.certificate.pem if services.certificate else "",
            "digest": model.digest if model else "",
            "size": str(size),
        }
        name = secret_name(claim.name)
        create = Create.child(SECRET, name, MODEL_CLAIM, claim, {}, stringData=files)
        found = await services.cluster.client.get(SECRET, Key(claim.namespace, name))
        if not (found and found.owner and found.owner.uid == claim.uid):
            await services.cluster.create(create)

    async def _token(self, claim: Claim) -> str:
        return await self._store.sign(claim.uid, purpose="claims")

    async def _claim(self, request: web.Request, *, writes: bool) -> Claim:
        if not self._claims.filled.is_set():
            raise web.HTTPServiceUnavailable(text="the operator is starting")
        claim = self._claims.get(Key(request.match_info["namespace"], request.match_info["name"]))
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not (claim and is_signature(given, await self._token(claim))):
            raise web.HTTPForbidden(text="the token is wrong, or its ModelClaim has gone")
        if writes and (claim.spec.completed or not claim.spec.publish):
            raise web.HTTPForbidden(text="the ModelClaim takes no output, or its run has ended")
        return claim

    async def _input(self, request: web.Request) -> web.StreamResponse:
        with http_errors():
            claim = await self._claim(request, writes=False)
            if claim.status.model is None:
                raise web.HTTPForbidden(text="the ModelClaim names no model to read")
            ref = Ref.require(claim.status.model.ref)
            return await serve(request, await self._store.open(claim.namespace, ref))

    async def _output(self, request: web.Request) -> web.Response:
        with http_errors():
            claim = await self._claim(request, writes=True)
            ref, size = _own(claim, request.match_info["digest"]), announced_size(request)
            return await receive(request, self._services.uploads, claim.namespace, ref, size)

    async def _report(self, request: web.Request) -> web.Response:
        body = await read_body(request, _LARGEST_REPORT)
        with http_errors():
            claim = await self._claim(request, writes=True)
        try:
            report = msgspec.json.decode(body, type=_Report)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise web.HTTPForbidden(text="the report is malformed") from None
        output = Output(error=printable(shorten(report.error, 300)))
        if report.digest:
            output = Output(str(_own(claim, report.digest)), _numbers(report.metrics))
        patch = merge_patch(*map(msgspec.to_builtins, (claim.status.output, output)))
        try:
            write = Patch(MODEL_CLAIM, claim, {"status": {"output": patch}}, "status")
            await self._services.cluster.patch(write)
        except (Conflict, KubeError) as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from None
        return web.Response(status=204)


def _own(claim: Claim, digest: str) -> Ref:
    if (ref := Ref.parse(f"{SCHEME}{claim.uid}/{digest}")) is None:
        raise web.HTTPForbidden(text="that is not a digest")
    return ref


def _numbers(text: str) -> dict[str, float]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return kept_metrics(found)
    return {}
