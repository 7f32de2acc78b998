import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wasmtime import Engine
from wasmtime.component import Component

from farshore.agent.wasm.wave import parse, show

ENGINE = Engine()


def wit(text):
    component = Component(ENGINE, f'(component (type $t {text}) (export "t" (type $t)))')
    return component.type.exports(ENGINE)["t"].ty


RECORD = '(record (field "a-b" u8) (field "c" (option bool)))'
VARIANT = '(variant (case "n" u8) (case "m" u8) (case "none"))'

READ_AS = [
    ("bool", "true", "true"),
    ("u64", "18446744073709551615", "18446744073709551615"),
    ("f64", "-1.5e3", "-1500"),
    ("f32", "nan", "nan"),
    ("char", r"'\''", r"'\''"),
    ("string", r'"a\u{1F44B}\t\u{0}"', r'"a👋\t\u{0}"'),
    ("string", '"""\n  one\n   "two"\n  """', r'"one\n \"two\""'),
    ("(list u8)", "[1, 2, // three\n]", "[1, 2]"),
    ("(tuple string (list s8))", '("a",[-1])', '("a", [-1])'),
    (RECORD, "{a-b: 1}", "{a-b: 1}"),
    (RECORD, "{c: true, a-b: 1,}", "{a-b: 1, c: some(true)}"),
    ('(record (field "c" (option u8)))', "{:}", "{:}"),
    (VARIANT, "m(2)", "m(2)"),
    (VARIANT, "%none", "%none"),
    ('(variant (case "n" u8) (case "s" string) (case "z"))', 's("x")', 's("x")'),
    ('(enum "up" "ok")', "%ok", "%ok"),
    ('(flags "r" "w" "x")', "{x, r}", "{r, x}"),
    ("(option (option u8))", "some(none)", "some(none)"),
    ("(result u8 (error string))", "7", "ok(7)"),
    ("(result u8 (error u8))", "err(7)", "err(7)"),
    ("(result)", "err", "err"),
]


@pytest.mark.parametrize(("type", "text", "expected"), READ_AS)
def test_a_value_is_read_and_shown(type, text, expected):
    assert show(parse(text, wit(type)), wit(type)) == expected


@pytest.mark.parametrize(
    ("type", "text", "cause"),
    [
        ("u8", "256", "out of range for u8"),
        ("u8", "1 2", "expected the end, found 2"),
        ("char", "'ab'", "one character"),
        ("string", r'"\q"', r"\q is not an escape"),
        ("string", r'"\u{d800}"', "is not an escape"),
        ("string", '"open', 'expected text in " quotes'),
        ("(list u8)", "[1", "expected ,, found the end"),
        ("(tuple u8 u8)", "(1)", "a tuple of 2"),
        (RECORD, "{a-b: 1, a-b: 2}", "expected c, found a-b"),
        (VARIANT, "k(1)", "expected n or m or none, found k"),
    ],
)
def test_what_does_not_fit_the_type_is_refused(type, text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        parse(text, wit(type))


TEXTS = wit("(list (tuple string char))")
TYPES = [wit(type) for type, _, _ in READ_AS]


@given(st.lists(st.tuples(st.text(), st.characters(codec="utf-8"))))
def test_any_text_reads_back_as_it_was_shown(value):
    assert parse(show(value, TEXTS), TEXTS) == value


@given(st.text("[](){},:'\"\\%/ 1a-.nsome", max_size=12))
def test_any_input_is_refused_or_has_a_stable_form(text):
    for type in TYPES:
        with suppress(ValueError):
            shown = show(parse(text, type), type)
            assert show(parse(shown, type), type) == shown
