"""One lifecycle, lived under one disturbance, and compared with the undisturbed run."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff

from farshore.runtime.cluster import spawning
from tests.faults.history import History
from tests.support.waiting import eventually

_FLAGS = {"platform": ["--default-service-account=default"]}
_QUIET_SECONDS = 0.3


@dataclass
class Outcome:
    end_state: dict
    creations: Counter
    executions: Counter
    """What the agents have logged of starting and ending guests."""


class Trials:
    def __init__(self, worlds, policy_rules, lifecycle):
        self._worlds = worlds
        self._policy_rules = policy_rules
        self._lifecycle = lifecycle
        self._expected = None

    async def calibrate(self):
        """Make the undisturbed run, and return how many writes it took."""
        self._expected, writes = await self._live(lambda world, spawn: None, restart=True)
        return writes

    async def check(self, disturbance):
        """`disturbance(world, spawn)` sets its traps before the operator starts."""
        print(f"--- {disturbance}")
        outcome, _ = await self._live(disturbance)
        assert outcome.creations == self._expected.creations
        assert outcome.executions == self._expected.executions or not self._lifecycle.runs_once
        difference = unified_diff(_lines(self._expected.end_state), _lines(outcome.end_state))
        assert outcome.end_state == self._expected.end_state, "\n".join(difference)

    async def _live(self, disturbance, *, restart=False):
        lifecycle = self._lifecycle
        async with self._worlds.new(self._policy_rules) as world, spawning() as spawn:
            history = History(world.kube, lifecycle.kinds, spawn)
            logged = _agents_log(world)
            disturbance(world, spawn)
            launch(world, lifecycle)
            try:
                await lifecycle.live(world)
                if expected := self._expected:  # Late news may still be on its way.
                    with suppress(AssertionError):
                        await eventually(history.end_state, expected.end_state.__eq__, pause=0.2)
                await until_quiet(world)
                end_state, writes = await history.end_state(), len(world.proxy.writes())
                if restart:
                    world.operator.kill()
                    await world.start()
                    await until_quiet(world)
                    assert not [str(each) for each in world.proxy.writes()[writes:]]
                assert not history.reversals
            except BaseException:
                print(*(f"{each} -> {each.status}" for each in world.proxy.writes()), sep="\n")
                raise
            return Outcome(end_state, history.creations, _agents_log(world) - logged), writes


def launch(world, lifecycle):
    world.operator.launch(*_FLAGS.get(lifecycle.domain, []), *lifecycle.flags)


async def until_quiet(world):
    """An operator that keeps writing never gets here."""

    async def is_quiet():
        before = len(world.proxy.writes())
        if not await world.operator.is_ready():
            return False
        await asyncio.sleep(_QUIET_SECONDS)
        await world.operator.until_idle()
        return len(world.proxy.writes()) == before

    await eventually(is_quiet)


def _agents_log(world):
    text = "".join(path.read_text() for path in world.folder.glob("logs/agent-*.log"))
    return Counter({news: text.count(news) for news in ("task started", "task answered")})


def _lines(state):
    return json.dumps(state, indent=1, sort_keys=True).splitlines()
