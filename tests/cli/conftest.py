import pytest

from tests.support.command import Commands


@pytest.fixture
def cli(local, kube):
    return Commands(local, kube)
