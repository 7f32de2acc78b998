"""That the page says when it is out of date, and keeps the user's place while it changes."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from farshore.dashboard.pages import PAGE_SIZE
from tests.e2e.test_local_cluster import home  # noqa: F401
from tests.support import guests
from tests.support.browser import browser_page, card, dashboard, dashboard_page, visit
from tests.support.command import farshore
from tests.support.edge import FEDERATED_JOB, TASK, task_spec
from tests.support.learning import federated_spec, guest_json
from tests.support.proxy import ApiProxy, refuse, stay_silent
from tests.support.sweep import ODD_NAME, start_sweep

LIVE = "Live, read-only"


async def test_it_says_since_when_and_why_it_is_stale(local, kube, cli, tmp_path):
    proxy = ApiProxy(local.control_plane.kubeconfig, tmp_path / "proxied")
    async with proxy, dashboard_page(cli, KUBECONFIG=proxy.kubeconfig) as (_, page):
        await expect(page.locator("footer")).to_contain_text("Whether the operator runs is not")
        faults = {"no longer accepts your": refuse(401), "has not answered": stay_silent}
        for number, (cause, fault) in enumerate(faults.items()):
            proxy.spoil(lambda request: True, fault, times=None)
            stale = re.compile(rf"Not current since \d+:\d\d:\d\d.*{cause}")
            await expect(page.get_by_role("alert")).to_have_text(stale)
            await expect(page.locator(".pulse")).to_have_text("Not current")
            await kube.create(TASK, f"task-{number}", spec=task_spec())
            proxy.heal()
            await expect(card(page, "Latest runs")).to_contain_text(f"task-{number}")
            await expect(page.locator(".pulse")).to_have_text(LIVE)


@pytest.mark.timeout(400)
async def test_it_follows_a_local_cluster_through_down_and_up(home):  # noqa: F811
    class Local:
        flags, env = (), {"XDG_STATE_HOME": home}

    async def command(*words):
        done = await farshore(*words, **Local.env)
        assert done.code == 0, done.err

    await command("up", "--agents=1")
    async with dashboard(Local) as (_, address), browser_page() as page:
        await page.goto(address)
        await expect(card(page, "Devices")).to_contain_text("agent-1")
        await expect(page.locator("footer")).not_to_contain_text("not known")
        await command("down")
        await expect(page.get_by_role("alert")).to_contain_text("Not current since")
        await command("up", "--agents=2")
        await expect(card(page, "Devices")).to_contain_text("agent-2")
        await expect(page.locator(".pulse")).to_have_text(LIVE)


async def it_names_what_is_down(edge, page):
    await expect(page.locator(".pulse")).to_have_text(LIVE)
    edge.supervisor.stop("mosquitto")
    await expect(page.get_by_role("alert")).to_contain_text("No connection to the broker")
    await expect(page.locator(".pulse")).to_have_text("Live, but stalled")
    edge.operator.kill()
    await expect(page.get_by_role("alert")).to_contain_text("The operator is not running")


async def a_wait_goes_when_it_ends(edge, page):
    await edge.job("job", [task_spec("a", on="device-1"), task_spec("b", dependsOn=["a"])])
    await visit(page, "Jobs", "job")
    await expect(card(page, "Why")).to_contain_text("is named device-1")
    await expect(card(page, "Parts")).to_contain_text("Waiting for")
    device = await edge.stock()
    await device.report((await device.until_start())["id"], "42")
    await device.until_start(count=2)
    await expect(page.locator("main")).not_to_contain_text(re.compile("Waiting for|is named"))
    return device


async def a_deleted_task_stays_in_the_graph(edge, device, page):
    await edge.kube.delete(TASK, "job-b")
    await expect(page.locator(".node.deleted")).to_contain_text("deleted, and created again")
    await device.report((await device.until_start(count=3))["id"], "42")
    await expect(page.locator(".pill")).to_have_text("Completed")
    await edge.kube.delete(TASK, "job-a")
    await page.reload()
    await expect(page.locator(".node .phase")).to_have_text(["deleted", "completed"])


async def a_link_into_another_namespace_says_so(edge, page):
    await page.goto(page.url.replace(edge.kube.namespace, "elsewhere"))
    await expect(page.locator("main")).to_contain_text("farshore dashboard -n elsewhere")
    await expect(page.locator("main")).not_to_contain_text("deleted")


async def rounds_sort_by_number(edge, device, page):
    module = await edge.upload(guests.ADD)
    spec = federated_spec(rounds=12, taskWasmImage=module, roundsHistoryLimit=12)
    await edge.kube.create(FEDERATED_JOB, "fed", spec=spec)
    for number in range(12):
        await device.train(await device.until_start(count=4 + number), lambda _: guest_json(w=[1]))
    await page.locator("nav").get_by_role("link", name="Rounds").click()
    await expect(page.locator("td.name")).to_have_text([f"round-{n}-fed" for n in range(1, 13)])


async def back_keeps_the_filter_and_the_position(edge, page):
    names = [f"many-{number}" for number in range(PAGE_SIZE // 2)]
    await asyncio.gather(*(edge.task(name, on="ghost") for name in names))
    await page.locator("nav").get_by_role("link", name="Tasks").click()
    await page.get_by_label("Filter").fill("many")
    await expect(page.locator("tbody tr")).to_have_count(len(names))
    row = page.locator("td.name a").last
    await row.scroll_into_view_if_needed()
    position = await page.evaluate("scrollY")
    await row.click()
    await expect(page.locator("h1")).to_contain_text("many")
    await page.go_back()
    await expect(page.locator("tbody tr")).to_have_count(len(names))
    await expect(page.get_by_label("Filter")).to_have_value("many")
    assert await page.evaluate("scrollY") == position > 500


async def the_focus_stays_on_its_object(edge, page):
    await page.locator("td.name a").nth(3).focus()
    await page.keyboard.press("Tab")
    name = await page.locator(":focus").inner_text()
    await edge.task("many-more", on="ghost")
    await expect(page.locator("tbody")).to_contain_text("many-more")
    await edge.kube.delete(TASK, await page.locator("td.name a").nth(1).inner_text())
    await edge.task("many-again", on="ghost")
    await expect(page.locator("tbody")).to_contain_text("many-again")
    await expect(page.locator(":focus")).to_have_text(name)
    assert name.startswith("many")


async def a_phone_keeps_the_banner_and_wraps_text(page):
    await page.set_viewport_size({"width": 360, "height": 640})
    await page.locator("tbody tr").last.scroll_into_view_if_needed()
    await expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    clipped = """() => [...document.querySelectorAll("html, td, td div, p, code, .clip")].filter(
        (e) => e.scrollWidth > e.clientWidth + 1
            || (e.tagName == "P" && e.scrollHeight > e.clientHeight + 1)
    ).map((e) => e.textContent.slice(0, 80))"""
    assert await page.evaluate(clipped) == []
    await page.get_by_role("link", name="Overview").click()
    await expect(card(page, "Needs attention")).to_be_visible()
    assert await page.evaluate(clipped) == []


@pytest.mark.timeout(400)
async def test_it_keeps_up_and_keeps_the_users_place(edge, cli):
    await edge.start_with_endpoint("--status-leases")
    async with dashboard_page(cli) as (_, page):
        device = await a_wait_goes_when_it_ends(edge, page)
        await a_deleted_task_stays_in_the_graph(edge, device, page)
        await a_link_into_another_namespace_says_so(edge, page)
        await rounds_sort_by_number(edge, device, page)
        await back_keeps_the_filter_and_the_position(edge, page)
        await the_focus_stays_on_its_object(edge, page)
        await it_names_what_is_down(edge, page)
        await a_phone_keeps_the_banner_and_wraps_text(page)


async def test_it_shows_settings_metrics_devices_and_schedules(edge, cli, tmp_path):
    manifest = await start_sweep(edge, tmp_path)
    await cli.out("run", manifest)
    await cli.out("run", manifest, "--name=slow", "--set=hyperparams.lr=0.25")
    async with dashboard_page(cli) as (_, page):
        await visit(page, "Jobs", "base")
        await expect(card(page, "Settings")).to_contain_text("aggregator.algorithmfedavg")
        await expect(page.locator("main")).not_to_contain_text("hunter2")
        devices = card(page, "Devices, slowest first").locator("tbody tr")
        await expect(devices).to_have_count(3)
        totals = [float(e) for e in await devices.locator("td:nth-child(2)").all_inner_texts()]
        assert totals == sorted(totals, reverse=True)
        other = card(page, "Other metrics by round")
        await other.get_by_role("link", name=ODD_NAME).click()
        await expect(other.locator(".reading").last).to_have_text(
            f"Round 3: train.{ODD_NAME} -2.33"
        )
        await expect(page.locator("main img")).to_have_count(0)

        await page.locator("nav").get_by_role("link", name="Jobs").click()
        for count, name in enumerate(["base", "slow"], 1):
            await page.get_by_label(f"Compare {name}").click()
            await expect(card(page, "Runs compared").locator(".line")).to_have_count(count)
        readings = card(page, "Runs compared").locator(".reading")
        await expect(readings.last).to_have_text("Round 3: base 87.5%, slow 57.8%")
        await expect(card(page, "Settings that differ").locator("td")).to_have_text(
            ["hyperparams.lr", "0.5", "0.25"]
        )

        await edge.task("nightly", on="agent-1", schedule="0 3 * * *", isRecurring=True)
        await visit(page, "Devices", "agent-1")
        await card(page, "Waiting for it").get_by_role("link", name="nightly").click()
        await expect(card(page, "Schedule")).to_contain_text(re.compile(r"0 3 \* \* \*.*03:00:00"))
        for count in (1, 2):
            due = {"status": {"nextRun": "2020-01-01T00:00:00Z"}}
            await edge.kube.patch(TASK, "nightly", due, "status")
            runs = card(page, "Last runs").get_by_role("cell", name="completed")
            await expect(runs).to_have_count(count)
