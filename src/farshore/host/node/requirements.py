"""What a node needs from the machine."""

import os
import shutil
import sys
from pathlib import Path

from farshore.core.errors import FarshoreError

_PACKAGE_OF = {
    "containerd": "containerd",
    "ctr": "containerd",
    "runc": "runc",
    "ip": "iproute2",
    "iptables": "iptables",
    "mount": "mount",
    "nsenter": "util-linux",
    "unshare": "util-linux",
}
_CNI_FOLDERS = ("/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin")


def cni_folder() -> Path | None:
    return next((Path(each) for each in _CNI_FOLDERS if Path(each, "bridge").exists()), None)


def require_node_support() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise FarshoreError("a node needs Linux and root")
    missing = {package for program, package in _PACKAGE_OF.items() if not shutil.which(program)}
    if cni_folder() is None:
        missing.add("containernetworking-plugins")
    if missing:
        raise FarshoreError(
            "a node needs system packages that are missing. On Debian or Ubuntu:\n"
            f"  apt-get install {' '.join(sorted(missing))}"
        )
