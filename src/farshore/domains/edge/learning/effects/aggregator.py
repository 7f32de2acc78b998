"""Inspects updates and aggregates them. These are background tasks, which compute on threads."""

import asyncio
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec

from farshore.artifacts.backend import explained
from farshore.artifacts.errors import Missing
from farshore.artifacts.extents import Match
from farshore.artifacts.refs import RETAINED, Ref
from farshore.artifacts.store import Payload, Store
from farshore.core.content import PIECE, Joined, OnDisk, Span, pieces
from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.api.round import Participant, Round
from farshore.domains.edge.learning.plans.aggregation import Aggregate, Aggregated, AggregationError
from farshore.domains.edge.learning.plans.inspection import Inspect, UpdateSummary
from farshore.domains.edge.learning.plans.metrics import Report, by_device, summarize
from farshore.ml import deltas, serialization, tensors
from farshore.ml.aggregation import strategy_for
from farshore.ml.buffers import find_buffers, negative_variances, unmatched_patterns
from farshore.ml.next_model import NextModel, next_model
from farshore.ml.optimizers import DeviceUpdate, Inputs
from farshore.ml.serialization import Model
from farshore.ml.staleness import rebased
from farshore.ml.state import OptimizerState
from farshore.ml.updates import BadUpdate, ParsedUpdate, described, is_safetensors, unwrap
from farshore.mqtt.messages import LARGEST_RESULT

# Use threads of our own, so that long computations never hold up the store's reads and writes.
_THREADS = ThreadPoolExecutor(6)
_READ_AHEAD_IN_ALL = 32 * PIECE

_sound_models: dict[str, None] = {}
"""The digests of the latest models that are known to hold only finite numbers."""


@dataclass(frozen=True)
class _Base:
    """A model that devices have trained from."""

    payload: Payload
    file: serialization.File


@dataclass(frozen=True)
class _Update:
    facts: ParsedUpdate
    weights: Model | None
    has_order: bool = True
    """A JSON object has no order."""
    is_in_memory: bool = False
    compression: str = ""

    @classmethod
    def read(cls, payload: Payload, base: _Base | None) -> Self:
        if is_safetensors(payload.read(0, min(9, payload.size))):
            file = serialization.parse(payload)
            facts, delta = described(file.metadata), deltas.delta_of(file)
            known = (base.file.tensors, base.payload.ref.digest) if base else ({}, "")
            weights = deltas.decode(file, *known, facts.tied)
            return cls(facts, weights, compression=delta.compression if delta else "")
        if payload.size > LARGEST_RESULT:
            raise tensors.too_large_for_memory()
        facts = unwrap(payload.read(0, payload.size))
        if facts.weights is None or not facts.samples:
            return cls(facts, None)
        weights = serialization.lazy(tensors.from_content(facts.weights))
        return cls(replace(facts, weights=None), weights, isinstance(facts.weights, bytes), True)

    def moved_to(self, path: Path) -> Self:
        """Append the tensors to a file, so that a round's updates are never all in memory."""
        assert self.weights
        content = serialization.encode(self.weights, {})
        with path.open("ab") as file:
            offset = file.tell()
            file.writelines(pieces(content))
        moved = Joined([Span(OnDisk(path), offset, content.size)])
        return replace(self, weights=serialization.parse(moved).tensors, is_in_memory=False)

    def fitted(self, base: _Base | None, weight: int) -> DeviceUpdate:
        if (given := self.weights) is None:
            raise BadUpdate("it has no update")
        weights = tensors.fitted(given, base.file.tensors) if base else tensors.checked(given)
        # The order of a file that the safetensors library wrote says nothing.
        is_ordered = self.has_order and not tensors.has_library_order(given)
        return DeviceUpdate(weights, weight, self.facts.tied, list(given) if is_ordered else ())


