"""Aggregation in blocks: its result, and the memory that it takes."""

import tracemalloc

import numpy as np
import pytest

from farshore.core.content import InMemory
from farshore.ml import serialization
from farshore.ml.aggregation import STRATEGIES, FedAdam, Strategy, strategy_for
from farshore.ml.next_model import next_model
from farshore.ml.optimizers import DeviceUpdate, Inputs
from farshore.ml.serialization import BFLOAT16, Tensor
from farshore.ml.state import OptimizerState
from tests.ml.test_next_model import Run, f32


def three_rounds(strategy, **config):
    random = np.random.default_rng(0)

    def model():
        return {
            "w": random.standard_normal((37, 11), np.float32),
            "half": random.standard_normal(50).astype(BFLOAT16),
            "bn.running_mean": random.standard_normal(23, np.float32),
            "frozen": np.ones(9, np.float32),
        }

    run = Run(model(), strategy, **config)
    for _ in range(3):
        run.round(*(model() for _ in range(5)), samples=(3, 1, 4, 1, 5))
    return run


@pytest.mark.parametrize("clip", [{}, {"clipNorm": 2}], ids=str)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_block_size_changes_no_bit(strategy, clip, monkeypatch):
    results = set()
    for block in (1, 7, 64, 10_000):
        monkeypatch.setattr("farshore.ml.next_model._VALUES_AT_ONCE", 5 * block)
        run = three_rounds(strategy, **clip)
        results.add((serialization.save(run.model, {}), run.stored))
    assert len(results) == 1


def test_blocks_give_what_whole_vectors_give():
    class Whole(FedAdam, frozen=True):
        pass

    assert not Whole().works_in_blocks
    whole, blocks = (three_rounds(each(clip_norm=2)).model for each in (Whole, FedAdam))
    assert whole["w"] == pytest.approx(blocks["w"], abs=1e-6)


def test_a_users_strategy_gets_whole_vectors():
    class Normalized(Strategy, frozen=True):
        def step(self, model, combined, state):
            return combined / np.linalg.norm(combined), state

    run = Run({"a": f32(0), "b": np.zeros(200_000, np.float32)}, Normalized())
    found = run.round({"a": f32(3), "b": np.pad(f32(4), (199_999, 0))})
    assert (found["a"][0], found["b"][-1]) == pytest.approx((0.6, 0.8))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_memory_grows_with_neither_the_model_nor_the_participants(strategy, tmp_path):
    def peak(values, participants):
        def model(value):
            read = lambda start, count: np.full(count, value, np.float32)  # noqa: E731
            return {"w": Tensor(np.dtype(np.float32), (values,), read)}

        updates = [DeviceUpdate(model(each + 1), 1) for each in range(participants)]
        inputs = Inputs(model(0), updates, OptimizerState())
        tracemalloc.start()
        try:
            next_model(strategy_for(strategy, {"clipNorm": 1}), inputs, *paths)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    paths = tmp_path / "model", tmp_path / "state"
    assert peak(4_000_000, 3) < 1.1 * peak(400_000, 3)
    assert peak(70_000, 200) < 1.2 * peak(70_000, 40)


def test_a_tensor_that_never_changes_has_no_optimizer_state():
    run = three_rounds("fedadam")
    assert OptimizerState.parse(InMemory(run.stored)).covers == ["half", "w"]
    assert run.model["frozen"].tolist() == [1] * 9
