"""etcd, the API server and the controller manager.

Only the folder's owner can get in: etcd listens on sockets inside it, and the API server takes no
request without a certificate or token that comes from keys kept there.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from farshore.core.folders import private_folder
from farshore.host.certificates import Identity, issue, new_authority
from farshore.host.kubeconfig import write_kubeconfig
from farshore.host.node.addresses import API_SERVICE, HUB, SERVICES
from farshore.host.node.hub import Hub
from farshore.host.processes import Program, Supervisor, accepts
from farshore.host.tools import API_SERVER, CONTROLLER_MANAGER, ETCD, provide
from farshore.kube.client import Client
from farshore.kube.config import RestConfig, read_kubeconfig
from farshore.kube.errors import KubeError

# Relative, because etcd refuses an absolute socket path, and a long one would not fit.
_ETCD_URL = "unix://etcd.sock:0"
_ETCD_PEER_URL = "unix://peer.sock:0"

_SERVER_NAMES = (
    *("127.0.0.1", "localhost", HUB, API_SERVICE),
    *(
        f"kubernetes{rest}"
        for rest in ("", ".default", ".default.svc", ".default.svc.cluster.local")
    ),
)
_ALONE = (
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
)
_WITH_NODES = (
    "--bind-address=0.0.0.0",  # The API server then listens only on the hub's addresses.
    f"--advertise-address={HUB}",
    "--kubelet-preferred-address-types=InternalIP",
    "--kubelet-certificate-authority=pki/ca.crt",
    "--kubelet-client-certificate=pki/to-kubelets.crt",
    "--kubelet-client-key=pki/to-kubelets.key",
)


class ControlPlane:
    def __init__(self, supervisor: Supervisor, port: int) -> None:
        self._supervisor = supervisor
        self._folder = supervisor.folder
        self._port = port
        self._hub = Hub(supervisor)
        self.kubeconfig = self._folder / "kubeconfig"

    @property
    def rest_config(self) -> RestConfig:
        """Return the configuration of the cluster's administrator."""
        return read_kubeconfig([self.kubeconfig])

    @property
    def authority(self) -> Identity:
        return Identity.load(self._folder / "pki", "ca")

    async def start(self) -> None:
        tools = await provide([ETCD, API_SERVER, CONTROLLER_MANAGER])
        self._create_keys()
        self.write_kubeconfig(self.kubeconfig, "admin", ["system:masters"])

        supervisor = self._supervisor
        if not supervisor.process(ETCD.name):  # An etcd that was killed has left its sockets.
            for url in _ETCD_URL, _ETCD_PEER_URL:
                (self._folder / url.removeprefix("unix://")).unlink(missing_ok=True)
        supervisor.start(Program(ETCD.name, [tools[ETCD], *self._etcd_flags()]))
        await supervisor.until_ready(ETCD.name, self._etcd_listens)
        command: list[str | Path] = [tools[API_SERVER], *self._api_server_flags()]
        if self._hub.running:
            supervisor.start(Program(API_SERVER.name, self._hub.inside([*command, *_WITH_NODES])))
        else:
            supervisor.start(Program(API_SERVER.name, [*command, *_ALONE]))
        async with Client(self.rest_config) as client:
            await supervisor.until_ready(API_SERVER.name, partial(self._serves, client))

    async def start_controllers(self) -> None:
        """Start the controller manager after our CRDs: its collector finds new kinds every 30 s."""
        tools = await provide([CONTROLLER_MANAGER])
        flags = [
            "--kubeconfig=kubeconfig",
            "--secure-port=0",
            "--leader-elect=false",
            "--root-ca-file=pki/ca.crt",
            "--service-account-private-key-file=pki/service-accounts.key",
            "--flex-volume-plugin-dir=volume-plugins",  # The default is under /usr, and is created.
            "--node-monitor-period=1s",  # A new node takes no pods before its first check.
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ]
        command: list[str | Path] = [tools[CONTROLLER_MANAGER], *flags]
        if self._hub.running:  # A direct address keeps its many watches off the relay.
            command = self._hub.inside(command)
        self._supervisor.start(Program(CONTROLLER_MANAGER.name, command))
        async with Client(self.rest_config) as client:
            account = "/api/v1/namespaces/default/serviceaccounts/default"
            ready = partial(self._serves, client, account)
            await self._supervisor.until_ready(CONTROLLER_MANAGER.name, ready)

    def write_kubeconfig(self, path: Path, user: str, groups: Sequence[str] = ()) -> None:
        write_kubeconfig(path, f"https://127.0.0.1:{self._port}", self.authority, user, groups)

    def _create_keys(self) -> None:
        pki = private_folder(self._folder / "pki")
        if not (pki / "ca.crt").exists():
            authority = new_authority("farshore-local")
            issue(authority, "kube-apiserver", hosts=_SERVER_NAMES).save(pki, "server")
            issue(authority, "kube-apiserver", groups=["system:masters"]).save(pki, "to-kubelets")
            issue(authority, "service-accounts").save(pki, "service-accounts")
            authority.save(pki, "ca")  # Its presence means that all exist.

    def _etcd_flags(self) -> list[str]:
        return [
            "--data-dir=etcd",
            f"--listen-client-urls={_ETCD_URL}",
            f"--advertise-client-urls={_ETCD_URL}",
            f"--listen-peer-urls={_ETCD_PEER_URL}",
            f"--initial-advertise-peer-urls={_ETCD_PEER_URL}",
            f"--initial-cluster=default={_ETCD_PEER_URL}",
            "--logger=zap",
            "--log-level=warn",
            # A lone member need not wait long to elect itself.
            "--heartbeat-interval=20",
            "--election-timeout=200",
        ]

    def _api_server_flags(self) -> list[str]:
        return [
            f"--etcd-servers={_ETCD_URL}",
            f"--secure-port={self._port}",
            f"--service-cluster-ip-range={SERVICES}",
            "--tls-cert-file=pki/server.crt",
            "--tls-private-key-file=pki/server.key",
            "--client-ca-file=pki/ca.crt",
            "--anonymous-auth=false",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=pki/service-accounts.key",
            "--service-account-signing-key-file=pki/service-accounts.key",
            # Streaming lists need progress requests, which etcd 3.4.16 lacks.
            "--feature-gates=WatchList=false",
            "--shutdown-watch-termination-grace-period=1s",
        ]

    async def _etcd_listens(self) -> bool:
        return (self._folder / _ETCD_URL.removeprefix("unix://")).exists()

    async def _serves(self, client: Client, path: str = "/readyz") -> bool:
        try:
            return await accepts(self._port) and bool(await client.transport.request("GET", path))
        except KubeError:
            return False
