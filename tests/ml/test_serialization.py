import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from farshore.ml import tensors
from farshore.ml.serialization import BFLOAT16, in_library_order, load, save
from farshore.ml.updates import BadUpdate

TYPES = [
    BFLOAT16,
    *map(np.dtype, ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]),
]
ARRAYS = st.builds(
    lambda dtype, shape: np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype).T,
    st.sampled_from(TYPES),
    st.lists(st.integers(0, 3), max_size=3),
)
MODELS = st.dictionaries(st.text("ab.é1", min_size=1, max_size=4), ARRAYS, min_size=1, max_size=8)


def described(weights):
    return [(name, each.dtype, each.shape, each.tolist()) for name, each in weights.items()]


@given(MODELS)
def test_a_model_comes_back_with_its_names_order_shapes_and_types(weights):
    loaded = load(save(weights, {}))
    assert described(loaded) == described(weights)
    assert all(each.flags.writeable for each in loaded.values())


@given(MODELS)
def test_in_the_librarys_order_a_file_has_the_librarys_bytes(weights):
    """So a model that was uploaded through the library keeps its digest."""
    copies = {name: np.array(each, order="C") for name, each in weights.items()}
    theirs = safetensors.numpy.save(copies, tensors.FORMAT)
    assert tensors.to_bytes(in_library_order(weights)) == theirs


def test_the_library_reads_our_order_whatever_the_alignment(tmp_path):
    weights = {"z": np.ones(3, np.int8), "layer10": np.ones(1), "layer2": np.array(7)}
    (tmp_path / "model").write_bytes(tensors.to_bytes(weights))
    assert described(safetensors.numpy.load_file(tmp_path / "model")) == described(weights)


def test_big_endian_numbers_keep_their_values():
    assert load(save({"w": np.array([1.5], ">f4")}, {}))["w"].tolist() == [1.5]


@pytest.mark.parametrize(("value", "cause"), [(1j, "complex128"), ("Jane Roe", "text or objects")])
def test_an_unsupported_type_is_named_and_the_value_is_not(value, cause):
    with pytest.raises(BadUpdate, match=f"^w is not an array of numbers .*it holds {cause}$"):
        save({"w": np.array([value])}, {})
