"""Payloads that share bytes, and uploads that are still arriving."""

import asyncio
import hmac
import os
import shutil
from datetime import timedelta
from random import Random
from types import SimpleNamespace

import obstore
import pytest
from obstore.exceptions import GenericError

from farshore.artifacts.collector import Collector
from farshore.artifacts.errors import Missing, WrongDigest
from farshore.artifacts.extents import Match
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store, is_signature
from farshore.artifacts.uploads import TooLarge, Uploads
from farshore.core.content import digest_of
from farshore.core.partial import NoRoom, PartialFile

BASE = Random(0).randbytes(100_000)


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path))


async def changed(store, old, offset, data):
    """Store a copy of a payload that has other bytes in one place."""
    content = bytearray(await store.get("ns", old))
    content[offset : (end := offset + len(data))] = data
    (file := await store.scratch() / "draft").write_bytes(content)
    matches = [Match(0, 0, offset), Match(end, end, len(content) - end)]
    ref = await store.put_sharing("ns", "job", file, await store.open("ns", old), matches)
    assert await store.get("ns", ref) == content
    return ref


async def sweep(store, *named):
    collector = Collector(store, Uploads(store), "", set)
    collector._holders.append([SimpleNamespace(namespace="ns", uid="job", payloads=named)])
    await collector.sweep()


async def test_shared_bytes_live_as_long_as_any_payload_that_needs_them(
    store, tmp_path, monkeypatch
):
    monkeypatch.setattr("farshore.artifacts.collector._TOO_YOUNG", timedelta())
    first = await store.put("ns", "job", BASE)
    second = await changed(store, first, 50_000, b"second" * 1000)
    third = await changed(store, second, 20_000, b"third")
    expected = await store.get("ns", third)

    await sweep(store, str(third))
    assert await Store(str(tmp_path)).get("ns", third) == expected
    assert not await store.has("ns", second)
    kept = await store.retain("ns", third)
    await sweep(store)
    assert await Store(str(tmp_path)).get("ns", kept) == expected
    await store.delete("ns", kept)
    await sweep(store)
    assert await store.entries() == []


async def test_damage_to_a_shared_source_is_found(store, tmp_path):
    first = await store.put("ns", "job", BASE)
    second = await changed(store, first, 10_000, b"new")
    (path,) = tmp_path.rglob(first.digest.replace(":", "-"))
    path.write_bytes(b"?" + BASE[1:])
    with pytest.raises(Missing, match="damaged"):
        await store.verify(await store.open("ns", second))


async def test_an_upload_goes_on_in_another_process_and_must_have_its_digest(store, tmp_path):
    ref = Ref("task", digest_of(BASE))
    async with Uploads(store).resume("ns", ref, len(BASE)) as upload:
        await upload.write(0, BASE[:60_000])
    async with Uploads(Store(str(tmp_path))).resume("ns", ref, len(BASE)) as upload:
        assert upload.received == 60_000
        with pytest.raises(TooLarge):
            await upload.write(60_000, bytes(40_001))
        await upload.write(60_000, bytes(40_000))
        with pytest.raises(WrongDigest):
            await upload.finish()
        assert not await store.has("ns", ref)
        await upload.write(upload.received, BASE)
        await upload.finish()
    assert await store.get("ns", ref) == BASE


async def test_uploads_that_cannot_fit_are_refused_before_they_start(store, monkeypatch):
    uploads, one, other = Uploads(store), *(Ref("task", digest_of(each)) for each in (b"1", b"2"))
    with pytest.raises(TooLarge, match="limit of 4 GiB"):
        await uploads.resume("ns", one, 4 * 2**30 + 1).__aenter__()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=3 * 2**20))
    async with uploads.resume("ns", one, 2 * 2**20):
        with pytest.raises(NoRoom, match=r"needs 2 MiB in .* only 1 MiB free"):
            await uploads.resume("ns", other, 2 * 2**20).__aenter__()


async def test_unfinished_uploads_go_with_their_owner_or_after_an_hour(store):
    for owner, content in [("job", b"fresh"), ("job", b"stale"), ("gone", b"orphan")]:
        async with Uploads(store).resume("ns", Ref(owner, digest_of(content)), 99) as upload:
            await upload.write(0, content)
        age = 3700 if content == b"stale" else 10
        os.utime(upload.file.path, (0, upload.file.path.stat().st_mtime - age))
    await sweep(store)
    assert [each.read_bytes() for each in (await store.scratch()).iterdir()] == [b"fresh"]


def test_a_partial_file_that_another_process_has_replaced_is_not_continued(tmp_path):
    file = PartialFile(tmp_path / "part")
    file.write(0, b"first")
    file.path.write_bytes(b"f")
    with pytest.raises(OSError, match="was changed"):
        file.write(5, b"second")


async def test_a_folder_without_hard_links_works(tmp_path, monkeypatch):
    put = obstore.put_async

    async def link(*arguments):
        raise GenericError("Operation not supported (os error 95)")

    async def put_or_link(*arguments, mode=None):
        await (link() if mode == "create" else put(*arguments))

    monkeypatch.setattr(obstore, "put_async", put_or_link)
    monkeypatch.setattr(obstore, "copy_async", link)
    stores = [Store(str(tmp_path)) for _ in range(3)]
    assert len(set(await asyncio.gather(*(each.signing_key() for each in stores)))) == 1
    kept = await stores[0].retain("ns", await stores[0].put("ns", "job", BASE))
    assert await stores[0].get("ns", kept) == BASE


async def test_signatures_keep_their_values_so_that_running_tasks_outlive_an_upgrade(tmp_path):
    (tmp_path / "v1-signing-key").write_bytes(b"key")
    store, derived = Store(str(tmp_path)), hmac.digest(b"key", b"claims", "sha256")
    assert await store.sign("ns/job") == hmac.new(b"key", b"ns/job", "sha256").hexdigest()
    claims = await store.sign("uid", purpose="claims")
    assert claims == hmac.new(derived, b"uid", "sha256").hexdigest()
    assert is_signature(claims, claims)
    assert not is_signature("\udcff" + claims[1:], claims)
