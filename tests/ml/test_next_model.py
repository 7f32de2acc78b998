"""How a round's updates become the next model."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from farshore.core.content import InMemory
from farshore.ml import tensors
from farshore.ml.aggregation import STRATEGIES, Strategy, strategy_for
from farshore.ml.buffers import find_buffers
from farshore.ml.next_model import next_model
from farshore.ml.optimizers import DeviceUpdate, Inputs
from farshore.ml.serialization import BFLOAT16, lazy
from farshore.ml.state import OptimizerState
from farshore.ml.updates import BadUpdate


def f32(*values):
    return np.array(values, np.float32)


def stored_forms(strategy, inputs, buffers=()):
    """Return the files of the next model and of its state."""
    with tempfile.TemporaryDirectory() as folder:
        model, state = Path(folder, "model"), Path(folder, "state")
        made = next_model(strategy, inputs, model, state, buffers)
        return model.read_bytes(), state.read_bytes() if made.has_state else b""


class Run:
    """Rounds in a row, with the model and the state passed through their stored forms."""

    def __init__(self, model, strategy="fedavg", buffers=(), **config):
        self.model, self.stored, self.buffers = model, b"", buffers
        self.strategy = strategy_for(strategy, config) if isinstance(strategy, str) else strategy

    def round(self, *updates, samples=(1, 1, 1), **more):
        model = lazy(self.model)
        given = [
            DeviceUpdate(tensors.fitted(lazy(each), model), count, **more)
            for each, count in zip(updates, samples, strict=False)
        ]
        state = OptimizerState.parse(InMemory(self.stored)) if self.stored else OptimizerState()
        content, self.stored = stored_forms(
            self.strategy, Inputs(model, given, state), self.buffers
        )
        self.model = tensors.from_content(content)
        return {name: each.tolist() for name, each in self.model.items()}


class Overshoot(Strategy, frozen=True):
    """A user's rule, which would ruin any statistic that it was given."""

    def combine(self, updates):
        return next(iter(updates))[0]

    def step(self, model, combined, state):
        return model + 10 * (combined - model), state


@pytest.mark.parametrize("strategy", [*STRATEGIES, Overshoot()], ids=str)
def test_statistics_and_counters_are_averaged_plainly_under_every_rule(strategy):
    def model(w, variance, count):
        return {"w": f32(w), "bn.running_var": f32(variance), "bn.count": np.array(count)}

    run = Run(model(0, 1, 0), strategy)
    for _ in range(15):
        found = run.round(model(1, 0.125, 10), model(1, 0.25, 20), samples=(3, 1))
        assert (found["bn.running_var"], found["bn.count"]) == ([0.15625], 12)
    assert run.model["bn.count"].dtype == np.int64


def test_a_counter_does_not_use_up_the_clipping_norm():
    run = Run({"w": f32(0), "bn.num_batches_tracked": np.array(0)}, clipNorm=5)
    update = {"w": f32(1), "bn.num_batches_tracked": np.array(500)}
    assert run.round(update) == {"w": [1], "bn.num_batches_tracked": 500}


def test_tied_weights_are_clipped_once_and_a_false_tie_escapes_nothing():
    def clipped(head):
        run = Run({"embed": f32(0), "head": f32(0)}, clipNorm=5)
        return run.round({"embed": f32(6), "head": f32(head)}, tied={"head": "embed"})

    assert clipped(6) == {"embed": [5], "head": [5]}
    assert clipped(8) == {"embed": [3], "head": [4]}


def test_integers_that_float64_cannot_hold_and_masks_survive():
    model = {"seed": np.array([2**63 - 1, 2**53 + 1]), "mask": np.array([True, False])}
    other = model | {"mask": np.array([False, False])}
    found = Run(model, "fedadam").round(model, model, other)
    assert found == {"seed": [2**63 - 1, 2**53 + 1], "mask": [True, False]}


NAMES = {
    "layer1.0.bn1.running_mean": True,
    "running_var": True,
    "batch_normalization_1/moving_variance:0": True,
    "bn/moving_mean": True,
    "batch_stats/BatchNorm_0/mean": True,
    "bn1.mean": True,
    "bn1.var": True,
    "teacher.ema_decay": True,
    "l.weight_mask": True,
    "l.parametrizations.weight.0._u": True,
    "l.parametrizations.weight.original": False,
    "l.weight_orig": False,
    "weight_normed.weight_v": False,
    "bn1.scale": False,
    "running_mean_projection.weight": False,
    "latent.mean": False,
    "latent.var": False,
    "attn.c_attn.bias": False,
}


def test_buffers_are_known_by_their_usual_names_and_by_patterns():
    found = find_buffers({name: f32(1) for name in NAMES}, ["*.ema_*"])
    assert found == [name for name, is_buffer in NAMES.items() if is_buffer]


@pytest.mark.parametrize("dtype", [BFLOAT16, np.dtype(np.float16)], ids=str)
@pytest.mark.parametrize("strategy", ["fedavg", "median"])
def test_steps_too_small_for_16_bits_add_up(dtype, strategy):
    run = Run({"w": np.ones(1, dtype)}, strategy)
    for _ in range(256):
        found = run.round({"w": run.model["w"].astype(np.float32) + 2**-12})
    assert (found, run.model["w"].dtype) == ({"w": [1.0625]}, dtype)


def test_a_model_keeps_its_order_unless_that_is_only_the_librarys():
    names = [f"layer{number}" for number in range(12)]
    update = {name: f32(1) for name in names}
    assert list(Run(dict(sorted(update.items()))).round(update, order=names)) == names
    assert list(Run(update).round(update, order=names[::-1])) == names


def test_the_state_of_format_1_is_cut_down_to_the_trainable_tensors():
    model = {"z": f32(0), "bn.running_var": f32(1), "a": f32(0, 0)}
    run = Run(model, "fedavgm", momentum=0.5)
    run.stored = safetensors.numpy.save({"velocity": np.array([2.0, 4, 99, 8])}, tensors.FORMAT)
    assert run.round(model) == {"z": [-4], "bn.running_var": [1], "a": [-1, -2]}


def test_the_state_follows_an_edit_of_the_buffer_patterns():
    run = Run({"a": f32(0), "b": f32(0)}, "fedavgm", momentum=0.5)
    run.round({"a": f32(2), "b": f32(4)})
    run.buffers = ["a"]
    assert run.round(run.model) == {"a": [2], "b": [6]}
    run.buffers = []
    assert run.round(run.model) == {"a": [2], "b": [7]}


def test_a_model_that_overflows_is_an_error():
    run = Run({"w": np.ones(1, np.float16)}, Overshoot())
    with pytest.raises(BadUpdate, match="w has values that float16 cannot hold"):
        run.round({"w": f32(60000)})


def test_a_16_bit_weight_that_every_device_zeroes_is_zero():
    run = Run({"w": np.array([30], BFLOAT16)})
    run.round({"w": f32(32.59)})
    assert run.round({"w": f32(0)}) == {"w": [0]}


def test_fractions_for_an_integer_tensor_are_refused():
    with pytest.raises(
        BadUpdate, match="w has fractions in float32, but the model has it as int64"
    ):
        Run({"w": np.array([0])}).round({"w": f32(0.3)})
    updates = [DeviceUpdate(lazy({"w": each}), 1) for each in (np.array([0]), f32(0.4))]
    with pytest.raises(BadUpdate, match="w has fractions"):
        stored_forms(strategy_for("fedavg"), Inputs(None, updates, OptimizerState()))
