"""Modules by reference, from a real registry and a web server."""

import asyncio
import json

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from farshore.core.content import digest_of
from farshore.domains.edge.effects.logins import logins_for
from farshore.domains.edge.effects.oci import Reference
from farshore.domains.edge.plans.effects import PULLS
from farshore.fetch.guard import LinkLocal
from farshore.fetch.http import Fetcher, FetchError
from farshore.kube.kinds import SECRET
from tests.support import guests
from tests.support.registry import PASSWORD, Registry, WebServer

LARGE_ADD = guests.padded(guests.ADD, 1_200_000)
SEVEN = guests.module('(func (export "main") (param i32 i32) (result i32) i32.const 7)')
LOGIN = {"imagePullSecrets": [{"name": "login"}]}


async def test_a_tag_or_digest_is_pulled_once_and_served_to_both_kinds_of_device(edge):
    registry = await Registry().start(edge.supervisor)
    await edge.kube.create(SECRET, "login", **registry.pull_secret())
    digest = await registry.push("team/add", "v1", LARGE_ADD)
    await registry.push("team/add", "latest", SEVEN)
    await edge.start()
    await edge.agent()
    device = await edge.stock()
    image = f"{registry.host}/team/add"

    await edge.task("tag", imageUrl=f"{image}:v1", on="agent-1", **LOGIN)
    assert (await edge.ended("tag")).results == "42"
    await registry.push("team/add", "v1", SEVEN)
    await edge.task("digest", imageUrl=f"{image}@{digest}", on="agent-1", **LOGIN)
    await edge.task("latest", imageUrl=image, on="agent-1", **LOGIN)
    assert [(await edge.ended(name)).results for name in ("digest", "latest")] == ["42", "7"]

    # Two at once, since on a stock proplet the first task takes the chunks that both wait for.
    for name in ("stock-1", "stock-2"):
        await edge.task(name, imageUrl=f"{image}@{digest}", on="device-1", **LOGIN)
    starts = [await device.until_start(count=count) for count in (1, 2)]
    assert starts[0]["image_url"] != starts[1]["image_url"]
    assert [await device.module_of(start) for start in starts] == [LARGE_ADD] * 2
    log = edge.supervisor.log("registry").read_text()
    assert log.count(f'"GET /v2/team/add/blobs/{digest_of(LARGE_ADD)}') == 1

    # A GET of a manifest counts as a pull. The tag has moved to one that is known from `latest`.
    await asyncio.sleep(PULLS.reuse_seconds)
    await edge.task("moved", imageUrl=f"{image}:v1", on="agent-1", **LOGIN)
    assert (await edge.ended("moved")).results == "7"
    assert edge.supervisor.log("registry").read_text().count('"GET /v2/team/add/manifests/') == 2


async def test_what_a_registry_refuses_or_garbles_fails_the_task_with_the_cause(edge):
    registry = await Registry().start(edge.supervisor)
    await edge.kube.create(SECRET, "login", **registry.pull_secret())
    await edge.kube.create(SECRET, "stale", **registry.pull_secret("guess"))
    await registry.push("add", "v1", guests.ADD)
    await registry.push("add", "garbled", SEVEN)
    await registry.push("add", "tarball", b"not a module")
    (stored,) = registry.folder.glob(f"registry/**/blobs/**/{digest_of(SEVEN)[7:]}/data")
    stored.write_bytes(SEVEN[:-2] + b"\x08\x0b")
    await edge.start()
    await edge.agent()
    both = [{"name": "stale"}, {"name": "login"}]  # Each is tried, as the kubelet does.
    await edge.task("good", imageUrl=f"{registry.host}/add:v1", imagePullSecrets=both)
    assert (await edge.ended("good")).results == "42"

    cases = {
        "anonymous": ("v1", {}, "wants a login"),
        "stale": ("v1", {"imagePullSecrets": [{"name": "stale"}]}, "refused the login"),
        "no-secret": ("v1", {"imagePullSecrets": [{"name": "absent"}]}, "absent does not exist"),
        "no-tag": ("v2", LOGIN, "answered HTTP 404"),
        "garbled": ("garbled", LOGIN, f"not {digest_of(SEVEN)}"),
        "tarball": ("tarball", LOGIN, "the downloaded file is not WebAssembly"),
        "other": ("v1", LOGIN | {"moduleDigest": digest_of(SEVEN)}, "its module has the digest"),
    }
    for name, (tag, fields, _) in cases.items():
        await edge.task(name, imageUrl=f"{registry.host}/add:{tag}", **fields)
    for name, (_, _, cause) in cases.items():
        assert cause in (await edge.ended(name)).error
    assert PASSWORD not in edge.operator.log


