"""Guests in real worker processes."""

import asyncio
import struct
from datetime import timedelta

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farshore.agent.calls import Call
from farshore.agent.pool import Pool
from farshore.agent.wasm.numbers import format_number, parse_number
from tests.support import guests
from tests.support.guests import command, identity, module

MIB = 2**20


def call(binary, *inputs, **fields):
    return Call(module=binary, inputs=inputs, memory_limit=4 * MIB, output_limit=MIB, **fields)


@pytest.fixture
async def pools(tmp_path):
    made = []

    def make(size=1, seconds=60):
        made.append(Pool(size, timedelta(seconds=seconds), "wasm", tmp_path / "modules"))
        return made[-1]

    yield make
    for pool in made:
        await pool.close()


def workers():
    return [c for c in psutil.Process().children() if "farshore.agent.worker" in c.cmdline()]


def returning(**functions):
    exports = (f'(func (export "{n}") (result i32) i32.const {v})' for n, v in functions.items())
    return module(" ".join(exports))


INITIALIZED = module(
    """(global $g (mut i32) (i32.const 0))
       (func (export "_initialize") (global.set $g (i32.const 7)))
       (func (export "main") (result i32) global.get $g)"""
)
GROW = module('(memory 1) (func (export "main") (result i32) (memory.grow (i32.const 1000)))')
SAY_AND_EXIT = (
    "(call $print (i32.const {}) (i32.const 100) (i32.const 6)) (call $exit (i32.const {}))"
)

OUTPUTS = {
    "an adder": (call(guests.ADD, "10", "32"), "42"),
    "the named export": (call(returning(main=1, f=2), function="f"), "2"),
    "main stands in for a task's name": (call(returning(main=1), function="my-task"), "1"),
    "_start goes before run": (call(returning(run=1, _start=2)), "2"),
    "_initialize runs first": (call(INITIALIZED), "7"),
    "a whole float has no point": (call(identity("f64"), "1.0"), "1"),
    "an f32 has its shortest digits": (call(identity("f32"), "0.1"), "0.1"),
    "the least i64": (call(identity("i64"), str(-(2**63))), str(-(2**63))),
    "a command's output": (call(guests.HELLO), "hello\n"),
    "exit 0 is success": (call(command(SAY_AND_EXIT.format(1, 0))), "hello\n"),
    "a command's inputs are its arguments": (call(guests.PRINT_ARGS, "a b"), "guest\0a b\0"),
    "only the task's env is seen": (call(guests.PRINT_ENV, env={"A": "é"}), "A=é\0"),
    "memory stops growing at the limit": (call(GROW), "-1"),
}
ERRORS = {
    "text": (call(b"(module)"), "not a WebAssembly binary"),
    "a cut binary": (call(guests.ADD[:-3]), "does not compile"),
    "a trap": (call(guests.TRAP), "trapped: wasm trap: wasm `unreachable`"),
    "endless recursion": (call(module('(func $f (export "main") call $f)')), "stack exhausted"),
    "an export asked for": (call(guests.ADD, function="f", exact=True), "no function named f;"),
    "no entry point": (call(returning(f=1)), "named main or _start or run; it exports f"),
    "too few inputs": (call(guests.ADD, "1"), "main(i32, i32) takes 2 inputs, not 1"),
    "an input that would wrap": (call(identity("i32"), "4294967301"), "out of range for i32"),
    "a float too large": (call(identity("f32"), "1e39"), "out of range for f32"),
    "an unknown import": (call(module('(import "env" "f" (func))')), "`env::f`"),
    "too much memory": (call(module("(memory 1000)")), "exceeds memory limits"),
    "a second memory": (call(module("(memory 1) (memory 1)")), "memory count"),
    "a NUL": (call(guests.PRINT_ENV, env={"A": "\0"}), "NUL"),
    "an exit status": (call(command(SAY_AND_EXIT.format(2, 3))), "exited with status 3\nhello"),
    "endless output": (call(guests.FLOOD), f"more than {MIB} bytes to stdout"),
}


