"""An app as one signed file.

Its first line is JSON with the format, the signer's public key and an Ed25519 signature. The rest,
which the signature covers, is a zip of the app's files and of `.farshore.json`, which describes it.
"""

import base64
import io
import re
import shutil
import stat
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, Self

import msgspec

from farshore.core.content import digest_of, format_size
from farshore.core.errors import FarshoreError, require_extra, shorten
from farshore.core.folders import private_folder

LARGEST_APP = 10 * 2**20
MOST_FILES = 2000
LARGEST_BUNDLE = LARGEST_APP + 2**20
TRUSTED = re.compile(r"ed25519:[0-9a-f]{64}|sha256:[0-9a-f]{64}")
"""What an owner can trust: a signer's public key, or one bundle's digest."""

_DESCRIPTION = ".farshore.json"
_SIGNED_PREFIX = b"farshore app 1\0"


class BadBundle(FarshoreError):
    """A bundle must not be run."""


class Flower(msgspec.Struct, frozen=True):
    server: str
    client: str
    """The apps, as MODULE:ATTRIBUTE."""
    config: dict[str, bool | int | float | str]
    """The run's settings, flattened with dots."""


class Description(msgspec.Struct, frozen=True, omit_defaults=True):
    trainer: str = ""
    """MODULE:FUNCTION, unless this is a Flower app."""
    flower: Flower | None = None
    dependencies: tuple[str, ...] = ()


class _Header(msgspec.Struct):
    format: Literal[1]
    key: str
    signature: bytes


@dataclass(frozen=True)
class Bundle:
    """A bundle whose signature and paths have been checked."""

    digest: str
    key: str
    description: Description
    files: Mapping[str, bytes]

    @classmethod
    def read(cls, content: bytes, trusted: Collection[str] | None = None) -> Self:
        """Check a bundle. If `trusted` is given, that must hold its key or its digest."""
        line, _, archive = content.partition(b"\n")
        key, digest = _signer(line, archive), digest_of(content)
        if trusted is not None and key not in trusted and digest not in trusted:
            raise BadBundle(
                "its owner does not trust the app. To trust all of its signer's, restart the "
                f"agent with --trust={key}; or for this one alone, with --trust={digest}"
            )
        try:
            files = _files(archive)
            description = msgspec.json.decode(files.pop(_DESCRIPTION), type=Description)
        except (zipfile.BadZipFile, KeyError, msgspec.DecodeError) as error:
            raise BadBundle(f"the app is not a valid bundle: {shorten(str(error), 200)}") from None
        return cls(digest, key, description, files)

    def unpack(self, folder: Path) -> None:
        """Replace a folder with the app's files."""
        shutil.rmtree(folder, ignore_errors=True)
        private_folder(folder)
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def archive_of(files: Mapping[str, bytes], description: Description) -> bytes:
    """The same files always give the same bytes, since nothing is dated or compressed."""
    buffer, everything = io.BytesIO(), {**files, _DESCRIPTION: msgspec.json.encode(description)}
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(everything):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, everything[name])
    return buffer.getvalue()


def signed(archive: bytes, private_key: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    signature = Ed25519PrivateKey.from_private_bytes(private_key).sign(_SIGNED_PREFIX + archive)
    return msgspec.json.encode(_Header(1, public_key(private_key), signature)) + b"\n" + archive


def public_key(private_key: bytes) -> str:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(private_key).public_key()
    return f"ed25519:{key.public_bytes_raw().hex()}"


def _signer(line: bytes, archive: bytes) -> str:
    require_extra("apps", "cryptography", "packaging")
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        header = msgspec.json.decode(line, type=_Header)
        raw = base64.b16decode(header.key.removeprefix("ed25519:"), casefold=True)
        Ed25519PublicKey.from_public_bytes(raw).verify(header.signature, _SIGNED_PREFIX + archive)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise BadBundle("the app is not a signed bundle of format 1") from None
    except InvalidSignature:
        raise BadBundle("the app was altered after it was signed") from None
    return f"ed25519:{raw.hex()}"


def _files(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        if len(entries) > MOST_FILES + 1 or sum(e.file_size for e in entries) > LARGEST_BUNDLE:
            raise BadBundle(f"the app has over {MOST_FILES} files or {format_size(LARGEST_APP)}")
        for each in entries:
            path, shown = PurePosixPath(each.filename), shorten(ascii(each.filename), 120)
            if path.is_absolute() or ".." in path.parts or str(path) != each.filename:
                raise BadBundle(f"the app has a path that leads outside it: {shown}")
            if (
                not stat.S_ISREG(each.external_attr >> 16)
                or each.compress_type
                or each.flag_bits & 1
            ):
                raise BadBundle(
                    f"the app has a link, or another entry that is no plain file: {shown}"
                )
        return {each.filename: archive.read(each) for each in entries}
