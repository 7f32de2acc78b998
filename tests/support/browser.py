"""`farshore dashboard` as a process, and headless Chromium on its page."""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.command import launch
from tests.support.waiting import PATIENCE

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]

expect.set_options(timeout=1000 * PATIENCE)


def find_chromium():
    if (path := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("it needs chromium")
    return path


@asynccontextmanager
async def browser_page(**options):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE)
        page = await browser.new_page(**options)
        page.set_default_timeout(1000 * PATIENCE)
        yield page
        await browser.close()


@asynccontextmanager
async def dashboard(cli, *flags, **env):
    """The process and its address."""
    process = await launch("dashboard", *cli.flags, *flags, **cli.env | env)
    try:
        address = (await process.stdout.readline()).decode().strip()
        assert address, await process.stderr.read()
        yield process, address
    finally:
        if process.returncode is None:
            process.terminate()
        _, errors = await process.communicate()
    assert (process.returncode, b"Traceback" in errors) == (0, False), errors.decode()


@asynccontextmanager
async def dashboard_page(cli, **env):
    """No script may fail, and no request may go anywhere else."""
    async with dashboard(cli, **env) as (process, address), browser_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        await page.goto(address)
        yield process, page
        assert faults == []


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


async def visit(page, section, name):
    await page.locator("nav").get_by_role("link", name=section).click()
    await expect(page.locator("h1")).to_have_text(section)
    await page.get_by_role("link", name=name, exact=True).click()
    await expect(page.locator("h1")).to_have_text(name)
