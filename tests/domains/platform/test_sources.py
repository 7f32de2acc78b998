"""Archives, git repositories and local paths, from servers on loopback."""

import hashlib
import os
import ssl
import tarfile
from pathlib import Path

import pytest
from yarl import URL

from farshore.domains.platform.failures import FetchFailed, SourceRefused
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import (
    Archive,
    Git,
    Local,
    check_url,
    parse_address,
)
from farshore.domains.platform.sources.login import Login
from farshore.domains.platform.sources.store import Store
from farshore.host.certificates import issue, new_authority
from tests.domains.platform.repos import Server, archive, commit, files_in, write

pytestmark = pytest.mark.usefixtures("own_cache")

FILES = {"app/a.yaml": b"a", "b.yaml": b"b"}
ALICE = Login.from_secret("s", {"username": b"alice", "password": b"hunter2\n"})


async def fetch(uri, checksum="", login=None, namespace="ns", **settings):
    store = Store(namespace, PlatformSettings(**settings))
    return await store.fetch(parse_address(uri), checksum, login or Login())


ADDRESSES = {
    "https://h.test/tarball/master": Archive(URL("https://h.test/tarball/master")),
    "git::https://h.test/a/b//c/d?ref=v1": Git(URL("https://h.test/a/b"), "v1", "c/d"),
    "https://h.test/a.git": Git(URL("https://h.test/a.git")),
    "github.com/org/repo/sub?ref=x/y": Git(URL("https://github.com/org/repo"), "x/y", "sub"),
    "file:///opt/a%20b": Local(Path("/opt/a b")),
    " /opt/manifests\n": Local(Path("/opt/manifests")),
}


@pytest.mark.parametrize("uri", ADDRESSES)
def test_upstreams_forms_of_address_are_understood(uri):
    assert parse_address(uri) == ADDRESSES[uri]


@pytest.mark.parametrize(
    "uri",
    [
        "s3::https://b/k",
        "git::ssh://u:pw@h/r",
        "git::ext::sh",
        "a/b",
        "",
        "http://[",
        "git::http://h/r?ref=--x",
    ],
)
def test_other_forms_are_refused_without_being_quoted(uri):
    with pytest.raises(SourceRefused) as refusal:
        parse_address(uri)
    assert "pw" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "https://h.test/organ/x",
        "https://h.test/org/../other",
        "https://h.test/org/%2e%2e%2fother",
        "https://h.test.evil.test/org/x",
        "https://h.test@evil.test/org/x",
        "https://h.test:444/org/x",
        "http://h.test/org/x",
    ],
)
def test_the_allow_list_is_not_fooled_by_look_alikes(url):
    settings = PlatformSettings(allow_source=("https://h.test/org",))
    check_url(URL("https://H.test:443/org/x"), settings)
    with pytest.raises(SourceRefused, match="not under any --allow-source"):
        check_url(URL(url), settings)


@pytest.mark.parametrize("top", ["repo-1.0/", "", "./", "./wrapped/"])
async def test_only_a_sole_top_directory_is_stripped(server, top):
    assert files_in((await fetch(server.publish(FILES, top=top))).root) == FILES


async def test_an_http_error_is_named_and_credentials_in_the_address_are_not(server):
    uri = server.url.replace("//", "//alice:hunter2@") + "/gone.tar.gz?token=hunter2"
    with pytest.raises(FetchFailed) as failure:
        await fetch(uri)
    assert str(failure.value) == f"{server.url}/gone.tar.gz answered HTTP 404"
    assert server.requests == [("/gone.tar.gz", ALICE.authorization)]


def link(name, target):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = tarfile.SYMTYPE, target
    return entry


BAD_ARCHIVES = {
    "holds no files": archive({}),
    "not a whole .tar.gz archive: Not a gzipped": b"<html>Sign in</html>",
    "not a whole .tar.gz archive: Compressed file ended": archive(FILES)[:-6],
    "entry 'a/../../x' leaves its root": archive({"a/../../x": "x"}, top=""),
    "entry '/x' leaves its root": archive({"/x": "x"}, top=""),
    "unpacks to more than 1 MiB": archive({"zeros": bytes(2**21)}),
    "is larger than the limit of 1 MiB": bytes(2**20 + 1),
}


@pytest.mark.parametrize("cause", BAD_ARCHIVES)
async def test_a_bad_archive_is_refused_and_leaves_nothing(server, own_cache, cause):
    server.files["/bad"] = BAD_ARCHIVES[cause]
    with pytest.raises((FetchFailed, SourceRefused), match=cause):
        await fetch(f"{server.url}/bad", max_source_size=2**20)
    assert files_in(own_cache) == {}


async def test_links_in_an_archive_are_dropped(server, tmp_path):
    uri = server.publish(FILES, entries=[link("repo-1.0/out", str(tmp_path))])
    assert sorted(os.listdir((await fetch(uri)).root)) == ["app", "b.yaml"]  # noqa: PTH208


