"""Small WebAssembly guests, built from text."""

import base64
import random

from wasmtime import wat2wasm

_WASI = """
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $env (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $envs (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $argss (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (memory (export "memory") 8)
  (data (i32.const 100) "hello\\0anote")
  (func $print (param $fd i32) (param $at i32) (param $length i32)
    (i32.store (i32.const 0) (local.get $at))
    (i32.store (i32.const 4) (local.get $length))
    (drop (call $write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))
  (func $print_all (param $at i32) (param $length i32)
    (loop
      (call $print (i32.const 1) (local.get $at) (local.get $length))
      (local.set $at (i32.add (local.get $at) (i32.load (i32.const 8))))
      (br_if 0 (local.tee $length (i32.sub (local.get $length) (i32.load (i32.const 8)))))))
  (func $sleep (param $ms i32)
    (i32.store (i32.const 216) (i32.const 1))
    (i64.store (i32.const 224) (i64.mul (i64.extend_i32_u (local.get $ms)) (i64.const 1000000)))
    (drop (call $poll (i32.const 200) (i32.const 304) (i32.const 1) (i32.const 400))))
"""


def module(body):
    return bytes(wat2wasm(f"(module {body})"))


def command(body):
    return module(f'{_WASI} (func (export "_start") {body})')


def inline(binary):
    return base64.b64encode(binary).decode()


def identity(type):
    return module(f'(func (export "main") (param {type}) (result {type}) local.get 0)')


ADD = module(
    '(func (export "main") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))'
)
TRAP = module('(func $boom (export "main") unreachable)')
SPIN = module('(func (export "main") (loop br 0))')
HELLO = command("(call $print (i32.const 1) (i32.const 100) (i32.const 6))")
FLOOD = command("(loop (call $print (i32.const 1) (i32.const 1024) (i32.const 60000)) (br 0))")
MANY_ZEROS = command(
    """(local $n i32)
       (memory.fill (i32.const 1024) (i32.const 48) (i32.const 1000))
       (loop (call $print (i32.const 1) (i32.const 1024) (i32.const 1000))
         (local.set $n (i32.add (local.get $n) (i32.const 1)))
         (br_if 0 (i32.lt_u (local.get $n) (i32.const 200))))"""
)
PRINT_ENV = command(
    """(drop (call $envs (i32.const 16) (i32.const 20)))
       (drop (call $env (i32.const 512) (i32.const 1024)))
       (call $print_all (i32.const 1024) (i32.load (i32.const 20)))"""
)
PRINT_ARGS = command(
    """(drop (call $argss (i32.const 16) (i32.const 20)))
       (drop (call $args (i32.const 512) (i32.const 1024)))
       (call $print_all (i32.const 1024) (i32.load (i32.const 20)))"""
)
# Prints the file `note` of the first granted folder, or exits with WASI's error number.
READ_NOTE = command(
    """(local $error i32)
       (local.set $error (call $open (i32.const 3) (i32.const 0) (i32.const 106) (i32.const 4)
         (i32.const 0) (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 24)))
       (if (local.get $error) (then (call $exit (local.get $error))))
       (i32.store (i32.const 0) (i32.const 1024)) (i32.store (i32.const 4) (i32.const 100))
       (drop (call $read (i32.load (i32.const 24)) (i32.const 0) (i32.const 1) (i32.const 28)))
       (call $print (i32.const 1) (i32.const 1024) (i32.load (i32.const 28)))"""
)
PRINT_STDIN = command(
    """(i32.store (i32.const 0) (i32.const 1024)) (i32.store (i32.const 4) (i32.const 4000))
       (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 28)))
       (call $print (i32.const 1) (i32.const 1024) (i32.load (i32.const 28)))"""
)
# Prints the start of `net.safetensors` in the first granted folder.
PRINT_NET = module(
    f"""{_WASI} (data (i32.const 600) "net.safetensors") (func (export "_start")
       (drop (call $open (i32.const 3) (i32.const 0) (i32.const 600) (i32.const 15)
         (i32.const 0) (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 24)))
       (i32.store (i32.const 0) (i32.const 1024)) (i32.store (i32.const 4) (i32.const 4000))
       (drop (call $read (i32.load (i32.const 24)) (i32.const 0) (i32.const 1) (i32.const 28)))
       (call $print (i32.const 1) (i32.const 1024) (i32.load (i32.const 28))))"""
)
EMPTY_NOTE = command(
    """(call $exit (call $open (i32.const 3) (i32.const 0) (i32.const 106) (i32.const 4)
         (i32.const 8) (i64.const 64) (i64.const 0) (i32.const 0) (i32.const 24)))"""
)
# main(ms) sleeps, and returns a random number by which one run can be told from another.
NAP = module(
    f"""{_WASI} (func (export "main") (param i32) (result i64)
      (call $sleep (local.get 0))
      (drop (call $random (i32.const 32) (i32.const 8)))
      (i64.load (i32.const 32)))"""
)


def padded(binary, size):
    """The same guest with a custom section of `size` bytes that don't compress."""
    section = b"\x03pad" + random.Random(size).randbytes(size)
    length = bytes(
        (len(section) >> shift) & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7)
    )
    return binary + b"\0" + length + section
