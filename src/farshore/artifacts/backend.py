"""The folder or S3 bucket under the payload store."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from farshore.artifacts.errors import Missing, StoreError
from farshore.core.content import OnDisk
from farshore.core.errors import FarshoreError, shorten
from farshore.core.folders import cache_folder, flush, locked, private_folder

UNFINISHED = "v1-unfinished"

# With none of these, the S3 client would go looking for a cloud's metadata service unasked.
_S3_CREDENTIALS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
)


class Backend:
    def __init__(self, location: str) -> None:
        self.is_s3 = location.startswith("s3://")
        self._location = location.removeprefix("file://")
        if "://" in self._location and not self.is_s3:
            raise FarshoreError("the payload store must be a folder or s3://BUCKET/PREFIX")
        if self.is_s3 and not any(map(os.environ.get, _S3_CREDENTIALS)):
            raise FarshoreError(f"an S3 payload store needs one of {', '.join(_S3_CREDENTIALS)}")

    @cached_property
    def client(self) -> LocalStore | S3Store:
        if not self.is_s3:
            # If the folder is missing, a read fails as it would for a missing file.
            return LocalStore(Path(self._location).resolve(strict=True), automatic_cleanup=True)
        endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        return S3Store.from_url(
            self._location,
            client_options={"allow_http": endpoint.startswith("http://")},
            retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=30)},
        )

    @property
    def exists(self) -> bool:
        return self.is_s3 or Path(self._location).exists()

    @property
    def scratch(self) -> Path:
        """Return the folder for unfinished files. From there, a local store only renames them."""
        return (cache_folder() if self.is_s3 else Path(self._location)) / UNFINISHED

    async def get(self, path: str) -> bytes:
        reply = await obstore.get_async(self.client, path)
        return (await reply.bytes_async()).to_bytes()

    async def put(self, path: str, content: bytes) -> None:
        await obstore.put_async(self.client, path, content)
        await self._flush(path)

    async def move_in(self, file: Path, path: str) -> None:
        if self.is_s3:
            await obstore.put_async(self.client, path, file, max_concurrency=2)
            file.unlink()
        else:
            await asyncio.to_thread(os.makedirs, Path(self._location, path).parent, exist_ok=True)
            await asyncio.to_thread(flush, file)
            file.replace(Path(self._location, path))
            await self._flush(path)

    async def copy(self, source: str, path: str) -> None:
        try:
            await obstore.copy_async(self.client, source, path)
        except (BaseError, OSError):
            if self.is_s3:
                raise
            # In a folder, that makes a hard link. Azure Files and some other volumes have none.
            await obstore.put_async(self.client, path, Path(self._location, source))
        await self._flush(path)

    async def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            await obstore.delete_async(self.client, path)

    async def once(self, path: str, content: bytes) -> bytes:
        """Write a file unless it is there, and return what it then holds."""
        with explained(path):
            if not self.exists:
                private_folder(Path(self._location))
            with suppress(FileNotFoundError):
                return await self.get(path)
            with suppress(AlreadyExistsError):
                await self._create(path, content)
            return await self.get(path)

    async def _create(self, path: str, content: bytes) -> None:
        try:
            await obstore.put_async(self.client, path, content, mode="create")
        except (BaseError, OSError) as error:
            if self.is_s3 or isinstance(error, AlreadyExistsError):
                raise
            # In a folder, that needs a hard link. Where there are none, a lock keeps others out.
            async with locked(private_folder(self.scratch) / "create.lock"):
                if not Path(self._location, path).exists():
                    await self.put(path, content)

    async def presign(self, method: Literal["GET", "PUT"], path: str, lifetime: timedelta) -> str:
        assert isinstance(self.client, S3Store)
        with explained("signing an address"):
            return await obstore.sign_async(self.client, method, path, lifetime)

    def read(self, path: str, offset: int, length: int) -> bytes:
        """Read part of a file. This blocks."""
        if not self.is_s3:
            return OnDisk(Path(self._location, path)).read(offset, length)
        return obstore.get_range(self.client, path, start=offset, length=length).to_bytes()

    async def _flush(self, path: str) -> None:
        """Flush a file and its folders to disk, so that they outlast a power cut as status does."""
        if not self.is_s3:
            paths = [Path(self._location, each) for each in (Path(path), *Path(path).parents)]
            await asyncio.to_thread(flush, *paths)


@contextmanager
def explained(what: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Missing(f"{what} is not in the payload store") from None
    except (BaseError, OSError) as error:
        cause = shorten(str(error).partition("\n")[0], 400)
        raise StoreError(f"the payload store failed on {what}: {cause}") from None
