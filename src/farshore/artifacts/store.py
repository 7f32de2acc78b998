"""The payload store. Format 1 keeps each payload at `v1/NAMESPACE/OWNER/DIGEST`."""

import asyncio
import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from farshore.artifacts.refs import RETAINED, SCHEME, Ref, digest_of
from farshore.core.errors import FarshoreError, shorten
from farshore.core.folders import private_folder

CLUSTER_STAMP = "v1-cluster"
_ROOT = "v1"
_SIGNING_KEY = "v1-signing-key"

# With none of these, the S3 client would go looking for a cloud's metadata service unasked.
_S3_CREDENTIALS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
)


class StoreError(FarshoreError):
    pass


class Missing(StoreError):
    """The payload isn't there, or is damaged. Trying again won't help."""


@dataclass(frozen=True)
class Entry:
    namespace: str
    ref: Ref
    written: datetime


class Store:
    def __init__(self, location: str, cluster: str = "") -> None:
        """Describe a store in a folder, or at `s3://BUCKET/PREFIX` with the AWS_* variables.

        Nothing is opened yet. `cluster` identifies the cluster that uses the store.
        """
        self._cluster = cluster.encode()
        self._is_stamped = False
        self._location = location.removeprefix("file://")
        self._is_s3 = location.startswith("s3://")
        if "://" in self._location and not self._is_s3:
            raise FarshoreError("the payload store must be a folder or s3://BUCKET/PREFIX")
        if self._is_s3 and not any(map(os.environ.get, _S3_CREDENTIALS)):
            raise FarshoreError(f"an S3 payload store needs one of {', '.join(_S3_CREDENTIALS)}")

    async def put(self, namespace: str, owner: str, content: bytes) -> Ref:
        if not self._is_stamped:
            await self.is_ours()
        ref = Ref(owner, await asyncio.to_thread(digest_of, content))
        with _explained(ref):
            await obstore.put_async(self._backend, _path(namespace, ref), content)
            if not self._is_s3:
                await asyncio.to_thread(self._flush, _path(namespace, ref))
        return ref

    async def retain(self, namespace: str, ref: Ref, owner: str = RETAINED) -> Ref:
        """Copy a payload to where the collector leaves it alone."""
        return await self.put(namespace, owner, await self.get(namespace, ref))

    async def get(self, namespace: str, ref: Ref) -> bytes:
        with _explained(ref):
            reply = await obstore.get_async(self._backend, _path(namespace, ref))
            content = (await reply.bytes_async()).to_bytes()
        if await asyncio.to_thread(digest_of, content) != ref.digest:
            raise Missing(f"{ref} is damaged in the payload store")
        return content

    async def part(self, namespace: str, ref: Ref, start: int, length: int) -> bytes:
        """Read part of a payload. The caller must check the digest of the whole."""
        with _explained(ref):
            path = _path(namespace, ref)
            found = await obstore.get_range_async(self._backend, path, start=start, length=length)
        return found.to_bytes()

    async def size(self, namespace: str, ref: Ref) -> int:
        with _explained(ref):
            return (await obstore.head_async(self._backend, _path(namespace, ref)))["size"]

    async def delete(self, namespace: str, ref: Ref) -> None:
        with suppress(Missing), _explained(ref):
            await obstore.delete_async(self._backend, _path(namespace, ref))

    async def entries(self, namespace: str = "") -> list[Entry]:
        """List the payloads of one namespace, or of all."""
        if not self._is_s3 and not Path(self._location).exists():
            return []
        with _explained("the list"):
            listed = await obstore.list(self._backend, f"{_ROOT}/{namespace}").collect_async()
        found = []
        for item in listed:
            _, scope, rest = [*item["path"].split("/", 2), "", ""][:3]
            if ref := Ref.parse(SCHEME + rest.replace("/sha256-", "/sha256:")):
                found.append(Entry(scope, ref, item["last_modified"]))
        return found

    async def signing_key(self) -> bytes:
        """Return the secret that all replicas share. It is created on first use."""
        return await self._once(_SIGNING_KEY, secrets.token_bytes(32))

    async def is_ours(self) -> bool:
        """Whether this cluster was the first to use the store."""
        first = await self._once(CLUSTER_STAMP, self._cluster)
        self._is_stamped = True
        return first == self._cluster

    def _flush(self, path: str) -> None:
        """Flush a file and its folders to disk, so that they outlast a power cut as status does."""
        for each in (Path(path), *Path(path).parents):
            descriptor = os.open(Path(self._location, each), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            except OSError as error:
                if error.errno != errno.EINVAL:  # Some network file systems cannot flush a folder.
                    raise
            finally:
                os.close(descriptor)

    async def _once(self, path: str, content: bytes) -> bytes:
        with _explained(path):
            if not (self._is_s3 or Path(self._location).exists()):
                private_folder(Path(self._location))
            try:
                reply = await obstore.get_async(self._backend, path)
            except FileNotFoundError:
                with suppress(AlreadyExistsError):
                    await obstore.put_async(self._backend, path, content, mode="create")
                reply = await obstore.get_async(self._backend, path)
            return (await reply.bytes_async()).to_bytes()

    @cached_property
    def _backend(self) -> LocalStore | S3Store:
        if not self._is_s3:
            # If the folder is missing, a read fails as it would for a missing file.
            return LocalStore(Path(self._location).resolve(strict=True), automatic_cleanup=True)
        endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        return S3Store.from_url(
            self._location,
            client_options={"allow_http": endpoint.startswith("http://")},
            retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=30)},
        )


def _path(namespace: str, ref: Ref) -> str:
    return f"{_ROOT}/{namespace}/{ref.owner}/{ref.digest.replace(':', '-')}"


@contextmanager
def _explained(what: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Missing(f"{what} is not in the payload store") from None
    except (BaseError, OSError) as error:
        cause = shorten(str(error).partition("\n")[0], 400)
        raise StoreError(f"the payload store failed on {what}: {cause}") from None
