"""A user who runs apps, with an operator and agents that may trust that user."""

import os
from pathlib import Path

from farshore.apps.signing import own_public_key
from farshore.core.folders import cache_folder
from tests.support.edge import PROPLET
from tests.support.mqtt import launch_agent


def installer_env():
    """Environments are kept between runs, and uv gets the CPU build of PyTorch that pip would."""
    pins = Path(__file__).parents[1] / "frameworks/flower_apps/constraints.txt"
    links = {"UV_FIND_LINKS": found} if (found := os.environ.get("PIP_FIND_LINKS")) else {}
    return {"XDG_CACHE_HOME": str(cache_folder().parent), "UV_CONSTRAINT": str(pins)} | links


async def start_trusting(edge, count, *flags):
    edge.operator.env |= installer_env()
    await edge.start_with_endpoint(f"--server-app-trust={own_public_key()}", *flags)
    names = [f"agent-{number + 1}" for number in range(count)]
    for name in names:
        await edge.proplet(name)
        launch_trusting(edge, name)
    for name in names:
        await edge.kube.until_phase(PROPLET, name, "Running")
    return names


def launch_trusting(edge, name):
    flags = f"--trust={own_public_key()}", "--allow-install"
    launch_agent(edge.supervisor, edge.broker, name, *flags, **installer_env())
