"""Tunes the garbage collector and the allocator for a long-running process with caches."""

import ctypes
import gc
import platform

_M_MMAP_THRESHOLD = -3
_LARGE_BLOCK = 128 * 1024
"""glibc's initial mmap threshold. Setting it explicitly stops it from rising."""


def tune_memory() -> None:
    """Apply the settings. Call it after the imports, whose objects are then never scanned."""
    # Caches are many small objects that live long. At the defaults, collecting doubles a list.
    # Much higher, and the cycle that paho leaves with each message piles up for minutes.
    gc.freeze()
    gc.set_threshold(10_000, 20, 100)

    # TLS takes buffers of 256 KiB and touches little of them. Left to itself, glibc moves such
    # blocks into its heap, where each reuse touches other pages, and none is given back.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
