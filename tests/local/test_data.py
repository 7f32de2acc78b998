"""How `farshore up --data` deals a folder out to the agents."""

import pytest

from farshore.core.errors import FarshoreError
from farshore.local.cluster import LocalCluster


async def check(tmp_path, *folders):
    for name in folders:
        (tmp_path / "data" / name).mkdir(parents=True)
    fleet, said = LocalCluster(tmp_path / "cluster").fleet, []
    await fleet.ask(None, None, tmp_path / "data")
    fleet.check_data(3, said.append)
    return said


async def test_a_folder_for_each_agent_needs_no_word(tmp_path):
    assert await check(tmp_path, "agent-1", "agent-2", "agent-3", "agent-4") == []


async def test_an_agent_whose_folder_is_misnamed_does_not_get_everybodys_data(tmp_path):
    with pytest.raises(FarshoreError, match="for some agents, but none for agent-3;"):
        await check(tmp_path, "agent-1", "agent-2", "agent3")


async def test_the_user_hears_that_all_agents_share_one_folder(tmp_path):
    (said,) = await check(tmp_path, "client-1", "client-2")
    assert said.startswith("All agents get the same data")
