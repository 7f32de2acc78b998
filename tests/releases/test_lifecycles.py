"""Each kind's work, begun by a released operator and finished by today's, ends as it should."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from farshore.domains.federation import pod
from tests.faults.disturbances import Crash
from tests.faults.history import History, plain
from tests.faults.trial import Trials
from tests.support.lifecycles import LIFECYCLES
from tests.support.world import Worlds

# FederatedJob has gained fields, so its end state differs. test_power_cut.py compares its models.
NAMES = ["Proplet", "Daemon", "PropellerJob", "MPIJob", "FederatedLearning", "KfDef", "Machine"]


@dataclass
class Upgrade:
    release: object
    crash: Crash

    def __call__(self, world, spawn):
        operator, today = world.operator, world.operator.command
        launch, script = operator.launch, self.release.source / "tests/support/folder_provider.py"
        has_provider = "folder_provider" in str(today[-1])
        operator.command = (
            [self.release.python, "-P", script] if has_provider else self.release.command
        )

        def launch_then_upgrade(*flags):
            launch(*flags)
            operator.command = today

        operator.launch = launch_then_upgrade
        self.crash(world, spawn)


@pytest.fixture
def domain(name):
    return LIFECYCLES[name].domain


@pytest.fixture(autouse=True)
def programs_of_either_release(release, monkeypatch):
    """A Flower run keeps the programs of whichever operator wrote its ConfigMap."""
    today = {file.name: plain(file.read_text()) for file in Path(pod.__file__).parent.glob("*.py")}
    released = {
        plain(file.read_text()): today.get(file.name)
        for file in release.source.glob("src/**/federation/**/pod/*.py")
    }
    end_state = History.end_state

    async def with_todays_programs(history):
        end = await end_state(history)
        data = end.get("ConfigMap fl-run", {}).get("data", {})
        data |= {key: released[text] for key, text in data.items() if text in released}
        return end

    monkeypatch.setattr(History, "end_state", with_todays_programs)


@pytest.mark.parametrize("name", NAMES)
async def test_an_upgrade_halfway_changes_nothing(
    name, release, local, supervisor, domain, policy_rules
):
    trials = Trials(Worlds(local, supervisor, domain), policy_rules, LIFECYCLES[name])
    crash = Crash(max(await trials.calibrate() // 2, 1))
    await trials.check(Upgrade(release, crash))
    assert crash.happened
