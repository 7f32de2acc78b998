"""Parses and formats numbers as the Rust proplet does."""

import math
import re
import struct
from decimal import Decimal

_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_FLOAT = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity|nan)", re.I)
_INTEGERS = {
    f"{sign}{bits}": range(2**bits) if sign == "u" else range(-(2 ** (bits - 1)), 2 ** (bits - 1))
    for sign in "isu"
    for bits in (8, 16, 32, 64)
}


def parse_number(text: str, type_name: str) -> int | float:
    """Parse a number and check its range, because wasmtime would wrap an integer silently."""
    text = text.strip()
    if type_name in _INTEGERS:
        if not _INTEGER.fullmatch(text):
            raise ValueError(f"{text!r} is not an {type_name}")
        if int(text) not in _INTEGERS[type_name]:
            raise ValueError(f"{text} is out of range for {type_name}")
        return int(text)
    if type_name not in ("f32", "f64"):
        raise ValueError(f"a parameter of type {type_name} cannot be given as text")
    if not _FLOAT.fullmatch(text):
        raise ValueError(f"{text!r} is not an {type_name}")
    value = _single(float(text)) if type_name == "f32" else float(text)
    if math.isinf(value) and "inf" not in text.lower():
        raise ValueError(f"{text} is out of range for {type_name}")
    return value


def format_number(value: int | float, type_name: str) -> str:
    """Return the shortest digits that give the same number, with no exponent: 1.0 is `1`."""
    if isinstance(value, int):
        return str(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    digits = repr(value)
    if type_name == "f32":
        spellings = (f"{value:.{precision}e}" for precision in range(9))
        digits = next(each for each in spellings if _single(float(each)) == value)
    return f"{Decimal(digits).normalize():f}"


def _single(value: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)
