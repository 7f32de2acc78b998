"""The local nodes' StorageClass: each claim gets a folder of the host, which goes when it does.

Run as a program, in the cluster's folder. Kubernetes has a provisioner of this sort, but it writes
to /tmp, and makes folders that only root can use.
"""

import asyncio
import shutil
import sys
from pathlib import Path

from farshore.kube.client import Client
from farshore.kube.config import read_kubeconfig
from farshore.kube.errors import KubeError
from farshore.kube.kinds import CLAIM, VOLUME
from farshore.kube.objects import Key, Kind, Manifest, Model, Object
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.plan import Create, Delete

PROVISIONER = (sys.executable, "-P", "-m", __name__)

_NAME = "farshore.local/folder"
_MADE_BY = "pv.kubernetes.io/provisioned-by"
_ASKED_OF = "volume.kubernetes.io/storage-provisioner"
_CLASS = Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", Object, namespaced=False)


class _Resources(Model, frozen=True):
    requests: dict[str, str]


class _ClaimSpec(Model, frozen=True):
    access_modes: tuple[str, ...]
    resources: _Resources
    storage_class_name: str = ""
    volume_name: str = ""


class _Claim(Object, frozen=True):
    spec: _ClaimSpec


class _VolumeSpec(Model, frozen=True):
    persistent_volume_reclaim_policy: str = ""


class _VolumeStatus(Model, frozen=True):
    phase: str = ""


class _Volume(Object, frozen=True):
    spec: _VolumeSpec
    status: _VolumeStatus = _VolumeStatus()


_CLAIM = CLAIM.read_as(_Claim)
_VOLUME = VOLUME.read_as(_Volume)


async def publish_class(client: Client) -> None:
    metadata = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    manifest = _CLASS.manifest(Key("", "local"), metadata=metadata, provisioner=_NAME)
    await client.apply(_CLASS, manifest)


async def _serve(kubeconfig: Path, folder: Path) -> None:
    async with Client(read_kubeconfig([kubeconfig])) as client, spawning() as spawn:
        cluster, changed = Cluster(client, spawn), asyncio.Event()
        for cache in (cluster.cache(_CLAIM), cluster.cache(_VOLUME)):
            cache.changes.subscribe(lambda change: changed.set())
            await cache.filled.wait()
        while True:
            changed.clear()
            try:
                await _provide(cluster, folder)
                await _reclaim(cluster, folder)
                await changed.wait()
            except KubeError as error:
                print(error, file=sys.stderr)
                await asyncio.sleep(1)


async def _provide(cluster: Cluster, folder: Path) -> None:
    for claim in cluster.cache(_CLAIM):
        path = folder / f"pvc-{claim.uid}"
        is_served = claim.spec.volume_name or cluster.cache(_VOLUME).get(Key("", path.name))
        if claim.metadata.annotations.get(_ASKED_OF) == _NAME and not is_served:
            path.mkdir(parents=True, exist_ok=True)
            path.chmod(0o777)  # A kubelet applies no fsGroup to a folder of the host.
            await cluster.create(Create(_VOLUME, _volume_for(claim, path)))


async def _reclaim(cluster: Cluster, folder: Path) -> None:
    for volume in cluster.cache(_VOLUME):
        state = volume.status.phase, volume.spec.persistent_volume_reclaim_policy
        is_ours = volume.metadata.annotations.get(_MADE_BY) == _NAME
        if is_ours and state == ("Released", "Delete") and not volume.deleting:
            await asyncio.to_thread(shutil.rmtree, folder / volume.name, ignore_errors=True)
            await cluster.delete(Delete(_VOLUME, volume))


def _volume_for(claim: _Claim, path: Path) -> Manifest:
    spec = {
        "accessModes": claim.spec.access_modes,
        "capacity": claim.spec.resources.requests,
        "claimRef": {**claim.key._asdict(), "uid": claim.uid},
        "hostPath": {"path": str(path), "type": "Directory"},
        "persistentVolumeReclaimPolicy": "Delete",
        "storageClassName": claim.spec.storage_class_name,
    }
    metadata = {"annotations": {_MADE_BY: _NAME}}
    return _VOLUME.manifest(Key("", path.name), metadata=metadata, spec=spec)


if __name__ == "__main__":
    asyncio.run(_serve(Path("kubeconfig").absolute(), Path("volumes").absolute()))
