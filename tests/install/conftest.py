import pytest

from farshore.local.cluster import LocalCluster


@pytest.fixture
async def empty(tmp_path_factory):
    """A control plane with no CRDs. Its controllers are for the test to start, after its CRDs."""
    cluster = LocalCluster(tmp_path_factory.mktemp("empty"))
    try:
        await cluster.control_plane.start()
        yield cluster
    finally:
        cluster.supervisor.stop_all()