async def test_web_addresses_are_checked_at_every_hop_and_bodies_are_capped(edge):
    async with WebServer(add=LARGE_ADD) as server, WebServer(add=guests.ADD) as unlisted:

        def redirect(url):
            return lambda request: web.Response(status=302, headers={"Location": url})

        flaky = iter([web.Response(status=503), web.Response(body=guests.ADD)])
        server.paths |= {
            "moved": redirect("/add"),
            "away": redirect(unlisted.url("add")),
            "flaky": lambda request: next(flaky),
            "huge": lambda request: web.Response(headers={"Content-Length": str(2**40)}),
        }
        await edge.start(f"--module-source={server.host}")
        await edge.agent()
        for name in ("moved", "away", "flaky", "huge", "absent"):
            await edge.task(name, imageUrl=server.url(f"{name}?signature=SECRET"))
        await edge.task("altered", imageUrl=server.url("add"), moduleDigest=digest_of(SEVEN))
        await edge.task("direct", imageUrl=server.url("add"), fetchOnDevice=True)

        for name in ("moved", "flaky", "direct"):
            assert (await edge.ended(name)).results == "42"
        assert (await edge.ended("direct")).module_ref is None
        causes = {
            "away": "not among the operator's --module-source",
            "huge": "larger than the limit of 100 MiB",
            "absent": "answered HTTP 404",
            "altered": "the downloaded file has the digest",
        }
        for name, cause in causes.items():
            error = (await edge.ended(name)).error
            assert cause in error
            assert "SECRET" not in error
        assert unlisted.requests == []


async def test_a_registry_that_wants_a_token_and_serves_blobs_elsewhere(edge):
    async with WebServer() as registry, WebServer(blob=guests.ADD) as storage:

        def guarded(answer):
            def handle(request):
                if request.headers.get("Authorization") == "Bearer granted":
                    return answer()
                challenge = f'Bearer realm="{registry.url("token")}",service="hub"'
                return web.Response(status=401, headers={"WWW-Authenticate": challenge})

            return handle

        layer = {"digest": digest_of(guests.ADD), "size": 1, "mediaType": "application/wasm"}
        manifest = json.dumps({"layers": [layer]}).encode()
        index = {"manifests": [{"digest": digest_of(manifest)}]}
        elsewhere = {"Location": storage.url("blob")}
        registry.paths = {
            "token": b'{"token": "granted"}',
            "v2/add/manifests/v1": guarded(lambda: web.json_response(index)),
            f"v2/add/manifests/{digest_of(manifest)}": guarded(lambda: web.Response(body=manifest)),
            f"v2/add/blobs/{layer['digest']}": guarded(
                lambda: web.Response(status=307, headers=elsewhere)
            ),
        }
        await edge.start()
        await edge.agent()
        await edge.task(imageUrl=f"{registry.host}/add:v1")
        assert (await edge.ended()).results == "42"
        assert "Authorization" not in storage.requests[0].headers


async def test_a_server_that_throttles_is_waited_for_and_a_proxy_is_used(edge):
    def throttled(seconds):
        return web.Response(status=429, headers={"Retry-After": seconds})

    answers = iter([throttled("1"), throttled("0"), throttled("0"), web.Response(body=guests.ADD)])
    paths = {"busy": lambda request: next(answers), "spent": lambda request: throttled("7200")}
    async with WebServer(**paths) as proxy, WebServer() as origin:
        edge.operator.env["HTTP_PROXY"] = proxy.url("")
        await edge.start()
        await edge.agent()
        await edge.task("busy", imageUrl=origin.url("busy"))
        assert (await edge.ended("busy")).results == "42"
        for name in "spent", "later":
            await edge.task(name, imageUrl=origin.url(name))
            assert "HTTP 429, and may be asked again only in 7" in (await edge.ended(name)).error
        assert (len(proxy.requests), origin.requests) == (5, [])


async def test_the_address_guard_holds_through_a_proxy(monkeypatch):
    async def resolve(*question):
        return [{"host": "169.254.0.1"}]

    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", resolve)
    async with WebServer() as proxy, Fetcher(use_proxy=True) as fetcher:
        monkeypatch.setenv("https_proxy", proxy.url(""))
        with pytest.raises(LinkLocal):
            await fetcher.get(URL("https://modules.test/add"), 1)
        assert proxy.requests == []


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (
            "a.example.test/team/add",
            ["a.example.test/team", "https://a.example.test/v2/", "*.*.test"],
        ),
        ("b.example.test/team/add", ["*.*.test"]),
        ("a.example.test:5000/add", ["*.example.test:5000"]),
        ("deep.a.example.test/add", []),
        ("example.test/add", []),
        ("add", ["https://index.docker.io/v1/"]),
    ],
)
def test_logins_match_as_they_do_for_the_kubelet(image, expected):
    addresses = [
        *("*.*.test", "*.example.test:5000", "https://a.example.test/v2/"),
        *("a.example.test/team", "a.example.test/other", "https://index.docker.io/v1/"),
    ]
    config = json.dumps({"auths": {each: {"auth": each} for each in addresses}}).encode()
    found = logins_for(Reference.parse(image), [{".dockerconfigjson": config}])
    assert found == [f"Basic {each}" for each in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("add", ("registry-1.docker.io", "library/add", "latest")),
        ("docker.io/team/add.wasm:v1", ("registry-1.docker.io", "team/add.wasm", "v1")),
        ("oci://example.test:5000/a/b:1", ("example.test:5000", "a/b", "1")),
        (f"localhost/a:1@{digest_of(b'')}", ("localhost", "a", digest_of(b""))),
    ],
)
def test_references(text, expected):
    assert Reference.parse(text) == Reference(*expected)


@pytest.mark.parametrize("text", ["", "file:///etc/passwd", "host.test/../v2", "Team/Add", "a b"])
def test_what_is_no_reference_is_refused(text):
    with pytest.raises(FetchError):
        Reference.parse(text)
