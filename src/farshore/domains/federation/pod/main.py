"""The three programs: `drive`, `superlink` and `supernode`."""

import json
import os
import signal
import subprocess
import sys
import threading
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

from . import orders
from .gateway import Gateway
from .orders import DriverOrders, NodeOrders
from .reporter import Reporter
from .versions import OLDEST, Release


def main() -> None:
    given = json.loads((orders.FOLDER / orders.FILE).read_bytes())
    {"drive": _drive, "superlink": _superlink, "supernode": _supernode}[sys.argv[1]](given)


def _drive(given: dict[str, Any]) -> None:
    reporter = Reporter()
    release, lack = _installed("server")
    if lack:
        reporter.end("NoFlower", lack)
    drive = DriverOrders(**given)
    if drive.authority and not Path(drive.authority).is_file():
        reporter.end("BadApp", f"spec.flower.rootCertificates: there is no file {drive.authority}")
    from .driver import Driver  # Only now, since it imports Flower.

    Driver(drive, release, reporter).run()


def _superlink(given: dict[str, Any]) -> None:
    release, lack = _installed("server")
    if lack:
        _refuse(lack)
    if release.http_fleet:
        gateway = Gateway(("0.0.0.0", orders.FLEET_PORT), orders.EXECUTOR_PORT, orders.KEYS)
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
    env = os.environ | {"FLWR_HOME": str(orders.STATE)}
    superlink = subprocess.Popen(release.superlink(), env=env)
    signal.signal(signal.SIGTERM, lambda *_: superlink.terminate())
    sys.exit(superlink.wait() and 1)


def _supernode(given: dict[str, Any]) -> None:
    node = NodeOrders(**given)
    release, lack = _installed("client")
    if problem := lack or release.incompatibility(Release(node.server_version)):
        _refuse(problem)
    command = release.supernode(node)
    os.execvp(command[0], command)


def _installed(role: str) -> tuple[Release, str]:
    """Return the image's Flower release, and why it is unusable if it is."""
    try:
        release = Release(metadata.version("flwr"))
    except metadata.PackageNotFoundError:
        return Release("0.0"), f"The python of spec.{role}.image has no Flower"
    if release.is_from(*OLDEST):
        return release, ""
    return release, f"spec.{role}.image has Flower {release.name}, and 1.26 or later is needed"


def _refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    orders.LAST_WORDS.write_text(message, encoding="utf-8")
    sys.exit(orders.REFUSED)
