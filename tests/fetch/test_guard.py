"""The guards on tenants' addresses. Nothing here makes a request."""

import aiohttp
import pytest
from yarl import URL

from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import check_url
from farshore.fetch.guard import GuardedResolver, LinkLocal, refuse_link_local

SPELLINGS = ["169.254.0.1", "fe80::1", "::ffff:169.254.0.1", "2851995649", "0251.0376.0.1"]


@pytest.mark.parametrize("host", SPELLINGS)
def test_a_link_local_address_is_refused_in_any_spelling(host):
    with pytest.raises(LinkLocal, match="link-local"):
        refuse_link_local(host)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "h.test", "", "\0", "ü.test"])
def test_any_other_host_passes(host):
    assert refuse_link_local(host) is None


async def test_a_name_that_leads_there_is_refused(monkeypatch):
    async def resolve(*question):
        return [{"host": "127.0.0.1"}, {"host": SPELLINGS[0]}]

    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", resolve)
    with pytest.raises(LinkLocal):
        await GuardedResolver().resolve("h.test")


def test_a_kfdef_may_name_one_only_if_the_administrator_does():
    url = f"http://{SPELLINGS[0]}/repos"
    check_url(URL(url), PlatformSettings(allow_source=(url,)))
    with pytest.raises(LinkLocal):
        check_url(URL(url), PlatformSettings())
