"""The owner's privacy policy, and a job's own privacy. Both are applied after the training code.

This module is imported only when one of them is in force, since it needs numpy and cryptography.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from farshore.agent.calls import GuestError
from farshore.agent.settings import AgentSettings
from farshore.core.content import Content, OnDisk, digest_of, write_file
from farshore.core.folders import flush, private_folder, write_private
from farshore.ml import deltas, serialization, tensors
from farshore.ml.serialization import Model
from farshore.ml.updates import BadUpdate, ParsedUpdate, described, unwrap
from farshore.mqtt.messages import Privacy
from farshore.privacy import masks, steps
from farshore.privacy.member import Member
from farshore.privacy.protocol import INPUT, KEYS, Refused, Request
from farshore.privacy.secrets import new_secret

_KEPT_SECONDS = 7 * 24 * 3600


class SecureRounds:
    """Keeps a device's part in secure rounds on its disk. Calls must not overlap."""

    def __init__(self, settings: AgentSettings, folder: Path) -> None:
        self._name, self._least = settings.entity_id, settings.require_secure_aggregation
        self._folder = folder

    def answer(self, request: Request) -> str:
        member = self._load(request)
        reply = member.answer(request, self._least)
        self._save(member)
        if member.revealed:
            self._input_path(request).unlink(missing_ok=True)
        return reply.decode()

    def repeat_input(self, request: Request, update: Path) -> bool:
        """If the device has masked an input for this round, make that the update again."""
        if not self._load(request).has_answered(request, self._least):
            return False
        if not self._input_path(request).exists():
            raise Refused("it will not mask a second input with the same keys")
        write_file(update, OnDisk(self._input_path(request)))
        return True

    def mask(self, request: Request, step: Model, samples: int, update: Path) -> None:
        if self.repeat_input(request, update):
            return
        member, kept = self._load(request), self._input_path(request)
        masked = masks.masked(step, samples, request.terms, member.masks(request))
        write_file(kept, serialization.encode(masked, {}))
        flush(kept)
        self._save(member)
        update.unlink(missing_ok=True)
        write_file(update, OnDisk(kept))

    def _load(self, request: Request) -> Member:
        if (path := self._path(request)).exists():
            return msgspec.msgpack.decode(path.read_bytes(), type=Member)
        if request.stage == KEYS:  # A job has one round at a time, so its earlier ones are over.
            for old in private_folder(self._folder).iterdir():
                is_expired = old.stat().st_mtime < time.time() - _KEPT_SECONDS
                if is_expired or old.name.startswith(_short(request.terms.job)):
                    old.unlink()
        return Member(self._name, request.terms)

    def _save(self, member: Member) -> None:
        write_private(self._path(member), msgspec.msgpack.encode(member))

    def _path(self, about: Request | Member) -> Path:
        return self._folder / f"{_short(about.terms.job)}-{_short(about.terms.attempt)}"

    def _input_path(self, request: Request) -> Path:
        return self._path(request).with_suffix(".input")


def _short(text: str) -> str:
    return digest_of(text.encode())[-24:]


@dataclass(frozen=True)
class Protection:
    """What is done to one update before it leaves the device."""

    settings: AgentSettings
    rounds: SecureRounds
    privacy: Privacy | None
    request: Request | None

    def apply(
        self, output: object, raw: Path, update: Path, model_path: str, model_digest: str
    ) -> None:
        """Write `update`, from what the worker has written to `raw` or else printed."""
        settings, privacy = self.settings, self.privacy or Privacy()
        model = serialization.parse(OnDisk(Path(model_path))).tensors if model_path else {}
        try:
            facts, weights = _read(output, raw, model, model_digest)
            if self.request and not facts.samples:
                raise GuestError("it has no samples, so it would only seem to hide the others")
            if facts.samples and model:
                tensors.scan(weights := tensors.fitted(weights, model))
        except BadUpdate as error:
            # The error's text may quote what a guest has printed.
            cause = f": {error}" if settings.share_logs else ""
            raise GuestError(f"the update does not fit the model{cause}") from None

        is_noised = bool(settings.local_clip_norm)
        samples = 1 if is_noised or privacy.differential else facts.samples
        names = steps.moving_names(
            model, privacy.frozen, privacy.buffers, is_noised=privacy.differential
        )
        weights = weights if facts.samples else model
        if is_noised:
            weights = self._noised(weights, model, privacy.frozen, privacy.buffers)
        if self.request:
            assert self.request.stage == INPUT
            self.rounds.mask(self.request, steps.step_of(weights, model, names), samples, update)
            return
        shares_metrics = settings.share_metrics and not (is_noised or privacy.differential)
        shown: dict[str, object] = {"num_samples": samples, "trainer_digest": facts.trainer_digest}
        shown |= {
            "metrics": facts.metrics if shares_metrics else {},
            "tied": {} if is_noised else facts.tied,
        }
        if privacy.differential:  # Its digest is in status, and must not confirm a guess at it.
            shown["salt"] = new_secret().hex()
        metadata = {key: json.dumps(value) for key, value in shown.items()}
        left_out = set(model) - set(names) if privacy.differential else set()
        _replace(update, deltas.without(weights, left_out, metadata, model_digest))

    def _noised(
        self, weights: Model, model: Model, frozen: Sequence[str], buffers: Sequence[str]
    ) -> Model:
        names, limit = (
            steps.moving_names(model, frozen, buffers, is_noised=True),
            self.settings.local_clip_norm,
        )
        step = steps.clipped(steps.step_of(weights, model, names), limit)
        noise = steps.noise(
            model, names, limit * self.settings.local_noise_multiplier, new_secret()
        )
        return tensors.fitted(steps.applied(model, steps.total([step, noise])), model)


def _read(output: object, raw: Path, model: Model, digest: str) -> tuple[ParsedUpdate, Model]:
    if raw.exists():
        file = serialization.parse(OnDisk(raw))
        facts = described(file.metadata)
        return facts, deltas.decode(file, model, digest, facts.tied)
    facts = unwrap(output)
    if facts.weights is None and facts.samples:
        raise BadUpdate("it has no update")
    given = tensors.from_content(facts.weights) if facts.samples and facts.weights else {}
    return facts, serialization.lazy(given)


def _replace(path: Path, content: Content) -> None:
    write_file(draft := path.with_suffix(".draft"), content)
    draft.replace(path)
