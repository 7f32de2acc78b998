"""What a repo's `uri` means, and whether the administrator allows it."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from yarl import URL

from farshore.domains.platform.failures import SourceRefused
from farshore.domains.platform.settings import PlatformSettings
from farshore.fetch.guard import refuse_link_local
from farshore.fetch.urls import is_web, read_url, shown

_FORGES = ("github.com/", "gitlab.com/", "bitbucket.org/")
_REF = re.compile(r"\w[\w./+@-]*")


@dataclass(frozen=True)
class Archive:
    url: URL


@dataclass(frozen=True)
class Git:
    url: URL
    ref: str = "HEAD"
    directory: str = ""


@dataclass(frozen=True)
class Local:
    path: Path


Address = Archive | Git | Local


def parse_address(uri: str) -> Address:
    uri = uri.strip()
    if uri.startswith(("git::", *_FORGES)):
        return parse_git(uri)
    if uri.startswith("/"):
        return Local(Path(uri))
    url = parse_url(uri)
    if url.scheme == "file":
        return Local(Path(url.path))
    return parse_git(uri) if re.search(r"\.git(//|/?$)", url.path) else Archive(url)


def is_remote(reference: str) -> bool:
    """Whether a kustomization means this as a URL."""
    return reference.startswith(("git::", "git@", *_FORGES)) or "://" in reference


def parse_git(uri: str) -> Git:
    """Parse the forms that go-getter and kustomize share: URL[//DIRECTORY][?ref=REF]."""
    uri = uri.removeprefix("git::")
    url = parse_url(f"https://{uri}" if uri.startswith(_FORGES) else uri)
    path, divided, directory = url.path.partition("//")
    if not divided and ".git/" in path:
        name, _, directory = path.partition(".git/")
        path = f"{name}.git"
    elif not divided and url.host in ("github.com", "bitbucket.org"):
        parts = path.split("/")
        path, directory = "/".join(parts[:3]), "/".join(parts[3:])
    ref = url.query.get("ref") or url.query.get("version") or "HEAD"
    if not _REF.fullmatch(ref):
        raise SourceRefused(f"{ref!r} is not the name of a branch, tag or commit")
    return Git(url.with_path(path), ref, directory)


def parse_url(text: str) -> URL:
    url = read_url(text)
    if "\0" not in url.path and (url.scheme == "file" or is_web(url)):
        return url
    # The address is not quoted, since it cannot be parsed to remove a password.
    raise SourceRefused(
        "the address is not an http(s) URL, git:: with one, or an absolute path "
        "(ssh, s3:: and gcs:: are not supported)"
    )


def check_url(url: URL, settings: PlatformSettings) -> None:
    if not is_web(url):
        raise SourceRefused(f"{shown(url) or 'a redirect'} is not an http or https address")
    if not settings.allow_source:
        refuse_link_local(url.host or "")
    elif not any(_under(url, URL(each)) for each in settings.allow_source):
        raise SourceRefused(f"{shown(url)} is not under any --allow-source")


def check_path(path: Path, settings: PlatformSettings) -> Path:
    """Return the path with its links followed, or raise if it is not allowed."""
    if "\0" not in str(path):
        real = path.resolve()
        if any(real.is_relative_to(root.resolve()) for root in settings.allow_local_source):
            return real
    raise SourceRefused(f"{path} is not under any --allow-local-source")


def _under(url: URL, prefix: URL) -> bool:
    # A server may decode once more than we do, or take a backslash for a slash.
    climbs = ".." in re.split(r"[/\\;]", unquote(url.path))
    same_server = (url.scheme, url.host, url.port) == (prefix.scheme, prefix.host, prefix.port)
    return same_server and not climbs and f"{url.path}/".startswith(prefix.path.rstrip("/") + "/")
