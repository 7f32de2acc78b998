"""Commands, flags, fields, chart values and Python names of a release all still exist."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.manual import ROOT


def surface(python, source):
    script = Path(__file__).with_name("surface.py")
    return set(json.loads(subprocess.check_output([python, "-P", script, source])))


def test_all_that_was_released_is_still_there(release):
    released = surface(release.python, release.source)
    areas = {"program", "extra", "command", "resource", "chart", "python"}
    assert {each.split()[0].split(".")[0] for each in released} == areas
    assert sorted(released - surface(sys.executable, ROOT)) == []
