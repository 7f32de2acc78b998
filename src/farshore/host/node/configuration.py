"""How a node's programs are set up to run inside namespaces, and to leave the machine alone."""

import json
from collections.abc import Mapping

from farshore.host.node.addresses import HUB, PODS, Place
from farshore.host.node.boot import BASE_SPEC, FOLDER, SOCKET
from farshore.host.node.images import PAUSE
from farshore.host.node.requirements import cni_folder


def files(place: Place, kubelet: Mapping[str, object]) -> dict[str, str]:
    """Return the configuration files, by their paths in the node's folder."""
    return {
        "containerd.toml": _containerd(),
        "cni/pods.conflist": json.dumps(_pod_network(place)),
        "kubelet.json": json.dumps({**_KUBELET, **kubelet}),
    }


def kubelet_flags(place: Place) -> list[str]:
    return [
        f"--config={FOLDER}/kubelet.json",
        f"--kubeconfig={FOLDER}/kubelet.kubeconfig",
        f"--node-ip={place.address}",
    ]


def proxy_flags(place: Place) -> list[str]:
    return [
        f"--kubeconfig={FOLDER}/proxy.kubeconfig",
        f"--bind-address={place.address}",
        f"--cluster-cidr={PODS}",
        "--proxy-mode=iptables",
        # Replies then pass the node, so Services work without the br_netfilter module.
        "--masquerade-all",
        # Zero leaves each as it is. Some are shared by the whole machine.
        "--conntrack-max-per-core=0",
        "--conntrack-tcp-timeout-established=0",
        "--conntrack-tcp-timeout-close-wait=0",
        "--oom-score-adj=0",
    ]


def _containerd() -> str:
    return f"""
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]  # It would create /opt/containerd.

[debug]
level = "warn"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE}"
restrict_oom_score_adj = true
disable_apparmor = true
cni.bin_dir = "{cni_folder()}"
cni.conf_dir = "{FOLDER}/cni"
containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
containerd.runtimes.runc.base_runtime_spec = "{BASE_SPEC}"
"""


def _pod_network(place: Place) -> dict[str, object]:
    bridge = {
        "type": "bridge",
        "bridge": "cni0",
        "isDefaultGateway": True,
        "hairpinMode": True,
        "ipam": {"type": "host-local", "subnet": place.pods},
    }
    return {"cniVersion": "0.4.0", "name": "pods", "plugins": [bridge]}


_KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{SOCKET}",
    "authentication": {"x509": {"clientCAFile": f"{FOLDER}/ca.crt"}},
    "tlsCertFile": f"{FOLDER}/kubelet.crt",
    "tlsPrivateKeyFile": f"{FOLDER}/kubelet.key",
    "clusterDNS": [HUB],
    "clusterDomain": "cluster.local",
    "resolvConf": "",
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "oomScoreAdj": 0,
    "volumePluginDir": "/var/lib/kubelet/volume-plugins",  # The default is under /usr.
    # The disk is the host's, and how full it is says nothing about the node.
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "50Mi", "nodefs.available": "50Mi"},
}