async def test_a_checksum_is_checked_and_spares_its_own_namespace_the_next_fetch(server):
    uri = server.publish(FILES)
    checksum = f"sha256:{hashlib.sha256(server.files['/repo.tar.gz']).hexdigest()}"
    with pytest.raises(FetchFailed, match=f"its checksum is {checksum}, and not sha256:000"):
        await fetch(uri, "sha256:" + "0" * 64)
    assert (await fetch(uri, checksum)).revision == checksum

    server.files.clear()
    assert files_in((await fetch(uri, checksum)).root) == FILES
    with pytest.raises(FetchFailed, match="HTTP 404"):
        await fetch(uri, checksum, namespace="other")


async def test_a_tree_that_nobody_has_used_for_long_is_evicted(server):
    old = await fetch(server.publish(FILES))
    os.utime(old.root.parent, (0, 0))
    await fetch(server.publish({"c": "c"}))
    assert not old.root.exists()


async def test_a_redirect_is_checked_against_the_allow_list_and_gets_no_credentials(server):
    async with Server() as second:
        second.publish(FILES)
        server.redirects["/moved"] = f"{second.url}/repo.tar.gz"
        with pytest.raises(SourceRefused, match=f"{second.url}/repo.tar.gz is not under"):
            await fetch(f"{server.url}/moved", allow_source=(server.url,))
        assert second.requests == []

        await fetch(f"{server.url}/moved", login=ALICE, allow_source=(server.url, second.url))
        assert server.requests[-1] == ("/moved", ALICE.authorization)
        assert second.requests == [("/repo.tar.gz", None)]


async def test_https_is_verified_against_the_secrets_authority(tmp_path):
    authority = new_authority("test")
    issue(authority, "server", hosts=["127.0.0.1"]).save(tmp_path, "server")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.crt", tmp_path / "server.key")
    login = Login.from_secret("s", {"bearerToken": b"t0ken", "ca.crt": authority.certificate})
    commit(tmp_path / "r.git", FILES)
    async with Server(tmp_path, tls) as server:
        server.authorization = "Bearer t0ken"
        for uri in (server.publish(FILES), f"{server.url}/r.git"):
            with pytest.raises(FetchFailed, match="certificate"):
                await fetch(uri)
            assert files_in((await fetch(uri, login=login)).root) == FILES


async def test_git_gives_a_branch_or_a_commit_to_those_with_the_password(server, tmp_path):
    first = commit(tmp_path / "r.git", FILES)
    second = commit(tmp_path / "r.git", {"b.yaml": "new"})
    server.authorization = ALICE.authorization
    uri = f"git::{server.url}/r.git"

    with pytest.raises(FetchFailed, match="HTTP 401"):
        await fetch(uri)
    assert (await fetch(f"{uri}?ref=main", login=ALICE)).revision == f"sha1:{second}"
    assert files_in((await fetch(f"{uri}?ref={first}", f"sha1:{first}", ALICE)).root) == FILES
    with pytest.raises(FetchFailed, match="couldn't find remote ref nope"):
        await fetch(f"{uri}?ref=nope", login=ALICE)


async def test_git_gives_what_a_clone_would_have(server, tmp_path):
    files = {".gitattributes": "/a export-ignore\nb export-subst\n", "a/c": "c", "b": "$Format:%H$"}
    files = {name: text.encode() for name, text in files.items()}
    commit(tmp_path / "r.git", files)
    assert files_in((await fetch(f"{server.url}/r.git")).root) == files


async def test_git_follows_no_redirect_when_there_is_an_allow_list(server, tmp_path):
    commit(tmp_path / "r.git", FILES)
    async with Server(tmp_path) as second:
        server.redirects["/r.git"] = f"{second.url}/r.git"
        with pytest.raises(FetchFailed, match="302"):
            await fetch(f"{server.url}/r.git", allow_source=(server.url,))
        assert second.requests == []
        assert files_in((await fetch(f"{server.url}/r.git")).root) == FILES


async def test_local_paths_work_only_where_the_administrator_allows(tmp_path):
    allowed = write(tmp_path / "allowed", {"a.tar.gz": archive(FILES)})
    write(allowed / "tree", FILES)
    commit(allowed / "git", FILES)
    (allowed / "link").symlink_to(write(tmp_path / "private", FILES))

    for uri in (f"{allowed}/tree", f"file://{allowed}/a.tar.gz", f"git::file://{allowed}/git"):
        assert files_in((await fetch(uri, allow_local_source=(allowed,))).root) == FILES
        with pytest.raises(SourceRefused, match="--allow-local-source"):
            await fetch(uri)
    for uri in (f"file://{tmp_path}", f"{allowed}/../private", f"{allowed}/link"):
        with pytest.raises(SourceRefused, match="--allow-local-source"):
            await fetch(uri, allow_local_source=(allowed,))
