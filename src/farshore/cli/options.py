"""Options derived from settings dataclasses."""

import dataclasses
from collections.abc import Callable, Mapping
from datetime import timedelta
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

import click

from farshore.core.flags import Flag, Size
from farshore.formats.units import format_duration, parse_duration, parse_quantity

S = TypeVar("S")


class _Parsed(click.ParamType):  # type: ignore[type-arg]
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


DURATION = _Parsed("duration", parse_duration)

_TYPES: dict[object, Any] = {
    timedelta: DURATION,
    Size: _Parsed("size", lambda text: int(parse_quantity(text))),
    Path: click.Path(path_type=Path),
}


def options_for(settings: type[Any]) -> list[click.Parameter]:
    return [_option(field) for field in dataclasses.fields(settings)]


def settings_from(settings: type[S], values: Mapping[str, Any]) -> S:
    fields = dataclasses.fields(settings)  # type: ignore[arg-type]
    return settings(**{field.name: values[field.name] for field in fields})


def _option(field: dataclasses.Field[Any]) -> click.Option:
    flag: Flag = field.metadata[Flag]
    kind: Any = field.type
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}

    details: dict[str, Any] = {}
    if get_origin(kind) is tuple:
        kind, details["multiple"] = get_args(kind)[0], True
    if get_origin(kind) is Literal:
        details["type"] = click.Choice(get_args(kind), case_sensitive=False)
    else:
        details["type"] = _TYPES.get(kind, kind)
    if not field.repr:  # This is a secret. One that was read from a file may end with a newline.
        details["callback"] = lambda context, option, value: value and value.rstrip("\r\n")
    if kind is bool:  # As in Go, both `--name` and `--name=false` are accepted.
        details |= {"is_flag": False, "flag_value": "true", "metavar": "[=BOOL]"}
    if field.default is dataclasses.MISSING:
        details["required"] = True
    else:
        default = format_duration(field.default) if kind is timedelta else field.default
        details |= {"default": default, "show_default": bool(field.default)}

    names = [f"--{field.name.replace('_', '-')}", *flag.aliases, field.name]
    help = f"{flag.help} [env: {flag.env[0]}]" if flag.env else flag.help
    return click.Option(names, envvar=flag.env or None, help=help, **details)
