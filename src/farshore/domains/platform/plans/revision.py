"""A revision is all that one build gave. It is kept in Secrets, so repair never has to fetch."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import msgspec

from farshore.core.content import digest_of
from farshore.domains.platform.api import GROUP, KFDEF, KfDef
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Manifest, Model

REVISION_LABEL = f"{GROUP}/revision"
PART = "part"
_PART_SIZE = 900 * 1024
_LARGEST = 512 * 2**20


class Built(Model, frozen=True):
    """The built objects of one application."""

    name: str
    manifests: tuple[Manifest, ...]
    warnings: tuple[str, ...] = ()


class _Stored(Model, frozen=True):
    version: int
    applications: tuple[Built, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Revision:
    digest: str
    applications: Sequence[Built]
    digests: Sequence[Sequence[str]]
    """The digest of each manifest of each application."""
    parts: Sequence[bytes]

    @classmethod
    def of(cls, applications: Sequence[Built]) -> Self:
        content = msgspec.json.encode(_Stored(1, tuple(applications)))
        packed = zlib.compress(content)
        return cls(
            digest_of(content),
            applications,
            [[digest_of(msgspec.json.encode(m)) for m in each.manifests] for each in applications],
            [packed[start : start + _PART_SIZE] for start in range(0, len(packed), _PART_SIZE)],
        )

    @classmethod
    def restored(cls, digest: str, parts: Sequence[bytes]) -> Self | None:
        """Rebuild a revision from its parts. Return None unless they match the digest."""
        try:
            content = zlib.decompressobj().decompress(b"".join(parts), _LARGEST)
        except zlib.error:
            return None
        if digest_of(content) != digest:
            return None
        return cls.of(msgspec.json.decode(content, type=_Stored).applications)

    def secrets(self, kfdef: KfDef) -> list[Manifest]:
        metadata = {
            "labels": {REVISION_LABEL: short(self.digest)},
            "ownerReferences": [KFDEF.owner_reference(kfdef)],
        }
        return [
            SECRET.manifest(
                secret_key(kfdef, self.digest, index),
                metadata=metadata,
                type=REVISION_LABEL,
                immutable=True,
                data={PART: part},
            )
            for index, part in enumerate(self.parts)
        ]


def secret_key(kfdef: KfDef, digest: str, index: int) -> Key:
    return Key(kfdef.namespace, f"kfdef-{kfdef.uid}-{short(digest)}-{index}")


def short(digest: str) -> str:
    return digest.removeprefix("sha256:")[:12]
