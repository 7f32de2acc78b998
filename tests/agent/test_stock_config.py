"""A device that was set up for the stock proplet."""

import pytest

from farshore.agent.stock_config import identity_in_file
from farshore.core.errors import FarshoreError
from farshore.host.processes import Program
from farshore.local.cluster import FARSHORE
from tests.support.command import farshore
from tests.support.mqtt import Peer


async def test_the_identity_comes_from_the_file_and_what_is_ignored_is_named(supervisor, broker):
    (supervisor.folder / "config.toml").write_text(
        '[proplet]\ndomain_id = "acme"\nchannel_id = "another"\nentity_id = "agent-1"\n'
        f'api_key = "{broker.password("agent-1")}"\n',
        encoding="utf-8-sig",
    )
    env = {
        "PROPLET_MQTT_ADDRESS": broker.address,
        "PROPLET_CHANNEL_ID": "line",
        "PROPLET_STATE_DIR": "state",
        "PROPLET_HAL_ENABLED": "true",
        "DATA_STORE_URL": "http://ada:hunter2@data.test",
    }
    manager = await Peer(broker, "operator", ["#"]).ready()
    supervisor.start(Program("agent", [*FARSHORE, "agent"], env))
    await manager.until("alive", proplet_id="agent-1")
    manager.close()
    log = supervisor.log("agent").read_text()
    assert "DATA_STORE_URL, PROPLET_HAL_ENABLED" in log and "hunter2" not in log


async def test_a_file_that_is_needed_and_broken_is_named_without_its_key(tmp_path):
    (path := tmp_path / "a.toml").write_text("[proplet]\napi_key = hunter2\n")
    done = await farshore("agent", PROPLET_CONFIG_FILE=path)
    assert done.code == 2 and f"{path} is not valid TOML in UTF-8 (at line 2" in done.err
    assert "hunter2" not in done.err


def test_another_section_can_be_named(tmp_path):
    (path := tmp_path / "a.toml").write_text('[second]\nclient_id = "b"\n')
    env = {"PROPLET_CONFIG_FILE": str(path)}
    assert identity_in_file(env | {"PROPLET_CONFIG_SECTION": "second"}) == {"entity_id": "b"}
    with pytest.raises(FarshoreError, match=r"has no section \[proplet\]"):
        identity_in_file(env)