async def test_what_guests_return(pools):
    pool = pools()
    answers = {name: await pool.run(call) for name, (call, _) in OUTPUTS.items()}
    assert {name: each.error or each.output.decode() for name, each in answers.items()} == {
        name: output for name, (_, output) in OUTPUTS.items()
    }


async def test_each_failure_names_its_cause_and_the_next_guest_runs(pools):
    pool = pools()
    for name, (bad, cause) in ERRORS.items():
        assert cause in (await pool.run(bad)).error, name
        assert (await pool.run(call(guests.ADD, "1", "2"))).output == b"3"


@pytest.mark.parametrize(
    "guest", [call(guests.SPIN), call(guests.NAP, "999999")], ids=["spin", "sleep"]
)
async def test_the_time_limit_ends_the_guests_process(pools, guest):
    assert "stopped after 1s" in (await pools(seconds=1).run(guest)).error
    assert workers() == []


async def test_a_guest_sees_a_folder_only_if_it_is_granted(pools, tmp_path):
    (tmp_path / "note").write_text("private")
    pool = pools()
    assert "exited with status 8" in (await pool.run(call(guests.READ_NOTE))).error
    assert (await pool.run(call(guests.READ_NOTE, folders=(str(tmp_path),)))).output == b"private"


async def test_the_data_folder_can_be_read_but_not_written(pools, tmp_path):
    (tmp_path / "note").write_text("rows")
    pool = pools()
    assert (await pool.run(call(guests.READ_NOTE, data=str(tmp_path)))).output == b"rows"
    assert (
        "exited with status" in (await pool.run(call(guests.EMPTY_NOTE, data=str(tmp_path)))).error
    )
    assert (tmp_path / "note").read_text() == "rows"
    await pool.run(call(guests.EMPTY_NOTE, folders=(str(tmp_path),)))
    assert (tmp_path / "note").read_text() == ""


async def test_compiled_modules_are_shared_by_digest_and_a_damaged_one_is_rebuilt(pools, tmp_path):
    add = call(guests.ADD, "1", "2")
    await pools().run(add)
    (cached,) = (tmp_path / "modules").iterdir()
    inode = cached.stat().st_ino
    assert (await pools().run(add)).output == b"3"
    assert cached.stat().st_ino == inode

    cached.write_bytes(b"damaged")
    assert (await pools().run(add)).output == b"3"
    assert cached.read_bytes() != b"damaged"


async def test_waiting_guests_go_by_priority_and_a_cancelled_one_frees_its_turn(pools):
    pool, order = pools(), []

    async def run(priority):
        await pool.run(call(guests.ADD, "1", "2"), priority)
        order.append(priority)

    blocker = asyncio.create_task(pool.run(call(guests.SPIN)))
    waiting = {priority: asyncio.create_task(run(priority)) for priority in (10, 99, 90, 50)}
    await asyncio.sleep(0)
    waiting[99].cancel()
    blocker.cancel()
    await asyncio.gather(blocker, *waiting.values(), return_exceptions=True)
    assert order == [90, 50, 10]


@given(st.floats(allow_nan=False, width=32), st.floats(allow_nan=False))
def test_a_float_reads_back_as_it_was_written(single, double):
    for value, type_name in ((single, "f32"), (double, "f64")):
        text = format_number(value, type_name)
        assert "e" not in text
        assert struct.pack("d", parse_number(text, type_name)) == struct.pack("d", value)


async def test_what_a_guest_prints_in_a_round_stays_on_the_device(pools, capfd):
    pool = pools()
    for guest in guests.HELLO, command(SAY_AND_EXIT.format(2, 3)):
        answer = await pool.run(call(guest, private=True))
        assert ("--share-logs" in answer.error, "hello" in answer.error) == (True, False)
        assert "hello" in capfd.readouterr().err


async def test_damaged_compiled_code_is_not_run(pools, tmp_path):
    guest = returning(main=0x12345678)
    await pools().run(call(guest))
    (cached,) = (tmp_path / "modules").iterdir()
    damaged = cached.read_bytes().replace(struct.pack("<i", 0x12345678), bytes(4))
    cached.write_bytes(damaged)
    assert (await pools().run(call(guest))).output == b"305419896"
