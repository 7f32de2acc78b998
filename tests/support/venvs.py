"""A venv for each file of tests/frameworks/requirements. They are kept between runs."""

import subprocess
import sys
from pathlib import Path

from farshore.core.folders import cache_folder

REQUIREMENTS = Path(__file__).parents[1] / "frameworks/requirements"


def venv_python(name):
    folder, wanted = cache_folder() / "test-venvs" / name, REQUIREMENTS / f"{name}.txt"
    installed = folder / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return folder / "bin/python"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        venv_python(name)
