"""Inspects updates and aggregates them. These are background tasks, which compute on threads."""

import asyncio
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from farshore.artifacts.refs import RETAINED, Ref
from farshore.artifacts.store import Missing, Store
from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api import Round, RunWarning
from farshore.domains.edge.learning.plans.aggregation import Aggregate, Aggregated, AggregationError
from farshore.domains.edge.learning.plans.metrics import Report, summarize
from farshore.domains.edge.learning.plans.round import Inspect, UpdateSummary
from farshore.ml import tensors
from farshore.ml.aggregation import strategy_for
from farshore.ml.buffers import negative_variances, unmatched_patterns
from farshore.ml.next_model import DeviceUpdate, NextModel, OptimizerState, next_model
from farshore.ml.serialization import Weights
from farshore.ml.updates import BadUpdate, ParsedUpdate, unwrap

R = TypeVar("R")

# Use threads of our own, since these wait for the store, which uses asyncio's threads.
_AGGREGATORS = ThreadPoolExecutor(2)


async def inspect(store: Store, effect: Inspect) -> dict[str, UpdateSummary | str]:
    round = effect.round
    found: dict[str, UpdateSummary | str] = {}
    model: Weights | None = None
    for name, text in effect.refs:
        try:
            if (ref := Ref.parse(text)) is None:
                raise BadUpdate("it is not in the payload store")
            model = model or await _load(store, round, round.spec.model_ref, tensors.from_content)
            content = await store.get(round.namespace, ref)
            found[name] = await asyncio.to_thread(_inspect, round, ref, content, model)
        except (BadUpdate, Missing) as error:
            found[name] = str(error)
    return found


async def aggregate(store: Store, effect: Aggregate) -> Aggregated:
    round, loop = effect.round, asyncio.get_running_loop()
    spec = round.spec

    def fetch(ref: Ref) -> bytes:
        fetching = asyncio.run_coroutine_threadsafe(store.get(round.namespace, ref), loop)
        while not (fetching.done() or loop.is_closed()):  # Or a shutdown would wait for ever.
            wait([fetching], timeout=1)
        return fetching.result(timeout=0)

    try:
        model = await _load(store, round, spec.model_ref, tensors.from_content)
        state = await _load(store, round, spec.optimizer_state_ref, OptimizerState.from_bytes)
        made, reports = await loop.run_in_executor(
            _AGGREGATORS, _aggregate, round, model, state or OptimizerState(), fetch
        )
    except (BadUpdate, Missing) as error:
        raise AggregationError(str(error)) from None
    content = await asyncio.to_thread(tensors.to_bytes, made.weights)
    model_ref = await store.put(
        round.namespace, RETAINED if spec.retain_model else round.uid, content
    )
    content = await asyncio.to_thread(made.state.to_bytes)
    state_ref = str(await store.put(round.namespace, round.uid, content)) if content else None

    metrics, warnings = summarize("train", reports, spec.aggregator)
    if patterns := unmatched_patterns(made.weights, spec.aggregator.buffers):
        message = f"No tensor matches {shorten(some_of(patterns), 300)} in spec.aggregator.buffers"
        warnings.append(RunWarning("BuffersUnmatched", message))
    return Aggregated(str(model_ref), state_ref, made.buffers, metrics, warnings)


def _inspect(round: Round, ref: Ref, content: bytes, model: Weights | None) -> UpdateSummary:
    contents = unwrap(content)
    if contents.round not in (None, 0, "", round.spec.round_id, round.number):
        raise BadUpdate(f"it belongs to the round {str(contents.round)[:80]!a}")
    if not contents.samples:
        return UpdateSummary(str(ref), "", 0)
    weights = _contribution(contents, model, contents.samples).weights
    # A model that an earlier release made may have such values already, and devices inherit them.
    inherited = negative_variances(model or {})
    if negative := [name for name in negative_variances(weights) if name not in inherited]:
        raise BadUpdate(f"the variance {shorten(negative[0], 80)} is negative")
    loss = contents.metrics.get("loss", math.nan)
    return UpdateSummary(
        str(ref),
        tensors.layout(weights),
        contents.samples,
        None if math.isnan(loss) else loss,
        contents.trainer_digest,
    )


def _aggregate(
    round: Round, model: Weights | None, state: OptimizerState, fetch: Callable[[Ref], bytes]
) -> tuple[NextModel, list[Report]]:
    aggregator = round.spec.aggregator
    # Sort by name and not by arrival, so that a rerun gives the same bits.
    accepted = sorted(
        (each.proplet_id, ref)
        for each in round.status.participants
        if each.update_received and (ref := Ref.parse(each.update_ref))
    )
    reports = []

    def read(name: str, ref: Ref) -> DeviceUpdate:
        contents = unwrap(fetch(ref))
        reports.append(Report.of(name, contents.samples, contents.metrics))
        return _contribution(contents, model, aggregator.weight(contents.samples))

    contributions: Iterator[DeviceUpdate] = (read(*each) for each in accepted)
    strategy = strategy_for(aggregator.algorithm, aggregator.config)
    return next_model(strategy, model, contributions, state, aggregator.buffers), reports


def _contribution(contents: ParsedUpdate, model: Weights | None, weight: int) -> DeviceUpdate:
    if contents.weights is None:
        raise BadUpdate("it has no update")
    given = tensors.from_content(contents.weights)
    weights = tensors.fitted(given, model) if model else given
    # A JSON object has no order, and the safetensors library loses it.
    is_ordered = isinstance(contents.weights, bytes) and not tensors.has_library_order(given)
    return DeviceUpdate(weights, weight, contents.tied, list(given) if is_ordered else ())


async def _load(
    store: Store, round: Round, text: str | None, read: Callable[[bytes], R]
) -> R | None:
    ref = Ref.parse(text)
    return await asyncio.to_thread(read, await store.get(round.namespace, ref)) if ref else None
