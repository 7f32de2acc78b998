"""Real frameworks in real pods. `make test-frameworks` runs these; `make test` does not."""

import subprocess
import sys
from pathlib import Path

import pytest

from farshore.core.folders import cache_folder
from farshore.host.node.images import venv_image
from farshore.local.nodes import OPERATOR_FLAGS, image_name
from tests.support.node import local  # noqa: F401

REQUIREMENTS = Path(__file__).with_name("requirements")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """Importing a framework can take a minute on a busy machine."""
    monkeypatch.setattr("tests.support.waiting.PATIENCE", 400)


@pytest.fixture(scope="session")
def venv():
    """Gives the interpreter of a requirements file's venv, which is kept between runs."""

    def python(name):
        folder, wanted = cache_folder() / "test-venvs" / name, REQUIREMENTS / f"{name}.txt"
        installed = folder / "requirements.txt"
        if not installed.exists() or installed.read_text() != wanted.read_text():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "--quiet", "-r", wanted], check=True)
            installed.write_text(wanted.read_text())
        return folder / "bin/python"

    return python


@pytest.fixture
def image(local, venv):  # noqa: F811
    """Puts such a venv on the node, and gives the image's name."""

    async def load(name):
        await local.nodes.first.load(venv_image(image_name(name), venv(name)))
        return image_name(name)

    return load


@pytest.fixture
async def training(operator):
    await operator.start("--enable=training", *OPERATOR_FLAGS)
