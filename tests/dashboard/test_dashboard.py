"""The dashboard in Chromium. A training job's logs need a node: see tests/cli/test_on_node.py."""

import asyncio
import re
from contextlib import AsyncExitStack

import aiohttp
from playwright.async_api import expect
from yarl import URL

from farshore.dashboard.pages import PAGE_SIZE
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.platform.api import KFDEF
from farshore.host.processes import free_ports
from farshore.kube.objects import Kind, Object
from tests.domains.platform.repos import application
from tests.support import guests
from tests.support.browser import card, dashboard, dashboard_page, visit
from tests.support.edge import FEDERATED_JOB, TASK, task_spec
from tests.support.learning import federated_spec, guest_json
from tests.support.proxy import ApiProxy
from tests.support.waiting import eventually

MARKUP = "<img src=x onerror=alert(1)>"
RBAC = "rbac.authorization.k8s.io/v1"
ROLE, BINDING = (Kind(RBAC, name, f"{name.lower()}s", Object) for name in ("Role", "RoleBinding"))


async def a_jobs_graph_follows_it_and_a_devices_text_stays_text(edge, device, page):
    chain = [task_spec("b", dependsOn=["a"]), task_spec("c", dependsOn=["a", "b"])]
    await edge.job("job", [task_spec("a"), *chain])
    await visit(page, "Jobs", "job")
    await expect(page.locator(".node")).to_have_class(
        [re.compile("running"), *["node waiting"] * 2]
    )
    await expect(page.locator(".edge")).to_have_count(3)

    await device.report((await device.until_start())["id"], MARKUP)
    await device.report((await device.until_start(count=2))["id"], error=f"\x1b[2J{MARKUP}")
    ends = ["node succeeded", "node failed", "node skipped"]
    await expect(page.locator(".node")).to_have_class(ends)
    await expect(card(page, "Why")).to_contain_text(f"job-b failed on device-1: \\x1b[2J{MARKUP}")
    await page.locator(".node.succeeded").click()
    await expect(card(page, "Result").locator("pre")).to_have_text(MARKUP)
    await expect(page.locator("main img")).to_have_count(0)


async def rounds_are_drawn_as_they_end(edge, device, page):
    spec = federated_spec(rounds=3, taskWasmImage=await edge.upload(guests.ADD))
    await edge.kube.create(FEDERATED_JOB, "fed", spec=spec)
    await visit(page, "Jobs", "fed")
    for number in (1, 2):
        await device.train(await device.until_start(count=2 + number), lambda _: guest_json(w=[1]))
        await expect(card(page, "Loss by round").locator(".reading")).to_have_count(number)
    await expect(page.locator(".reading").last).to_have_text("Round 2: training loss 0.5")
    await visit(page, "Devices", "device-1")
    await expect(card(page, "Parts")).to_contain_text("round-3-fed-device-1")


async def the_overview_says_what_is_stuck_in_every_domain(edge, page):
    repos = [{"name": "repo", "uri": f"http://127.0.0.1:{free_ports(1)[0]}/repo.tar.gz"}]
    await edge.kube.create(KFDEF, "kf", spec={"repos": repos, "applications": [application("app")]})
    await edge.kube.create(MACHINE, "lonely", spec={})
    await page.get_by_role("link", name="Overview").click()
    for cause in ("task/job-b", "Check the repo's uri", "No controller has reconciled it"):
        await expect(card(page, "Needs attention")).to_contain_text(cause)
    await expect(card(page, "Devices")).to_contain_text("device-1")


async def a_long_list_is_paged_and_filtered(edge, page):
    names = [f"many-{number:03}" for number in range(PAGE_SIZE + 5)]
    await asyncio.gather(*(edge.task(name, on="ghost") for name in names))
    await page.locator("nav").get_by_role("link", name="Tasks").click()
    await page.get_by_label("Filter").fill("MANY ghost")
    await expect(page.locator(".pager")).to_contain_text(f"of {len(names)}")
    await expect(page.locator("tbody tr")).to_have_count(PAGE_SIZE)
    await expect(page.get_by_label("Filter")).to_be_focused()
    await page.get_by_role("link", name="Next").click()
    await expect(page.locator("tbody tr")).to_have_count(5)

    await page.get_by_label("Filter").fill("")
    await page.locator(".filters").get_by_role("link", name="failed").click()
    await expect(page.locator("td.name")).to_have_text(["job-b"])


async def it_is_light_or_dark(page):
    await expect(page.locator("aside")).to_have_css("background-color", "rgb(255, 255, 255)")
    await page.emulate_media(color_scheme="dark")
    await expect(page.locator("aside")).to_have_css("background-color", "rgb(21, 28, 37)")
    await page.get_by_role("button", name="Light or dark").click()
    await expect(page.locator("aside")).to_have_css("background-color", "rgb(255, 255, 255)")


async def test_the_page_shows_runs_as_they_go(edge, cli):
    await edge.start_with_endpoint("--enable=edge,platform")
    device = await edge.stock()
    async with dashboard_page(cli) as (process, page):
        await a_jobs_graph_follows_it_and_a_devices_text_stays_text(edge, device, page)
        await rounds_are_drawn_as_they_end(edge, device, page)
        await the_overview_says_what_is_stuck_in_every_domain(edge, page)
        await a_long_list_is_paged_and_filtered(edge, page)
        await it_is_light_or_dark(page)
        process.terminate()
        await expect(page.get_by_role("alert")).to_contain_text("has stopped")
        await process.wait()


async def test_it_needs_the_token_and_shows_only_what_the_user_may_see(local, kube, cli, tmp_path):
    rule = {"apiGroups": [TASK.group], "resources": ["tasks"], "verbs": ["list", "watch"]}
    await kube.create(ROLE, "tasks", rules=[rule])
    reader = [{"kind": "User", "name": "reader"}]
    await kube.create(BINDING, "tasks", roleRef={"kind": "Role", "name": "tasks"}, subjects=reader)
    await kube.create(TASK, "mine", spec=task_spec())
    await kube.create(MACHINE, "hidden", spec={})
    local.control_plane.write_kubeconfig(tmp_path / "reader", "reader")

    async def ask(url, method="GET"):
        async with aiohttp.request(method, url) as response:
            return await response.json() if response.ok else response.status

    async with AsyncExitStack() as api:
        proxy = await api.enter_async_context(ApiProxy(tmp_path / "reader", tmp_path / "proxied"))
        async with dashboard(cli, KUBECONFIG=proxy.kubeconfig) as (_, address):
            url = URL(address)
            assert url.host == "127.0.0.1"
            for path in ("/", "/page", "/wrong/page", "/é/page", url.path[:-2] + "/page"):
                assert await ask(url.with_path(path)) == 403
            assert await ask(url / "page", "POST") == 405
            assert await ask(url / "page" % {"page": "x"}) == 400

            page = await ask(url / "page")
            assert [row["name"] for row in page["overview"]["runs"]] == ["mine"]
            assert (page["overview"]["groups"], "machines" in page["refused"]) == ([], True)
            assert page["outage"] == ""

            await api.aclose()
            page = await eventually(lambda: ask(url / "page"), lambda page: page["outage"])
            assert page["outage"].startswith("cannot reach the API server")