class _Reader(ExitStack):
    """Opens a round's payloads. Closing it stops any thread that still reads them."""

    def __init__(self, store: Store, round: Round) -> None:
        super().__init__()
        self._store, self._round = store, round
        count = len(round.spec.participants) or 2 * (round.spec.k_of_n or 1)
        self._read_ahead = min(PIECE, _READ_AHEAD_IN_ALL // count)
        self._bases: dict[str, _Base] = {}

    async def open(self, ref: Ref) -> Payload:
        payload = await self._store.open(self._round.namespace, ref, self._read_ahead)
        await self._store.verify(self.enter_context(closing(payload)))
        return payload

    async def base(self, text: str | None = None) -> _Base | None:
        """Open a model, by default the round's own."""
        if (ref := Ref.parse(text or self._round.spec.model_ref)) is None:
            return None
        if ref.digest in self._bases:
            return self._bases[ref.digest]
        payload = await self.open(ref)
        file = await asyncio.to_thread(serialization.parse, payload)
        if ref.digest not in _sound_models:
            checked = tensors.checked(file.tensors)
            await asyncio.get_running_loop().run_in_executor(_THREADS, tensors.scan, checked)
            _note_sound(ref)
        return self._bases.setdefault(ref.digest, _Base(payload, file))


async def inspect(store: Store, effect: Inspect) -> dict[str, UpdateSummary | str]:
    round, loop = effect.round, asyncio.get_running_loop()
    found = dict(effect.earlier)
    with _Reader(store, round) as reader:
        try:
            bases = {each.model_ref: await reader.base(each.model_ref) for each in effect.updates}
        except (BadUpdate, Missing) as error:
            raise AggregationError(f"The round's model cannot be used: {error}") from None
        for each in effect.updates:
            try:
                if (ref := Ref.parse(each.update_ref)) is None:
                    raise BadUpdate("it is not in the payload store")
                arguments = round, each.staleness, await reader.open(ref), bases[each.model_ref]
                found[each.key] = await loop.run_in_executor(_THREADS, _inspect, *arguments)
            except (BadUpdate, Missing) as error:
                found[each.key] = str(error)
    return found


async def aggregate(store: Store, effect: Aggregate) -> Aggregated:
    round, loop = effect.round, asyncio.get_running_loop()
    spec, scratch = round.spec, await store.scratch()
    # Sort by name and not by arrival, so that a rerun gives the same bits.
    accepted = sorted(
        (each for each in round.status.participants if each.update_received),
        key=lambda each: each.proplet_id,
    )
    secret = await store.signing_key() if spec.differential else b""
    with _Reader(store, round) as reader:
        paths = [reader.enter_context(store.draft(scratch)) for _ in range(3)]
        try:
            base, earlier = await reader.base(), Ref.parse(spec.optimizer_state_ref)
            state = await reader.open(earlier) if earlier else None
            payloads = [
                (each, await reader.open(ref), await reader.base(each.model_ref))
                for each in accepted
                if (ref := Ref.parse(each.update_ref))
            ]
            made = await loop.run_in_executor(
                _THREADS, _aggregate, effect, base, state, payloads, paths, secret
            )
        except (BadUpdate, Missing) as error:
            raise AggregationError(str(error)) from None
        if base:
            model = await store.put_sharing(
                round.namespace, round.uid, paths[0], base.payload, made.unchanged
            )
        else:
            model = await store.put_file(round.namespace, round.uid, paths[0])
        _note_sound(model)
        if spec.retain_model:
            model = await store.retain(round.namespace, model, RETAINED)
        state_ref = None
        if made.model.has_state:
            state_ref = str(await store.put_file(round.namespace, round.uid, paths[1]))

    metrics, warnings = summarize("train", made.reports, spec.aggregator)
    reported = None
    if any(each.name != "loss" for each in metrics):  # The round's status has each device's loss.
        content = msgspec.json.encode(by_device(made.reports, metrics))
        reported = str(await store.put(round.namespace, round.uid, content))
    warnings += made.warnings
    return Aggregated(str(model), state_ref, made.model.buffers, metrics, warnings, reported)


def _inspect(round: Round, staleness: int, payload: Payload, base: _Base | None) -> UpdateSummary:
    if round.spec.secure and base:
        from farshore.domains.edge.learning.effects.private_sums import moving_names
        from farshore.privacy.masks import check_input

        known = base.file.tensors
        check_input(serialization.parse(payload).tensors, known, moving_names(round, known))
        return UpdateSummary(str(payload.ref), "masked", 1)
    update = _Update.read(payload, base)
    facts, model = update.facts, base.file.tensors if base else {}
    number = round.number - staleness
    if facts.round not in (
        None,
        0,
        "",
        f"round-{number}" if staleness else round.spec.round_id,
        number,
    ):
        raise BadUpdate(f"it belongs to the round {str(facts.round)[:80]!a}")
    if not facts.samples:
        return UpdateSummary(str(payload.ref), "", 0)
    weights = update.fitted(base, facts.samples).weights
    tensors.scan({name: each for name, each in weights.items() if each is not model.get(name)})
    # A model that an earlier release made may have such values already, and devices inherit them.
    inherited = negative_variances(model)
    if negative := [name for name in negative_variances(weights) if name not in inherited]:
        raise BadUpdate(f"the variance {shorten(negative[0], 80)} is negative")
    if round.spec.differential:  # Samples and metrics would be releases without noise.
        return UpdateSummary(str(payload.ref), "private", 1, None, facts.trainer_digest)
    loss = facts.metrics.get("loss", math.nan)
    return UpdateSummary(
        str(payload.ref),
        tensors.layout(weights),
        facts.samples,
        None if math.isnan(loss) else loss,
        facts.trainer_digest,
    )


@dataclass(frozen=True)
class _Made:
    model: NextModel
    unchanged: list[Match]
    reports: list[Report]
    warnings: list[RunWarning]


def _aggregate(
    effect: Aggregate,
    base: _Base | None,
    earlier: Payload | None,
    payloads: Sequence[tuple[Participant, Payload, _Base | None]],
    paths: Sequence[Path],
    secret: bytes,
) -> _Made:
    """Each of `payloads` is a participant, its update, and the model that it was trained from."""
    round = effect.round
    aggregator, compression = round.spec.aggregator, round.spec.compression
    model_path, state_path, overflow_path = paths
    state = OptimizerState.parse(earlier) if earlier else OptimizerState()
    updates, reports, uncompressed = [], [], []
    warnings: list[RunWarning] = []
    buffers = set(find_buffers(base.file.tensors, aggregator.buffers) if base else ())
    with explained("the new model"):
        for participant, payload, start in payloads:
            if round.spec.secure:
                updates.append(DeviceUpdate(serialization.parse(payload).tensors, 1))
                continue
            name, update = participant.proplet_id, _Update.read(payload, start)
            update = update.moved_to(overflow_path) if update.is_in_memory else update
            fitted = update.fitted(start, aggregator.weight(update.facts.samples))
            if base and start and (participant.staleness or start is not base):
                models = fitted.weights, start.file.tensors, base.file.tensors
                weights = rebased(*models, participant.staleness or 0, buffers)
                fitted = replace(fitted, weights=weights)
            updates.append(fitted)
            reports.append(Report.of(name, update.facts.samples, update.facts.metrics))
            if base and compression == "int8" and update.compression != compression:
                uncompressed.append(name)
        if round.spec.privacy and base:
            from farshore.domains.edge.learning.effects.private_sums import private_mean

            given = [each.weights for each in updates]
            mean, warnings = private_mean(
                round, base.file.tensors, given, effect.transcript, secret
            )
            updates, reports = [DeviceUpdate(mean, 1)], []
        used = {**state.used, **{p.proplet_id: each.ref.digest for p, each, _ in payloads}}
        made = next_model(
            strategy_for(aggregator.algorithm, aggregator.config),
            Inputs(base.file.tensors if base else None, updates, state),
            model_path,
            state_path,
            aggregator.buffers,
            used if compression == "int8" else {},
        )
        new = serialization.parse(OnDisk(model_path))
        same = tensors.same_bytes(new, base.file) if base else ()
        unchanged = [Match(span.offset, old.offset, span.length) for span, old in same]

    frozen = round.spec.privacy.frozen if round.spec.privacy else ()
    if patterns := unmatched_patterns(new.tensors, frozen):
        message = f"No tensor matches {shorten(some_of(patterns), 300)} in spec.privacy.frozen"
        warnings.append(RunWarning("FrozenUnmatched", message))
    if patterns := unmatched_patterns(new.tensors, aggregator.buffers):
        message = f"No tensor matches {shorten(some_of(patterns), 300)} in spec.aggregator.buffers"
        warnings.append(RunWarning("BuffersUnmatched", message))
    if uncompressed:
        message = (
            f"{shorten(some_of(uncompressed, 3), 300)} sent whole updates. spec.compression needs "
            "an agent of this release with the learning extra, and an update in safetensors"
        )
        warnings.append(RunWarning("CompressionUnsupported", message))
    return _Made(made, unchanged, reports, warnings)


def _note_sound(model: Ref) -> None:
    _sound_models[model.digest] = None
    if len(_sound_models) > 1000:
        del _sound_models[next(iter(_sound_models))]
