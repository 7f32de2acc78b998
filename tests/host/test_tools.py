"""Programs that are fetched from conda-forge."""

import pytest

from farshore.core.errors import FarshoreError
from farshore.host.tools import ETCD, provide


async def test_a_program_that_the_platform_lacks_is_named_with_its_package(tmp_path, monkeypatch):
    async def install_package(*arguments):
        raise RuntimeError("no candidates were found")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    monkeypatch.setattr("farshore.host.conda.install_package", install_package)
    with pytest.raises(FarshoreError, match=r"(?s)etcd 3.4.16 for .* aarch64.*install etcd-server"):
        await provide([ETCD])
