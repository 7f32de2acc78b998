"""Converts between WAVE, the text form of component values, and wasmtime's Python values."""

import re
from collections.abc import Callable
from typing import Any

from wasmtime import component as wit

from farshore.agent.wasm.numbers import format_number, parse_number

_TOKEN = re.compile(
    r'''(?:\s|//[^\n]*)*+ ( """\r?\n.*?\n\ *""" | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+'
        | [-+%\w.]+ | . | \Z )''',
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.?))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_KEYWORDS = {"true", "false", "some", "none", "ok", "err", "inf", "nan"}
_NUMBERS: dict[type, str] = {
    wit.S8: "s8",
    wit.S16: "s16",
    wit.S32: "s32",
    wit.S64: "s64",
    wit.F32: "f32",
    wit.U8: "u8",
    wit.U16: "u16",
    wit.U32: "u32",
    wit.U64: "u64",
    wit.F64: "f64",
}

Choice = wit.VariantType | wit.OptionType | wit.ResultType


def parse(text: str, type: wit.ValType) -> object:
    """Read one value. A whole input that is a string may go without its quotes."""
    if isinstance(type, wit.String) and not text.lstrip().startswith('"'):
        return text
    reader = _Reader(text)
    value = reader.value(type)
    reader.expect("")
    return value


def show(value: Any, type: wit.ValType) -> str:
    if number := _NUMBERS.get(type.__class__):
        return format_number(value, number).lower()
    match type:
        case wit.Bool():
            return "true" if value else "false"
        case wit.Char():
            return _quote(value, "'")
        case wit.String():
            return _quote(value, '"')
        case wit.ListType():
            element = type.element
            return f"[{', '.join(show(item, element) for item in value)}]"
        case wit.TupleType():
            return f"({', '.join(map(show, value, type.elements))})"
        case wit.RecordType():
            fields = ((name, show(getattr(value, name), kind)) for name, kind in type.fields)
            return f"{{{', '.join(f'{n}: {text}' for n, text in fields if text != 'none') or ':'}}}"
        case wit.FlagsType():
            return f"{{{', '.join(name for name in type.names if name in value)}}}"
        case wit.EnumType():
            return _label(value)
        case wit.VariantType() | wit.OptionType() | wit.ResultType():
            name, payload = _unpack(value, type)
            label = _label(name) if isinstance(type, wit.VariantType) else name
            kind = _cases(type)[name]
            return f"{label}({show(payload, kind)})" if kind else label
    raise _untextual(type)


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = (match[1] for match in _TOKEN.finditer(text))
        self._next = next(self._tokens, "")

    def value(self, type: wit.ValType) -> object:
        if number := _NUMBERS.get(type.__class__):
            return parse_number(self._take(), number)
        match type:
            case wit.Bool():
                return self._one_of(["true", "false"]) == "true"
            case wit.String():
                return self._quoted('"')
            case wit.Char():
                if len(character := self._quoted("'")) != 1:
                    raise ValueError("a char must be one character")
                return character
            case wit.ListType():
                element = type.element
                items = self._sequence("[]", lambda _: self.value(element))
                return bytes(items) if isinstance(element, wit.U8) else items
            case wit.TupleType():
                return self._tuple(type.elements)
            case wit.RecordType():
                return self._record(dict(type.fields))
            case wit.FlagsType():
                return set(self._sequence("{}", lambda _: self._one_of(type.names)))
            case wit.EnumType():
                return self._one_of(type.names)
            case wit.VariantType() | wit.OptionType() | wit.ResultType():
                return self._choice(type)
        raise _untextual(type)

    def expect(self, token: str) -> None:
        if self._next != token:
            raise self._unexpected(token or "the end")
        self._take()

    def _take(self) -> str:
        token, self._next = self._next, next(self._tokens, "")
        return token

    def _unexpected(self, wanted: str) -> ValueError:
        return ValueError(f"expected {wanted}, found {self._next or 'the end'}")

    def _one_of(self, names: list[str]) -> str:
        if self._next.removeprefix("%") not in names:
            raise self._unexpected(" or ".join(names))
        return self._take().removeprefix("%")

    def _quoted(self, quote: str) -> str:
        if len(self._next) < 2 or self._next[0] != quote:
            raise self._unexpected(f"text in {quote} quotes")
        token = self._take()
        if token.startswith('"""'):
            _, *lines, closing = token.replace("\r\n", "\n").split("\n")
            body = "\n".join(line.removeprefix(closing[:-3]) for line in lines)
        else:
            body = token[1:-1]
        return _ESCAPE.sub(_unescape, body)

    def _sequence(self, brackets: str, item: Callable[[int], Any]) -> list[Any]:
        self.expect(brackets[0])
        items: list[Any] = []
        while self._next != brackets[1]:
            items.append(item(len(items)))
            if self._next != brackets[1]:
                self.expect(",")
        self._take()
        return items

    def _tuple(self, types: list[wit.ValType]) -> tuple[object, ...]:
        def item(index: int) -> object:
            if index >= len(types):
                raise self._unexpected(")")
            return self.value(types[index])

        if len(items := self._sequence("()", item)) < len(types):
            raise ValueError(f"expected a tuple of {len(types)}, found one of {len(items)}")
        return tuple(items)

    def _record(self, fields: dict[str, wit.ValType]) -> wit.Record:
        record = wit.Record()

        def field(index: int) -> None:
            if index == 0 and self._next == ":":  # `{:}` is a record with every field left out.
                self._take()
                return
            name = self._one_of([each for each in fields if not hasattr(record, each)])
            self.expect(":")
            setattr(record, name, self.value(fields[name]))

        self._sequence("{}", field)
        for name, kind in fields.items():
            if not hasattr(record, name):
                if not isinstance(kind, wit.OptionType):
                    raise ValueError(f"the field {name} is missing")
                setattr(record, name, _pack("none", None, kind))
        return record

    def _choice(self, type: Choice) -> object:
        cases = _cases(type)
        # `some(x)` and `ok(x)` may be written as just `x`.
        usual = {wit.OptionType: "some", wit.ResultType: "ok"}.get(type.__class__)
        inner = cases[usual] if usual else None
        nested = isinstance(inner, wit.OptionType | wit.ResultType)
        if usual and inner and not nested and self._next not in cases:
            return _pack(usual, self.value(inner), type)
        name, payload = self._one_of(list(cases)), None
        if kind := cases[name]:
            self.expect("(")
            payload = self.value(kind)
            self.expect(")")
        return _pack(name, payload, type)


