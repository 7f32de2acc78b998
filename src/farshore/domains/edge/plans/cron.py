"""Translates a schedule that Propeller's parser, robfig/cron, takes into one for cronsim.

The two differ in more than syntax. For robfig/cron, `*/2` restricts a day field, so that a day
needs to match only one of the two fields, and a week ends at 6, so `1/2` never names Sunday.
"""

import re
from contextlib import suppress
from typing import NamedTuple

_ZONE = re.compile(r"(?:CRON_)?TZ=([^ ]*) (.*)", re.DOTALL)
_TERM = re.compile(
    r"(?:(?P<star>[*?])(?:-[^/]*)?|(?P<low>[^-/]+)(?:-(?P<high>[^-/]+))?)(?:/(?P<step>[^/]+))?"
)


class _Field(NamedTuple):
    least: int
    most: int
    names: str = ""

    def number(self, text: str) -> int:
        if text.lower() in (names := self.names.split()):
            return self.least + names.index(text.lower())
        return _whole(text)


_FIELDS = (
    _Field(0, 59),
    _Field(0, 23),
    _Field(1, 31),
    _Field(1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _Field(0, 6, "sun mon tue wed thu fri sat"),
)


def split_zone(schedule: str) -> tuple[str | None, str]:
    """Return the zone that a leading `TZ=` or `CRON_TZ=` names, if any, and the fields."""
    if match := _ZONE.fullmatch(schedule):
        return None if match[1] == "Local" else match[1] or "UTC", match[2]
    return None, schedule


def for_cronsim(fields: str) -> str:
    """Spell out five fields. Syntax that only cronsim has, such as `L` or `7`, stays as it is."""
    with suppress(ValueError):
        given = fields.split()
        minute, hour, day, month, weekday = (
            _spelt_out(*each) for each in zip(given, _FIELDS, strict=True)
        )
        # A lone comma names no value. Of two restricted day fields, the other then decides.
        if "*" not in (day, weekday) and (day or weekday):
            day, weekday = day or "*", weekday or "*"
        if not all((minute, hour, day, month, weekday)):
            return fields
        # A star at the start of a time field tells cronsim to follow the clock through daylight
        # saving. Such a field always has 0, and `*/60` adds nothing else.
        minute, hour = (
            f"*/60,{values}" if text[0] in "*?" else values
            for text, values in zip(given, (minute, hour), strict=False)
        )
        return " ".join([minute, hour, day, month, weekday])
    return fields.replace("?", "*")


def _spelt_out(text: str, field: _Field) -> str:
    """Return `*` for a field that restricts nothing, and otherwise the list of its values."""
    values: set[int] = set()
    is_free = False
    for term in filter(None, text.split(",")):
        if (match := _TERM.fullmatch(term)) is None:
            raise ValueError(term)
        step = _whole(match["step"] or "1")
        low = field.least if match["star"] else field.number(match["low"])
        high = field.most if match["star"] or match["step"] else low
        high = field.number(match["high"]) if match["high"] else high
        if not (field.least <= low <= high <= field.most and step):
            raise ValueError(term)
        values.update(range(low, high + 1, step))
        is_free |= bool(match["star"]) and step == 1
    return "*" if is_free else ",".join(map(str, sorted(values)))


def _whole(text: str) -> int:
    if not re.fullmatch(r"\+?[0-9]+", text):
        raise ValueError(text)
    return int(text)
