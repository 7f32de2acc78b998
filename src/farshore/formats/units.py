"""Parses durations as Go writes them, and quantities as Kubernetes does."""

import re
from datetime import timedelta
from fractions import Fraction

_NUMBER = r"(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(rf"({_NUMBER})({'|'.join(_SECONDS)})")
_LONGEST_DURATION = 100 * 365 * 86400

_SCALES = {
    **{suffix: Fraction(1000) ** n for n, suffix in enumerate([*"num", "", *"kMGTPE"], start=-3)},
    **{f"{letter}i": Fraction(1024) ** n for n, letter in enumerate("KMGTPE", start=1)},
}
_QUANTITY = re.compile(rf"(\+?{_NUMBER})(?:[eE]([+-]?[0-9]{{1,2}})|({'|'.join(_SCALES)}))")


def parse_duration(text: str) -> timedelta:
    """Read `1m30s` or `250ms`. A bare number is seconds, as the stock proplet has it."""
    spelt = f"{text}s" if re.fullmatch(_NUMBER, text) else text
    parts = _DURATION_PART.findall(spelt)
    if not parts or "".join(number + unit for number, unit in parts) != spelt:
        raise ValueError(f"{text!r} is not a duration such as 30s or 1h30m")
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if seconds > _LONGEST_DURATION:
        raise ValueError(f"{text!r} is longer than 100 years")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta) -> str:
    minutes, seconds = divmod(duration.total_seconds(), 60)
    hours, minutes = divmod(minutes, 60)
    parts = zip((hours, minutes, round(seconds, 3)), "hms", strict=True)
    return "".join(f"{amount:g}{unit}" for amount, unit in parts if amount) or "0s"


def parse_quantity(text: str | int) -> Fraction:
    """Read `500m`, `128Mi` or `1e3`, exactly."""
    match = _QUANTITY.fullmatch(str(text))
    if match is None:
        raise ValueError(f"{text!r} is not a quantity such as 500m or 128Mi")
    number, exponent, suffix = match.groups()
    return Fraction(number) * (Fraction(10) ** int(exponent) if exponent else _SCALES[suffix])
