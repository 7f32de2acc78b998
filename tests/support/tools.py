"""The real clients that users install with."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest

from farshore.host.tools import KUBECTL, Tool, provide
from tests.support.command import Finished
from tests.support.waiting import eventually

HELM = Tool("helm", "kubernetes-helm", "4.2.0")
CHART = Path(__file__).parents[2] / "charts/farshore"


def require_program(name, package):
    """One of the system's, whose absence skips a test, except in CI."""
    if not (path := shutil.which(name)):
        why = f"{name} is not installed; Debian has it in the package {package}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)
    return path


async def run(tool, *arguments, stdin="", kubeconfig=os.devnull, check=True):
    """The kubeconfig and settings of whoever runs the tests are never read."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        (await provide([tool]))[tool],
        *map(str, arguments),
        env={"KUBECONFIG": str(kubeconfig), "HOME": str(tool.prefix / "home")},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
    )
    out, err = await process.communicate(stdin.encode())
    assert not (check and process.returncode), err.decode()
    return Finished(process.returncode, out.decode(), err.decode())


async def kubectl(cluster, *arguments, **options):
    return await run(KUBECTL, *arguments, kubeconfig=cluster.control_plane.kubeconfig, **options)


async def until_established(cluster):
    """`kubectl wait` fails on a CRD that is so new that it has no conditions yet."""

    async def unestablished():
        crds = json.loads((await kubectl(cluster, "get", "crd", "-o", "json")).out)["items"]
        return [
            crd["metadata"]["name"]
            for crd in crds
            if ("Established", "True")
            not in [(each["type"], each["status"]) for each in crd["status"]["conditions"] or ()]
        ]

    await eventually(unestablished, lambda names: not names)
