from datetime import timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farshore.formats.units import format_duration, parse_duration, parse_quantity


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("30s", 30),
        ("1m0s", 60),
        ("1h30m", 5400),
        ("1.5h", 5400),
        ("250ms", 0.25),
        ("10", 10),
        ("0", 0),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text).total_seconds() == seconds


@pytest.mark.parametrize("text", ["", "s", "-1s", "1d", "1 s", "1m30", "9" * 19 + "h"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(ValueError, match=r"duration|100 years"):
        parse_duration(text)


@given(st.integers(0, 10**10))
def test_a_duration_reads_back_as_it_was_written(milliseconds):
    duration = timedelta(milliseconds=milliseconds)
    assert parse_duration(format_duration(duration)) == duration


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("500m", Fraction(1, 2)),
        ("128Mi", 2**27),
        ("1.5k", 1500),
        ("1e3", 1000),
        ("1E", 10**18),
        (2, 2),
    ],
)
def test_quantities(text, amount):
    assert parse_quantity(text) == amount


@pytest.mark.parametrize("text", ["", "-1", "1MB", "1 Gi", "1e999999999"])
def test_what_is_no_quantity_is_refused(text):
    with pytest.raises(ValueError, match="not a quantity"):
        parse_quantity(text)