def _cases(type: Choice) -> dict[str, wit.ValType | None]:
    if isinstance(type, wit.OptionType):
        return {"none": None, "some": type.payload}
    return (
        {"ok": type.ok, "err": type.err} if isinstance(type, wit.ResultType) else dict(type.cases)
    )


def _classes(kind: wit.ValType | None) -> set[type]:
    """Return the classes that wasmtime uses for values of a type. `object` stands for None."""
    found: set[type] = set()
    if kind is None:
        return {object}
    kind.add_classes(found)
    return found


def _is_tagged(type: Choice) -> bool:
    """Whether wasmtime tags a variant. It does not if the payload's class identifies the case."""
    classes = [each for kind in _cases(type).values() for each in _classes(kind)]
    return len(classes) != len(set(classes))


def _pack(name: str, payload: object, type: Choice) -> object:
    return wit.Variant(name, payload) if _is_tagged(type) else payload


def _unpack(value: Any, type: Choice) -> tuple[str, object]:
    if _is_tagged(type):
        return value.tag, value.payload
    found = object if value is None else value.__class__
    return next(name for name, kind in _cases(type).items() if found in _classes(kind)), value


def _unescape(match: re.Match[str]) -> str:
    if match[1] and (code := int(match[1], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
        return chr(code)
    if match[2] in _ESCAPED:
        return _ESCAPED[match[2]]
    raise ValueError(f"{match[0]} is not an escape")


def _quote(text: str, quote: str) -> str:
    short = {character: f"\\{letter}" for letter, character in _ESCAPED.items()}
    del short["'" if quote == '"' else '"']
    escaped = (short.get(c) or (c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in text)
    return quote + "".join(escaped) + quote


def _label(name: str) -> str:
    return f"%{name}" if name in _KEYWORDS else name


def _untextual(type: wit.ValType) -> ValueError:
    return ValueError(f"a value of type {type.__class__.__name__} has no text form")
