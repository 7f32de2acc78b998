"""Decides what a task may do under the owner's privacy policy and its job's own privacy."""

import asyncio
import threading
from collections.abc import Callable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from farshore.agent.calls import Call, GuestError, saving
from farshore.agent.settings import PRIVACY_MODULES, AgentSettings
from farshore.core.content import digest_of
from farshore.ml.updates import BadUpdate
from farshore.mqtt.messages import Start, Training
from farshore.privacy.protocol import INPUT, Refused, Request

if TYPE_CHECKING:
    from farshore.agent.policy import SecureRounds

T = TypeVar("T")


class Guard:
    def __init__(self, settings: AgentSettings, folder: Path) -> None:
        self.is_able = all(map(find_spec, PRIVACY_MODULES))
        self._settings, self._folder = settings, folder
        self._lock = threading.Lock()

    async def answer_alone(self, start: Start, update: Path | None) -> str | None:
        """Return the result of a task that runs no code, or else None. Refuse what is forbidden."""
        if (training := start.training) is None:
            if self._settings.policy_flag and "ROUND_ID" in (start.env or {}):
                raise self._forbidden("a round of an operator that cannot protect updates")
            return None
        settings, request = self._settings, self._request(training)
        if request and request.stage != INPUT:
            return await self._in_turn(lambda: self._rounds.answer(request))
        if settings.policy_flag and training.job:
            raise self._forbidden("Flower apps, whose replies the agent cannot protect")
        if training.evaluate:
            return "" if settings.policy_flag else None
        if settings.require_secure_aggregation and not request:
            raise self._forbidden("a round without spec.privacy.secureAggregation")
        if (request or settings.policy_flag) and not update:
            raise self._forbidden("a round of an operator that takes no frames")
        if (request or settings.local_clip_norm) and not training.model:
            raise self._forbidden("a round without a first model, from which to measure a step")
        if request and update:
            is_repeat = await self._in_turn(lambda: self._rounds.repeat_input(request, update))
            return "" if is_repeat else None
        return None

    def restricted(self, start: Start, call: Call) -> Call:
        """Under a policy, only the owner's trainer and trusted code get the device's data."""
        is_guest = (call.module or call.module_path) and not (start.training and start.training.app)
        if not (self._settings.policy_flag and is_guest):
            return call
        digest = digest_of(call.module) if call.module else f"sha256:{Path(call.module_path).name}"
        if digest in self._settings.trusted:
            return call
        if start.training:
            raise self._forbidden(f"a module that its owner does not trust with --trust={digest}")
        return msgspec.structs.replace(call, data="")

    async def protect(
        self, start: Start, call: Call, output: object, update: Path | None
    ) -> object:
        """Return a task's result, after replacing its update if that needs protecting."""
        training = start.training
        if training is None or training.evaluate or update is None:
            return output
        if not (self._settings.policy_flag or (training.privacy and self.is_able)):
            return output
        from farshore.agent.policy import Protection

        protection = Protection(
            self._settings, self._rounds, training.privacy, self._request(training)
        )
        digest = training.model.digest if training.model else ""
        try:
            await self._in_turn(lambda: protection.apply(output, update, call.model_path, digest))
        except GuestError:
            update.unlink(missing_ok=True)
            raise
        return ""

    @cached_property
    def _rounds(self) -> "SecureRounds":
        from farshore.agent.policy import SecureRounds

        return SecureRounds(self._settings, self._folder / "secure")

    def _request(self, training: Training) -> Request | None:
        if not (training.privacy and training.privacy.request):
            return None
        if not self.is_able:
            raise GuestError("secure aggregation needs the agent's privacy extra")
        try:
            return msgspec.json.decode(training.privacy.request, type=Request)
        except msgspec.DecodeError as error:
            raise GuestError(f"the request for secure aggregation is malformed: {error}") from None

    async def _in_turn(self, work: Callable[[], T]) -> T:
        """A thread goes on when its task is stopped, so it is the thread that holds the lock."""

        def run() -> T:
            with self._lock, saving():
                return work()

        try:
            return await asyncio.to_thread(run)
        except (Refused, BadUpdate, msgspec.DecodeError) as error:
            raise GuestError(f"the device refuses: {error}") from None

    def _forbidden(self, what: str) -> GuestError:
        rule = f"its owner's {self._settings.policy_flag}" if self._settings.policy_flag else "it"
        return GuestError(f"the device refuses: {rule} rules out {what}")
