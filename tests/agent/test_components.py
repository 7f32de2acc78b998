"""Components, in real worker processes."""

import asyncio
import shutil
import socket
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from wasmtime import wat2wasm

from farshore.agent.calls import Call
from farshore.agent.pool import Pool

COMMAND = """
(component
  (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
  (alias export $errors "error" (type $error))
  (import "wasi:io/streams@0.2.0" (instance $streams
    (export "output-stream" (type $stream (sub resource)))
    (export "error" (type $e (eq $error)))
    (type $v (variant (case "last-operation-failed" (own $e)) (case "closed")))
    (export "stream-error" (type $failure (eq $v)))
    (export "[method]output-stream.blocking-write-and-flush" (func
      (param "self" (borrow $stream)) (param "contents" (list u8))
      (result (result (error $failure)))))))
  (alias export $streams "output-stream" (type $stream))
  (import "wasi:cli/stdout@0.2.0" (instance $stdout
    (export "output-stream" (type $s (eq $stream)))
    (export "get-stdout" (func (result (own $s))))))
  (core module $Memory (memory (export "memory") 1) (data (i32.const 16) "hello"))
  (core instance $memory (instantiate $Memory))
  (alias core export $memory "memory" (core memory $bytes))
  (core func $get (canon lower (func $stdout "get-stdout")))
  (core func $write (canon lower
    (func $streams "[method]output-stream.blocking-write-and-flush") (memory $bytes)))
  (core module $Main
    (import "host" "get" (func $get (result i32)))
    (import "host" "write" (func $write (param i32 i32 i32 i32)))
    (func (export "run") (result i32)
      (call $write (call $get) (i32.const 16) (i32.const 5) (i32.const 0))
      ENDING))
  (core instance $main (instantiate $Main
    (with "host" (instance (export "get" (func $get)) (export "write" (func $write))))))
  (func $run (result (result)) (canon lift (core func $main "run")))
  (instance $command (export "run" (func $run)))
  (export "wasi:cli/run@0.2.0" (instance $command)))
"""
SERVER = '(component (instance $i) (export "wasi:http/incoming-handler@0.2.0" (instance $i)))'


@pytest.fixture
async def run(tmp_path):
    pool = Pool(1, timedelta(seconds=150), "wasm", tmp_path / "modules")

    async def run(*inputs, **fields):
        answer = await pool.run(
            Call(inputs=inputs, memory_limit=2**28, output_limit=2**20, **fields)
        )
        return answer.error or answer.output.decode()

    yield run
    await pool.close()


async def test_commands_and_what_is_left_to_the_stock_proplet(run):
    cases = {
        COMMAND.replace("ENDING", "i32.const 0"): "hello",
        COMMAND.replace("ENDING", "i32.const 1"): "the guest exited with status 1",
        COMMAND.replace("ENDING", "unreachable"): "the guest trapped",
        '(component (import "elastic:hal/clock@0.1.0" (instance)))': "layer; run it on the stock",
        SERVER: "HTTP server; run it on the stock",
        '(component (import "wasi:http/types@0.2.0" (instance)))': "needs --allow-http",
        "(component)": "exports no function",
    }
    for text, expected in cases.items():
        assert expected in await run(module=bytes(wat2wasm(text)), function="my-task")


async def test_a_guest_written_in_python(run, tmp_path):
    source, binary = Path(__file__).with_name("python_guest"), tmp_path / "guest"
    builder = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("componentize-py"),
        *("-d", source / "guest.wit", "-w", "guest", "componentize", "app", "-o", binary),
        *("-p", shutil.copytree(source, tmp_path / "source")),
    )
    assert await builder.wait() == 0
    (tmp_path / "note").write_text('two\n"lines"')

    async def call(function, *inputs):
        fields = {"module_path": str(binary), "data": str(tmp_path), "exact": True}
        return await run(*inputs, function=function, **fields)

    assert await call("greet", '"Zoë"') == await call("greet", "Zoë") == '"Hello, Zoë!"'
    assert await call("contents", "/data/note") == r'"two\n\"lines\""'
    path = 'path([{x: 0, y: 0}, {y: 2, x: -1, label: "end"}])'
    assert await call("describe", path) == 'ok(({x: -1, y: 2, label: some("end")}, 0.1))'
    assert await call("farshore:test/shapes#describe", "nothing") == 'err("no points")'
    assert await call("describe", "dot({x: 1})") == "input 1 of describe: the field y is missing"
    assert "FileNotFoundError" in await call("contents", "/etc/hostname")
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert await call("dial", str(server.getsockname()[1])) == '"PermissionError"'
