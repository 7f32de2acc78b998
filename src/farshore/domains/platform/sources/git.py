"""Fetches one commit of a git repository, as an archive."""

import os
import shutil
from pathlib import Path

from farshore.domains.platform.failures import FetchFailed, SourceRefused
from farshore.domains.platform.programs import LimitExceeded, Limits, ProgramFailed, run_program
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import Git
from farshore.domains.platform.sources.login import Login
from farshore.fetch.urls import shown

_INHERITED = ("PATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")


async def fetch_commit(
    address: Git, login: Login, archive: Path, settings: PlatformSettings
) -> str:
    """Write the commit's tree to `archive`, and return its id. Nothing is checked out."""
    git = shutil.which("git")
    if git is None:
        raise FetchFailed("git is not installed where the operator runs")
    folder = archive.parent
    env = _environment(address, login, folder, settings)
    # Allow twice the size of a source: once for the pack, and once for the archive.
    limits = Limits(disk=2 * settings.max_source_size)
    steps = [
        ["init", "--bare", "--quiet", "--template="],
        ["fetch", "--quiet", "--depth=1", "--no-tags", "--", shown(address.url), address.ref],
        ["update-ref", "refs/fetched", "FETCH_HEAD^{commit}"],
        ["archive", "--format=tar.gz", "--prefix=repo/", f"--output={archive}", "refs/fetched"],
    ]
    # The archive must hold what a clone would, whatever the repo's own attributes say.
    (folder / "git/info").mkdir(parents=True)
    (folder / "git/info/attributes").write_text("* -export-ignore -export-subst\n")
    try:
        for arguments in steps:
            await run_program([git, *arguments], env, folder, limits)
    except LimitExceeded as error:
        raise SourceRefused(f"{shown(address.url)}: {error}") from None
    except ProgramFailed as error:
        cause = " ".join(str(error).replace("fatal: ", "").split())
        if "terminal prompts disabled" in cause:
            cause = "the server wants other credentials (HTTP 401)"
        raise FetchFailed(f"cannot fetch {address.ref} of {shown(address.url)}: {cause}") from None
    return (folder / "git/refs/fetched").read_text().strip()


def _environment(
    address: Git, login: Login, folder: Path, settings: PlatformSettings
) -> dict[str, str]:
    """Pass git its settings as variables, since any user of the machine can read arguments."""
    config = {"protocol.allow": "never", f"protocol.{address.url.scheme}.allow": "always"}
    authorization = login.header_for(address.url)
    if authorization:
        config["http.extraHeader"] = f"Authorization: {authorization}"
    if authorization or settings.allow_source:
        config["http.followRedirects"] = "false"  # We could not check the new address.
    if login.authority:
        (folder / "ca.crt").write_text(login.authority)
        config["http.sslCAInfo"] = str(folder / "ca.crt")

    env = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    for index, (key, value) in enumerate(config.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env | {
        "HOME": str(folder),
        "GIT_DIR": str(folder / "git"),
        "GIT_CONFIG_COUNT": str(len(config)),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
