"""Each released commit, installed from this repository's history into a venv of its own."""

import fcntl
import io
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from farshore.core.folders import cache_folder
from tests.support.manual import ROOT

pytest.register_assert_rewrite("tests.faults.trial", "tests.support.lifecycles")

RELEASES = ["4c06a07"]


@dataclass(frozen=True)
class Release:
    source: Path
    python: Path

    @property
    def command(self):
        return [self.python, "-P", "-m", "farshore"]


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    commit = request.param
    git = shutil.which("git")
    archive = git and subprocess.run([git, "archive", commit], cwd=ROOT, capture_output=True)
    if not archive or archive.returncode:
        pytest.skip(f"git cannot find the release {commit}; is this a shallow clone or an export?")
    folder = cache_folder() / "test-releases" / commit
    source, venv, installed = folder / "source", folder / "venv", folder / "installed"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The test workers share the folder.
        if not installed.exists():
            with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
                files.extractall(source, filter="data")
            subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
            install = ["install", "--quiet", "--constraint", "constraints.txt", ".[all]"]
            subprocess.run([venv / "bin/pip", *install], cwd=source, check=True)
            installed.touch()
    return Release(source, venv / "bin/python")
