"""Executes WebAssembly with wasmtime. Only worker processes import this package."""
