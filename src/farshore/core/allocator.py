"""Tells glibc's allocator which blocks to map singly, and which to keep in its heap."""

import ctypes
import functools
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MIB = 2**20


def return_large_blocks() -> None:
    """Keep an idle process small.

    TLS takes buffers of 256 KiB and touches little of them. Left to itself, glibc moves such
    blocks into its heap, where each reuse touches other pages, and none is given back.
    """
    _set({_M_MMAP_THRESHOLD: 128 * 1024})


def expect_payload(size: int) -> None:
    """Prepare for a payload. Mapping each piece of a large one afresh costs more than moving it."""
    if size > 4 * _MIB:
        _reuse_large_blocks()


@functools.cache
def _reuse_large_blocks() -> None:
    _set({_M_MMAP_THRESHOLD: 4 * _MIB, _M_TRIM_THRESHOLD: 8 * _MIB, _M_ARENA_MAX: 2})


def _set(options: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)
