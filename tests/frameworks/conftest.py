"""Real frameworks in real pods. `make test-frameworks` runs these; `make test` does not."""

import pytest

from farshore.host.node.images import venv_image
from farshore.local.nodes import OPERATOR_FLAGS, image_name
from tests.support.node import local  # noqa: F401
from tests.support.venvs import venv_python


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """Importing a framework can take a minute on a busy machine."""
    monkeypatch.setattr("tests.support.waiting.PATIENCE", 400)


@pytest.fixture(scope="session")
def venv():
    """Gives the interpreter of a requirements file's venv, which is kept between runs."""
    return venv_python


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
