import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pytest

from farshore.domains.platform.api import KFDEF, KfDef
from farshore.domains.platform.diff import changes_for
from farshore.domains.platform.rendering.render import render
from farshore.domains.platform.rendering.stage import KUSTOMIZE
from farshore.domains.platform.settings import PlatformSettings
from farshore.host.tools import KUBECTL, provide
from tests.domains.platform.repos import Server, application, as_bytes
from tests.support.kube import Kube
from tests.support.operator import OperatorProcess
from tests.support.plans import build


@pytest.fixture
def domain():
    return "platform"


@pytest.fixture(scope="session")
def kustomize():
    return asyncio.run(provide([KUSTOMIZE]))[KUSTOMIZE]


@pytest.fixture(scope="session")
def kubectl():
    return asyncio.run(provide([KUBECTL]))[KUBECTL]


@pytest.fixture
def own_cache(kustomize, tmp_path, monkeypatch):
    """Repos are unpacked in the test's folder, and the tools are still found."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{kustomize.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "cache"


@pytest.fixture
async def server(tmp_path):
    async with Server(tmp_path) as server:
        yield server


@pytest.fixture
def rendered(server, own_cache):
    """Builds files, served over HTTP, and returns the first application."""

    async def rendered(files, *applications, settings=None, **config):
        spec = {
            "repos": [{"name": "repo", "uri": server.publish(files)}],
            "applications": applications or [application("app", **config)],
        }
        kfdef = build(KfDef, "kf", spec=spec)
        revision, _ = await render(kfdef, None, settings or PlatformSettings())
        return revision.applications[0]

    return rendered


@dataclass
class Platform:
    kube: Kube
    operator: OperatorProcess
    server: Server
    kubectl: Path
    kubeconfig: Path

    async def start(self, *flags):
        await self.operator.start("--enable=platform", *flags)

    def spec(self, files, **fields):
        """With an application for each top directory, unless others are given."""
        names = dict.fromkeys(path.split("/")[0] for path in files)
        uri = self.server.publish(files, f"/{len(self.server.files)}.tar.gz")
        applications = [application(name) for name in names]
        return {"repos": [{"name": "repo", "uri": uri}], "applications": applications} | fields

    async def create(self, files, name="kf", metadata=None, **fields):
        await self.kube.create(KFDEF, name, metadata=metadata, spec=self.spec(files, **fields))

    async def change(self, files, name="kf", **fields):
        await self.edit(name, **self.spec(files, **fields))

    async def edit(self, name="kf", **fields):
        await self.kube.patch(KFDEF, name, {"spec": fields})

    async def until(self, reason, name="kf", holds=lambda status: True):
        """The status, once it speaks of the latest spec and Ready has this reason."""

        def reached(kfdef):
            status, ready = kfdef.status, kfdef.status.condition("Ready")
            current = status.observed_generation == kfdef.metadata.generation
            return current and ready and ready.reason == reason and holds(status)

        try:
            return (await self.kube.until(KFDEF, name, reached)).status
        except AssertionError:
            status = (await self.kube.get(KFDEF, name)).status
            raise AssertionError(f"{status.condition('Ready')} {status.applications}") from None

    async def stalled(self, reason, name="kf"):
        return await self.until(reason, name, lambda status: status.condition("Stalled"))

    async def kubectl_apply(self, *objects, flags=()):
        """Apply as kfctl did, with the real kubectl. Returns whether the server accepted all."""
        process = await asyncio.create_subprocess_exec(
            self.kubectl,
            *("apply", "--validate=false", "--filename=-", f"--namespace={self.kube.namespace}"),
            *(f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig}.cache", *flags),
            stdin=asyncio.subprocess.PIPE,
        )
        await process.communicate(as_bytes(list(objects)))
        return process.returncode == 0

    async def diff(self, files, name="kf", **fields):
        """What `farshore diff` finds, by kind and name."""
        manifest = KFDEF.manifest(self.kube.key(name), spec=self.spec(files, **fields))
        kfdef = msgspec.convert(manifest, KfDef)
        changes, _ = await changes_for(kfdef, self.kube.client, PlatformSettings())
        return {f"{each.ref.kind} {each.ref.name}": each for each in changes}

    async def delete(self, name="kf"):
        await self.kube.delete(KFDEF, name)
        await self.kube.until_gone(KFDEF, name)


@pytest.fixture
def platform(kube, operator, server, own_cache, local, kubectl):
    operator.env |= {name: os.environ[name] for name in ("XDG_CACHE_HOME", "PATH")}
    return Platform(kube, operator, server, kubectl, local.control_plane.kubeconfig)
