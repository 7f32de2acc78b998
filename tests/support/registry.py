"""A real OCI registry, and a web server, both on loopback."""

import json
from functools import partial

import aiohttp
from aiohttp import web
from yarl import URL

from farshore.core.content import digest_of
from farshore.host.processes import Program, accepts, free_ports
from tests.support.tools import require_program

PASSWORD = "open-sesame"
_HTPASSWD = "ada:$2b$04$S7bRq/8rbV/AtppIb3GNpeiDtfujWey3BjKjKFQ/3WAXqrWX9unRS\n"
MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"


class Registry:
    async def start(self, supervisor):
        program = require_program("docker-registry", "docker-registry")
        (port,), self.folder = free_ports(1), supervisor.folder
        self.host = f"127.0.0.1:{port}"
        config = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(self.folder / "registry")}},
            "http": {"addr": self.host},
            "auth": {"htpasswd": {"realm": "test", "path": "htpasswd"}},
        }
        (self.folder / "htpasswd").write_text(_HTPASSWD)
        (self.folder / "registry.yaml").write_text(json.dumps(config))
        supervisor.start(Program("registry", [program, "serve", "registry.yaml"]))
        await supervisor.until_ready("registry", partial(accepts, port))
        return self

    async def push(self, repository, tag, module):
        """Returns the manifest's digest."""
        base = f"http://ada:{PASSWORD}@{self.host}/v2/{repository}"
        async with aiohttp.ClientSession(raise_for_status=True) as session:

            async def blob(content, media_type):
                begun = await session.post(f"{base}/blobs/uploads/")
                url = URL(begun.headers["Location"]).with_user("ada").with_password(PASSWORD)
                await session.put(url.update_query(digest=digest_of(content)), data=content)
                return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

            manifest = {
                "schemaVersion": 2,
                "mediaType": MANIFEST_TYPE,
                "config": await blob(b"{}", "application/vnd.wasm.config.v0+json"),
                "layers": [await blob(module, "application/wasm")],
            }
            body = json.dumps(manifest).encode()
            headers = {"Content-Type": MANIFEST_TYPE}
            await session.put(f"{base}/manifests/{tag}", data=body, headers=headers)
        return digest_of(body)

    def pull_secret(self, password=PASSWORD):
        config = {"auths": {self.host: {"username": "ada", "password": password}}}
        data = {".dockerconfigjson": json.dumps(config)}
        return {"type": "kubernetes.io/dockerconfigjson", "stringData": data}


class WebServer:
    """Serves `paths`: bytes, or a function from the request to a response."""

    def __init__(self, **paths):
        self.paths = paths
        self.requests = []

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()

    def url(self, path):
        return f"http://{self.host}/{path}"

    async def _handle(self, request):
        self.requests.append(request)
        answer = self.paths.get(request.path[1:])
        if callable(answer):
            return answer(request)
        return web.Response(status=404) if answer is None else web.Response(body=answer)
