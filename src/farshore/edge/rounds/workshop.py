"""The work on updates and models, which is done on threads so that the event loop runs on."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from safetensors.numpy import load

from farshore.edge.api.federated import Round
from farshore.edge.plans.round import Aggregate, Aggregated, AggregationError, Inspection
from farshore.edge.rounds import tensors
from farshore.edge.rounds.aggregation import Vector, rule_for
from farshore.edge.rounds.envelopes import BadUpdate, Contents, unwrap
from farshore.edge.rounds.tensors import Weights
from farshore.payloads.refs import RETAINED, Ref
from farshore.payloads.store import Missing, Store

# Not asyncio's own threads: these wait for the store, which needs one of those.
_AGGREGATORS = ThreadPoolExecutor(2)


async def inspect(store: Store, round: Round, refs: dict[str, Ref]) -> dict[str, Inspection | str]:
    """For each participant's update, what it amounts to or why it can't be used."""
    found: dict[str, Inspection | str] = {}
    model: Weights | None = None
    for name, ref in refs.items():
        try:
            model = model or await _load(store, round.namespace, round.spec.model_ref)
            content = await store.get(round.namespace, ref)
            contents, weights = await asyncio.to_thread(_read, content, model)
            if contents.round not in (None, 0, "", round.spec.round_id, round.number):
                raise BadUpdate(f"it belongs to the round {str(contents.round)[:80]}")
            loss = contents.metrics.get("loss")
            found[name] = Inspection(str(ref), tensors.layout(weights), contents.samples, loss)
        except (BadUpdate, Missing) as error:
            found[name] = str(error)
    return found


async def aggregate(store: Store, effect: Aggregate) -> Aggregated:
    round, loop = effect.round, asyncio.get_running_loop()

    def fetch(ref: Ref) -> bytes:
        fetching = asyncio.run_coroutine_threadsafe(store.get(round.namespace, ref), loop)
        while not (fetching.done() or loop.is_closed()):  # Or a stop would wait for ever.
            wait([fetching], timeout=1)
        return fetching.result(timeout=0)

    try:
        model = await _load(store, round.namespace, round.spec.model_ref)
        state = await _load(store, round.namespace, round.spec.optimizer_state_ref, load)
        new_model, new_state = await loop.run_in_executor(
            _AGGREGATORS, _aggregate, round, model, state or {}, fetch
        )
    except (BadUpdate, Missing) as error:
        raise AggregationError(str(error)) from None
    model_ref = await store.put(
        round.namespace, RETAINED if round.spec.retain_model else round.uid, new_model
    )
    state_ref = await store.put(round.namespace, round.uid, new_state) if new_state else None
    return Aggregated(str(model_ref), str(state_ref) if state_ref else None)


def _aggregate(
    round: Round, model: Weights | None, state: Weights, fetch: Callable[[Ref], bytes]
) -> tuple[bytes, bytes]:
    # In the order of names and not of arrival, so that a rerun gives the same bits.
    accepted = sorted(
        (each.proplet_id, ref)
        for each in round.status.participants
        if each.update_received and (ref := Ref.parse(each.update_ref))
    )
    form = model or _read(fetch(accepted[0][1]), None)[1]

    def updates() -> Iterator[tuple[Vector, int]]:
        for _, ref in accepted:
            contents, weights = _read(fetch(ref), model)
            yield _flat(weights), contents.samples

    rule = rule_for(round.spec.aggregator)
    with np.errstate(all="ignore"):  # An overflow is caught below, as a value out of range.
        vector, state = rule.aggregate(_flat(model) if model else None, updates(), state)
    parts = np.split(vector, np.cumsum([array.size for array in form.values()])[:-1])
    weights = {}
    for (name, array), part in zip(form.items(), parts, strict=True):
        try:
            weights[name] = tensors.cast(name, part.reshape(array.shape), array.dtype)
        except BadUpdate:
            if model:
                raise
            weights[name] = part.reshape(array.shape)  # The first update's type was only a guess.
    return tensors.to_bytes(weights), tensors.to_bytes(state) if state else b""


def _read(content: bytes, model: Weights | None) -> tuple[Contents, Weights]:
    contents = unwrap(content)
    if contents.weights is None:
        raise BadUpdate("it has no update")
    weights = tensors.from_content(contents.weights)
    return contents, tensors.fitted(weights, model) if model else weights


def _flat(weights: Weights) -> Vector:
    return np.concatenate([array.ravel() for array in weights.values()], dtype=np.float64)


async def _load(
    store: Store,
    namespace: str,
    text: str | None,
    read: Callable[[bytes], Weights] = tensors.from_content,
) -> Weights | None:
    ref = Ref.parse(text)
    return await asyncio.to_thread(read, await store.get(namespace, ref)) if ref else None
