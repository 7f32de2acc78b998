"""Tunes the garbage collector and the allocator for a long-running process with caches."""

import gc

from farshore.core.allocator import return_large_blocks


def tune_memory() -> None:
    """Apply the settings. Call it after the imports, whose objects are then never scanned."""
    # Caches are many small objects that live long. At the defaults, collecting doubles a list.
    # Much higher, and the cycle that paho leaves with each message piles up for minutes.
    gc.freeze()
    gc.set_threshold(10_000, 20, 100)
    return_large_blocks()
