"""The claim that keeps the model. Nobody owns it, so it outlives the resource."""

from pathlib import PurePosixPath

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.api.spec import Bucket, Storage
from farshore.domains.federation.plans.effects import Provide
from farshore.formats.units import parse_quantity
from farshore.kube.kinds import CLAIM, VOLUME
from farshore.kube.objects import Key, Manifest
from farshore.runtime.plan import THEN, Effect, InvalidSpec

_FIELD = "spec.server.storage"


def check_storage(storage: Storage) -> None:
    if storage.type not in ("PersistentVolumeClaim", "S3Bucket"):
        raise InvalidSpec(
            f"{_FIELD}.type must be PersistentVolumeClaim or S3Bucket, not {storage.type!r}"
        )
    if not storage.name:
        raise InvalidSpec(f"{_FIELD}.name must be set")
    if not storage.path.startswith("/") or folder_of(storage) == "/":
        raise InvalidSpec(f"{_FIELD}.path must be an absolute path in a folder of its own")
    if storage.type == "S3Bucket" and not (storage.s3 and storage.s3.bucket_name):
        raise InvalidSpec(f"{_FIELD}.s3.bucketName must be set for an S3Bucket")


def file_of(storage: Storage) -> str:
    """Return the file that the path names, if it names one."""
    name = PurePosixPath(storage.path).name
    return name if "." in name else ""


def folder_of(storage: Storage) -> str:
    path = PurePosixPath(storage.path)
    return str(path.parent if file_of(storage) else path)


def provide_claim(
    learning: FederatedLearning, storage: Storage, metadata: Manifest
) -> list[Effect]:
    try:
        parse_quantity(storage.size)
    except ValueError:
        message = f"{_FIELD}.size must be a quantity such as 2Gi, unless the claim exists"
        raise InvalidSpec(message) from None
    key = Key(learning.namespace, storage.name)
    spec = claim_spec(storage.size)
    if storage.type != "S3Bucket" or storage.s3 is None:
        return [Provide(CLAIM, CLAIM.manifest(key, metadata=metadata, spec=spec))]
    # Volumes have no namespace, and the driver mounts all that share a handle as one.
    name = f"{storage.name}-pv-{learning.uid[:8]}"
    static = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    volume = static | {"capacity": {"storage": storage.size}, "claimRef": key._asdict()}
    bound = spec | static | {"volumeName": name}
    return [
        Provide(VOLUME, VOLUME.manifest(Key("", name), spec=volume | _mounting(storage.s3, name))),
        THEN,
        Provide(CLAIM, CLAIM.manifest(key, metadata=metadata, spec=bound)),
    ]


def claim_spec(size: str) -> Manifest:
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}


def _mounting(bucket: Bucket, handle: str) -> Manifest:
    options = {"region": bucket.region, "prefix": bucket.prefix}
    return {
        "mountOptions": [f"{name} {value}" for name, value in options.items() if value],
        "csi": {
            "driver": "s3.csi.aws.com",
            "volumeHandle": handle,
            "volumeAttributes": {"bucketName": bucket.bucket_name},
        },
    }
