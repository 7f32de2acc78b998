"""Updates that leave out what did not change, or hold it at 8 bits."""

import numpy as np
import pytest

from farshore.ml import deltas, serialization, tensors
from farshore.ml.serialization import arrays, lazy
from farshore.ml.updates import BadUpdate

BASE = "sha256:" + "0" * 64


def sent(update, base, quantizer=None, tied=None):
    """Return the size of an update's file, and what the operator reads from it."""
    content = deltas.encode(lazy(update), {}, lazy(base), BASE, tied or {}, quantizer)
    file = serialization.parse(content)
    return content.size, arrays(deltas.decode(file, lazy(base), BASE, tied or {}))


def test_unchanged_and_tied_tensors_are_left_out_and_come_back_in_order():
    base = {name: np.zeros(10_000, np.float32) for name in ("z", "embed", "frozen", "head")}
    update = base | {name: base[name] + 1 for name in ("z", "embed", "head")}
    size, found = sent(update, base, tied={"head": "embed"})
    assert 80_000 < size < 81_000
    assert tensors.to_bytes(found) == tensors.to_bytes(update)


def test_an_update_of_another_model_is_refused():
    base = lazy({"w": np.zeros(1), "b": np.zeros(1)})
    content = deltas.encode(base | lazy({"w": np.ones(1)}), {}, base, BASE, {})
    with pytest.raises(BadUpdate, match="another model"):
        deltas.decode(serialization.parse(content), base, "sha256:" + "1" * 64, {})


def test_buffers_and_counters_are_never_rounded():
    base = {"w": np.zeros(2), "var": np.ones(2), "count": np.zeros(2, np.int64)}
    update = {"w": np.array([1, 1e-3]), "var": np.array([900, 1e-3]), "count": np.array([999, 1])}
    found = sent(update, base, deltas.Quantizer({"var"}, {}))[1]
    assert found["w"].tolist() == pytest.approx([1, 0])
    assert (found["var"].tolist(), found["count"].tolist()) == ([900, 1e-3], [999, 1])


@pytest.mark.parametrize(("feedback", "expected"), [(True, 0.1), (False, 0)])
def test_steps_too_small_for_eight_bits_add_up_with_error_feedback(feedback, expected):
    model, lost = {"w": np.zeros(2)}, {}
    for _ in range(100):
        quantizer = deltas.Quantizer((), lost if feedback else {})
        model = sent({"w": model["w"] + [1, 1e-3]}, model, quantizer)[1]
        lost = quantizer.residuals
    assert model["w"].tolist() == pytest.approx([100, expected], abs=1 / 254)


def test_no_value_is_off_by_more_than_half_a_step():
    random = np.random.default_rng(0)
    base = {"w": random.standard_normal(200_001, np.float32)}
    step = random.standard_normal(200_001, np.float32) * np.logspace(-4, 0, 200_001, dtype="f4")
    size, found = sent(update := {"w": base["w"] + step}, base, deltas.Quantizer((), {}))
    assert size < 0.252 * update["w"].nbytes
    for start in range(0, step.size, 4096):
        block = slice(start, start + 4096)
        peak = abs(update["w"] - base["w"])[block].max()
        assert abs(found["w"] - update["w"])[block].max() <= 1.001 * peak / 254


def test_a_nan_is_not_rounded_away():
    found = sent({"w": np.array([1, np.nan])}, {"w": np.zeros(2)}, deltas.Quantizer((), {}))[1]
    assert np.isnan(found["w"][1])
