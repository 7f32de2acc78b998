"""Reading updates, and the rules that aggregate them."""

import base64
import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save

from farshore.ml import tensors
from farshore.ml.aggregation import STRATEGIES, strategy_for
from farshore.ml.updates import BadUpdate, unwrap
from farshore.runtime.plan import InvalidSpec
from tests.support.learning import fitted, guest_json

MODEL = {"w": np.zeros(2, np.float32)}
GUEST = guest_json(30, w=[1, 2])
BINARY = save({"w": np.array([1, 2], np.float32)}, {"num_samples": "30"})


def b64(content):
    return base64.b64encode(content if isinstance(content, bytes) else content.encode()).decode()


def read(content):
    contents = unwrap(content if isinstance(content, str | bytes) else json.dumps(content))
    return contents.samples, fitted(tensors.from_content(contents.weights), MODEL)["w"].tolist()


UPSTREAM = {"job_id": "j", "round_id": 1, "num_samples": 30, "update_b64": b64("[1, 2]")}
FORMS = {
    "the guest's JSON": GUEST,
    "the same as a JSON string": json.dumps(GUEST),
    "after lines of log": f"epoch 1\r\nepoch 2\r\n{GUEST}\r\n",
    "the Rust envelope": {
        "num_samples": 1,
        "format": "f32-delta",
        "update_b64": b64(GUEST),
        "metrics": {},
    },
    "upstream's envelope": UPSTREAM,
    "under update_envelope": {"update_envelope": UPSTREAM},
    "under results": {"results": {"update_envelope": UPSTREAM}},
    "our agent's safetensors": {"format": "safetensors", "update_b64": b64(BINARY)},
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS.keys())
def test_every_form_gives_the_weights_and_the_true_sample_count(content):
    assert read(content) == (30, [1, 2])


BAD = {
    "it is empty": "",
    "neither JSON nor safetensors": "segfault",
    "it is not an update": "42",
    "not base64": {"num_samples": 1, "update_b64": "%%"},
    "num_samples is not a positive": guest_json(-1, w=[1, 2]),
    "holds a NaN": guest_json(w=[float("inf"), 0]),
    "not a rectangular": guest_json(w=[[1], [2, 3]]),
    "not an array of numbers": guest_json(w=["1", None]),
    "has the shape": guest_json(w=[[1, 2]]),
    "has the tensors v, where the model has w": guest_json(v=[1, 2]),
    "float32 cannot hold": guest_json(w=[1e300, 0]),
    "safetensors can't be read": BINARY[:-1],
}


@pytest.mark.parametrize(("cause", "content"), BAD.items(), ids=BAD.keys())
def test_a_bad_update_is_refused_with_its_cause(cause, content):
    with pytest.raises(BadUpdate, match=cause):
        read(content)


KEYS = st.sampled_from(
    ["update", "update_b64", "results", "num_samples", "metrics", "round_id", "w"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(JSON)
def test_whatever_comes_is_a_finite_update_or_a_bad_one(value):
    with suppress(BadUpdate):
        samples, weights = read({"num_samples": 1, "update": {"w": value}})
        assert samples == 1
        assert np.isfinite(weights).all()
    with suppress(BadUpdate):
        assert unwrap(json.dumps(value)).samples >= 0


def test_a_model_file_reads_the_same_in_each_format():
    npz = io.BytesIO()
    np.savez(npz, w=np.array([1.0, 2.0]))
    files = {
        ".json": '{"w": [1, 2]}'.encode("utf-16"),
        ".npz": npz.getvalue(),
        ".safetensors": BINARY,
    }
    for suffix, content in files.items():
        assert tensors.from_file(content, suffix)["w"].tolist() == [1, 2]
        with pytest.raises(BadUpdate):
            tensors.from_file(content[:-9], suffix)


def aggregate(algorithm, updates, model=0.0, state=None, **config):
    pairs = [(np.array([value], float), samples) for value, samples in updates]
    strategy = strategy_for(algorithm, config)
    result, state = strategy.aggregate(np.array([model]), iter(pairs), state or {})
    return pytest.approx(result[0]), state


def test_the_rules_on_figures_worked_out_by_hand():
    updates = [(1, 10), (2, 10), (3, 20), (6, 20), (100, 40)]
    assert aggregate("FedAvg", updates)[0] == 42.1
    assert aggregate("median", updates)[0] == 3
    assert aggregate("trimmed-mean", updates)[0] == 11 / 3
    assert aggregate("fedavg", updates, clipNorm=2)[0] == 1.9

    first, state = aggregate("fedavgm", [(1, 1)], momentum=0.5)
    assert (first, aggregate("fedavgm", [(3, 1)], 1.0, state, momentum=0.5)[0]) == (1, 3.5)
    expected = 0.1 * (1 - 0.99**2) ** 0.5 / (1 - 0.9**2) * 0.2 / (0.2 + 1e-3)
    assert aggregate("fedadam", [(2, 1)], tau="1e-3")[0] == expected


@pytest.mark.parametrize("algorithm", STRATEGIES)
@given(value=st.floats(-1e6, 1e6), samples=st.lists(st.integers(1, 1000), min_size=1, max_size=6))
def test_updates_that_change_nothing_leave_the_model_as_it_is(algorithm, value, samples):
    result, _ = aggregate(algorithm, [(value, count) for count in samples], value)
    assert result.expected == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    "config", [{"momentun": 0.9}, {"momentum": 1}, {"compression": "gzip"}, [1]]
)
def test_a_setting_that_would_be_ignored_is_refused(config):
    with pytest.raises(InvalidSpec, match=r"spec\.aggregator\.config: .*It takes"):
        strategy_for("fedavgm", config)
