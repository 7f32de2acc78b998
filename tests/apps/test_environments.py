"""Which packages an app's process sees."""

import sys
from pathlib import Path

import pytest

from farshore.apps.environments import _missing, variables
from farshore.core.folders import cache_folder


@pytest.fixture
def owners_path(tmp_path, monkeypatch):
    (info := tmp_path / "packages/own-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: own\nVersion: 1.0\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", "packages")
    return str(info.parent)


async def test_the_owners_interpreter_keeps_the_owners_path(owners_path):
    own = Path(sys.executable)
    assert variables(own)["PYTHONPATH"].split(":")[1:] == [owners_path]
    assert await _missing(["own==1.0", "absent"], own) == ["absent"]


def test_an_environment_that_was_built_for_an_app_does_not(owners_path):
    built = cache_folder() / "environments/abc/bin/python"
    assert owners_path not in variables(built)["PYTHONPATH"]
