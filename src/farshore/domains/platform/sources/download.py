"""Downloads a repo's archive, or a file that a kustomization names, over HTTP."""

import ssl
from functools import partial
from pathlib import Path

from yarl import URL

from farshore.domains.platform.failures import FetchFailed, SourceRefused
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import check_url
from farshore.domains.platform.sources.login import Login
from farshore.fetch.http import Fetcher, FetchError, TooLarge


async def download(url: URL, login: Login, path: Path, settings: PlatformSettings) -> None:
    try:
        tls = ssl.create_default_context(cadata=login.authority) if login.authority else True
    except (ssl.SSLError, TypeError, ValueError):
        raise FetchFailed("the Secret's ca.crt is not a PEM certificate") from None
    headers = {"Authorization": header} if (header := login.header_for(url)) else {}
    async with Fetcher(
        partial(check_url, settings=settings),
        allow_link_local=bool(settings.allow_source),
        use_proxy=True,
        decompress=False,
        tls=tls,
        seconds=300,
    ) as fetcher:
        try:
            with path.open("wb") as file:
                await fetcher.download(url.with_user(None), file, settings.max_source_size, headers)
        except TooLarge as error:
            raise SourceRefused(f"{error} (--max-source-size)") from None
        except FetchError as error:
            raise FetchFailed(str(error)) from None
